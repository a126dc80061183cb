package check

import "strings"

// version1Kinds gives the kind of each signature that results of format version 1 can hold. The first
// prefix that fits decides.
var version1Kinds = []struct {
	prefix string
	kind   Kind
}{
	{"cluster-status: a term wraps around", TermWraps},
	{"cluster-status: a vote is forgotten", VoteForgotten},
	{"cluster-status: two votes", TwoVotes},
	{"cluster-status: two leaders", TwoLeaders},
	{"cluster-status: ", NoSingleLeader},
	{"out-of-service: ", NoService},
	{"unexpected-output: client error: ", ClientError},
	{"unexpected-output: fatal log line: ", FatalLine},
	{"unexpected-output: ", Crash},
	{"inconsistency: committed entries removed", CommitsRemoved},
	{"inconsistency: different entries committed", CommitsDiffer},
	{"inconsistency: replicas differ", ReplicasDiverge},
	{"inconsistency: replicas disagree", ReplicasUnsettled},
	{"inconsistency: history is not linearizable", NotLinearizable},
	{"inconsistency: two writes have one revision", RevisionReused},
	{"inconsistency: one write has two revisions", RevisionReused},
	{"inconsistency: the revision goes back", RevisionGoesBack},
	{"inconsistency: a read does not match its revision", RevisionGoesBack},
	{"inconsistency: a write reported as failed", LateWrite},
}

// CauseOfVersion1 migrates a finding from results that stored only its signature.
func CauseOfVersion1(signature string) Cause {
	_, name, _ := strings.Cut(signature, ": ")
	for _, known := range version1Kinds {
		if strings.HasPrefix(signature, known.prefix) {
			return Cause{Kind: known.kind, Name: name}
		}
	}
	return Cause{Kind: WrongAnswer, Name: name}
}
