// Package check is the paper's Checker. Its oracles are pure functions of a recorded round, so they
// are tested without a cluster. It imports history, fault and the records of monitor.
package check

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/live/monitor"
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

// A Violation is what an oracle found.
type Violation struct {
	Oracle Oracle
	// Signature names the cause, with no number that is particular to a run.
	Signature string
	Title     string
	Expected  string
	// Evidence is the few operations or log lines that show it.
	Evidence string
	// Seen is the time of the workload by which clients had seen all of the evidence, or 0 if that is not known.
	Seen time.Duration
}

func violation(oracle Oracle, cause, title, expected, evidence string) Violation {
	return Violation{Oracle: oracle, Signature: string(oracle) + ": " + cause, Title: title, Expected: expected, Evidence: evidence}
}

func (v Violation) seenIn(ops history.History) Violation {
	for _, op := range ops {
		v.Seen = max(v.Seen, op.End)
	}
	return v
}

// A Round is the record of one round. Slices by node have node n at n-1.
type Round struct {
	// Booted says that the cluster served before any fault.
	Booted  bool
	History history.History
	monitor.Events
	Exits []Exit
	Logs  [][]byte
	// Starts counts each node's processes.
	Starts []int
	// FatalLogs and ExpectedLogs are the system's rules for its log lines.
	FatalLogs, ExpectedLogs []*regexp.Regexp
	// Recovery is the best state that the cluster reached after healing, or while booting.
	Recovery Recovery
	// Abandoned says that the cluster was not given its time to recover.
	Abandoned bool
	// Consistency is what the system promises.
	Consistency history.Consistency
	// TimedOutWrites also holds it to what it does not promise: that a write which ends in an error has no effect.
	TimedOutWrites bool
	// Complaint is what the system's own oracle found, and OracleError why it could not judge.
	Complaint, OracleError string
	// BrokenClient says why a client could no longer reach its node, through no fault of the node's.
	BrokenClient string
}

// An Exit is the end of a node's process that Conan did not cause.
type Exit struct {
	Node int
	How  string
	// External says that the node is not to blame.
	External bool
}

// A Verdict has violations, or a reason why the round could not be judged, or neither: a pass.
type Verdict struct {
	Violations   []Violation
	Inconclusive string
}

// Safety checks Raft's own rules, which need no client.
func Safety(events monitor.Events) []Violation {
	return slices.Concat(wrappedTerm(events.Roles), forgottenVotes(events.Votes, events.Restores), twoVotes(events.Votes),
		twoLeaders(events.Roles), removedCommits(events.Truncations), divergentCommits(events.Commits))
}

// severalGroups reports whether a process made more than one Raft instance. Their terms and indexes then
// come mixed in one record, which breaks every safety rule.
func severalGroups(round Round) bool {
	instances := map[int]int{}
	for _, restore := range round.Restores {
		if instances[restore.Node]++; restore.Node <= len(round.Starts) && instances[restore.Node] > round.Starts[restore.Node-1] {
			return true
		}
	}
	return false
}

// Judge runs every oracle.
func Judge(round Round) Verdict {
	trouble, crashes := machineTrouble(round), crashes(round)
	ordering, undecided := keepsPromise(round.History, round.Consistency)
	// Nothing that goes wrong with a machine excuses these.
	violations := ordering
	if !severalGroups(round) {
		violations = slices.Concat(Safety(round.Events), ordering)
	}
	if len(violations) == 0 {
		// A broken log or register also shows in revisions, watches and leases, as the same cause.
		violations = Features(round.History)
	}
	if round.TimedOutWrites {
		violations = append(violations, timedOutWrites(round.History)...)
	}
	if _, _, diverged := round.Recovery.divergence(); diverged {
		violations = append(violations, round.Recovery.violations()...)
	}
	if trouble == "" {
		violations = slices.Concat(crashes, violations, complaints(round.Complaint), unexpectedErrors(round.History))
	}

	var verdict Verdict
	switch recovery := round.Recovery; {
	case trouble != "":
		verdict.Inconclusive = trouble
	case len(crashes) > 0:
		// A cluster that has lost a node for good is not expected to recover.
	case round.BrokenClient != "":
		verdict.Inconclusive = round.BrokenClient
	case !round.Booted:
		verdict.Inconclusive = bootFailure(round)
	case len(round.Exits) > 0:
		verdict.Inconclusive = describeExit(round, round.Exits[0])
	case round.Abandoned:
		verdict.Inconclusive = "the cluster was not given its time to recover"
	case recovery.Starved && !recovery.Settled():
		verdict.Inconclusive = "this machine was too busy to tell whether the cluster recovers"
	default:
		violations = append(violations, recovery.violations()...)
		verdict.Inconclusive = cmp.Or(undecided, round.OracleError)
	}
	for _, found := range violations {
		if !slices.ContainsFunc(verdict.Violations, func(v Violation) bool { return v.Signature == found.Signature }) {
			verdict.Violations, verdict.Inconclusive = append(verdict.Violations, found), ""
		}
	}
	return verdict
}
