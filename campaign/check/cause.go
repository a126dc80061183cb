package check

import (
	"slices"
	"strings"
)

// A layer is how deep in a system a violation lies. Damage spreads outward, never inward.
type layer int

const (
	termLayer     layer = iota // a term that wraps around
	memoryLayer                // a vote forgotten
	voteLayer                  // two votes in one term
	electionLayer              // two leaders in one term
	removalLayer               // committed entries removed
	logLayer                   // different entries committed
	replicaLayer               // different data
	processLayer               // a crash
	answerLayer                // a wrong answer to a client
	serviceLayer               // no leader, no answer, or an error
	noLayer                    // it happens to a correct system too, so nothing explains it
)

func layerOf(signature string) layer {
	oracle, cause, _ := strings.Cut(signature, ": ")
	switch {
	case cause == "a term wraps around":
		return termLayer
	case cause == "a vote is forgotten":
		return memoryLayer
	case cause == "two votes in one term":
		return voteLayer
	case cause == "committed entries removed from a log":
		return removalLayer
	case cause == "two leaders in one term":
		return electionLayer
	case strings.HasPrefix(cause, "different entries committed at one index"):
		return logLayer
	case cause == "a write reported as failed took effect":
		return noLayer
	case Oracle(oracle) == Inconsistency && (strings.HasPrefix(cause, "replicas ") || strings.HasPrefix(cause, "nodes disagree ")):
		return replicaLayer
	case Oracle(oracle) == Inconsistency:
		return answerLayer
	case Oracle(oracle) == UnexpectedOutput && !strings.HasPrefix(cause, "client error: "):
		return processLayer
	}
	return serviceLayer
}

// One lost write or stale read shows as the first of these that the clients' calls happen to prove.
var lostWriteSigns = []string{
	"inconsistency: history is not linearizable", "inconsistency: two writes have one revision", "inconsistency: one write has two revisions",
	"inconsistency: the revision goes back", "inconsistency: a read does not match its revision",
}

// IsCrash reports whether a signature is that of a node that crashed.
func IsCrash(signature string) bool { return layerOf(signature) == processLayer }

// Explains reports whether a violation with the first signature is enough to cause one with the second.
// Once a safety rule of Raft is broken, anything may follow. A crash, though, excuses no wrong answer,
// and two crashes or two unrelated wrong answers may be two bugs.
func Explains(cause, symptom string) bool {
	switch from, to := layerOf(cause), layerOf(symptom); from {
	case termLayer, memoryLayer, voteLayer, electionLayer, removalLayer, logLayer:
		return from < to && to != noLayer
	case replicaLayer:
		return to == answerLayer
	case processLayer:
		return to == serviceLayer
	default:
		first := slices.Index(lostWriteSigns, cause)
		return first >= 0 && first < slices.Index(lostWriteSigns, symptom)
	}
}

// RootOf returns the deepest of one round's signatures that explains the given one, or else that one.
func RootOf(signature string, inRound []string) string {
	causes := slices.DeleteFunc(slices.Clone(inRound), func(other string) bool { return !Explains(other, signature) })
	if len(causes) == 0 {
		return signature
	}
	return slices.MinFunc(causes, func(a, b string) int { return int(layerOf(a) - layerOf(b)) })
}

// Current returns a saved signature as this release writes it.
func Current(signature string) string {
	signature = strings.Replace(signature, " (core dumped))", ")", 1)
	if strings.HasPrefix(signature, string(UnexpectedOutput)+": client error: ") {
		return socketError.ReplaceAllString(signature, "a raw tcp error")
	}
	if strings.HasPrefix(signature, string(UnexpectedOutput)+": panic in ") && !strings.Contains(signature, ".rs:") {
		return constantName.ReplaceAllString(signature, "NAME")
	}
	return signature
}
