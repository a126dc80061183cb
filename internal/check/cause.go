package check

import (
	"slices"
	"strings"
)

// An Oracle is one of the paper's four kinds of deviation.
type Oracle string

// The oracles.
const (
	Inconsistency    Oracle = "inconsistency"
	OutOfService     Oracle = "out-of-service"
	ClusterStatus    Oracle = "cluster-status"
	UnexpectedOutput Oracle = "unexpected-output"
)

// A Kind is a class of causes. It decides a cause's oracle, and which other causes it can explain.
type Kind string

// The kinds.
const (
	TermWraps      Kind = "term-wraps"
	VoteForgotten  Kind = "vote-forgotten"
	TwoVotes       Kind = "two-votes"
	TwoLeaders     Kind = "two-leaders"
	CommitsRemoved Kind = "commits-removed"
	CommitsDiffer  Kind = "commits-differ"

	ReplicasDiverge Kind = "replicas-diverge"
	// ReplicasUnsettled is a replica that never comes to agree, though it may only be behind.
	ReplicasUnsettled Kind = "replicas-unsettled"

	// DataGone is a system that says, after healing, that it no longer has what it stored.
	DataGone Kind = "data-gone"

	ReadIsStale      Kind = "stale-read"
	NotLinearizable  Kind = "not-linearizable" // in any other way
	RevisionReused   Kind = "revision-reused"
	RevisionGoesBack Kind = "revision-goes-back"
	WrongAnswer      Kind = "wrong-answer" // any other that a client or the system's own oracle got
	// LateWrite happens to a correct system too, so it is reported only on request.
	LateWrite Kind = "late-write"

	Crash     Kind = "crash"
	FatalLine Kind = "fatal-line"
	DataRace  Kind = "data-race"
	Assertion Kind = "assertion"

	NoSingleLeader Kind = "no-single-leader"
	NoService      Kind = "no-service"
	ClientError    Kind = "client-error"
)

// Oracle returns the oracle that reports causes of this kind.
func (k Kind) Oracle() Oracle {
	switch k {
	case TermWraps, VoteForgotten, TwoVotes, TwoLeaders, NoSingleLeader:
		return ClusterStatus
	case Crash, FatalLine, DataRace, Assertion, ClientError:
		return UnexpectedOutput
	case NoService:
		return OutOfService
	default:
		return Inconsistency
	}
}

// A Cause is what tells one bug from another. It has no number that is particular to a run.
type Cause struct {
	Kind Kind
	// Name is the anomaly, or a crash's site and message.
	Name string
	// Detail tells apart the bugs that share a name. It may be empty.
	Detail string
}

// StoredCause returns the cause of a finding in the results. Those of format version 1 have only its signature.
func StoredCause(kind, name, detail, signature string) Cause {
	if kind == "" {
		return CauseOfVersion1(signature)
	}
	return Cause{Kind(kind), name, detail}
}

// Signature is how people and files name the cause.
func (c Cause) Signature() string {
	return strings.TrimSuffix(string(c.Kind.Oracle())+": "+c.Name+": "+c.Detail, ": ")
}

// IsNamedBy reports whether a stored signature stands for this cause. One without the detail stands for
// every cause of that name, which is how the files of format version 1 name them.
func (c Cause) IsNamedBy(signature string) bool {
	return signature == c.Signature() || signature == Cause{Kind: c.Kind, Name: c.Name}.Signature()
}

// Raft's safety rules, from the deepest. Each rests on those before it, and all else rests on the last.
var safetyRules = []Kind{TermWraps, VoteForgotten, TwoVotes, TwoLeaders, CommitsRemoved, CommitsDiffer}

// symptoms lists what each other kind can cause. Every list holds the lists of its members.
var symptoms = map[Kind][]Kind{
	ReplicasDiverge: {ReadIsStale, NotLinearizable, RevisionReused, RevisionGoesBack, WrongAnswer},
	NotLinearizable: {ReadIsStale, RevisionReused, RevisionGoesBack},
	RevisionReused:  {RevisionGoesBack},
	ReadIsStale:     {RevisionGoesBack},
	Crash:           {ClientError},
}

// Explains reports whether c is enough to cause the symptom. Once a safety rule of Raft is broken, almost
// anything may follow. A crash excuses no wrong answer and no outage, since the node is started again.
func (c Cause) Explains(symptom Cause) bool {
	if c.Kind == NotLinearizable && symptom.Kind == NotLinearizable {
		// A swap that meets the value from before a lost write goes wrong too.
		return Anomaly(c.Detail) == LostWrite && (Anomaly(symptom.Detail) == WrongSwap || Anomaly(symptom.Detail) == RefusedCAS)
	}
	depth := slices.Index(safetyRules, c.Kind)
	if depth < 0 {
		return slices.Contains(symptoms[c.Kind], symptom.Kind)
	}
	return !slices.Contains(safetyRules[:depth+1], symptom.Kind) && symptom.Kind != LateWrite && symptom.Kind != DataRace
}

// RootAmong returns the deepest of one round's causes that explains c, or else c.
func (c Cause) RootAmong(inRound []Cause) Cause {
	for _, other := range inRound {
		if other.Explains(c) {
			return other.RootAmong(inRound)
		}
	}
	return c
}

// IsCrash reports whether a node ended, or said that it could not go on.
func (c Cause) IsCrash() bool { return c.Kind == Crash || c.Kind == FatalLine }

// exitPrefix begins the name of a crash that left no report.
const exitPrefix = "exit ("

// IsReportedCrash reports whether a node printed a report as it ended, such as that of a panic.
func (c Cause) IsReportedCrash() bool {
	return c.Kind == Crash && !strings.HasPrefix(c.Name, exitPrefix)
}

// BreaksSafety reports whether the hooks' events alone prove the cause.
func (c Cause) BreaksSafety() bool { return slices.Contains(safetyRules, c.Kind) }
