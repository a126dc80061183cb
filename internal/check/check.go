// Package check is the paper's Checker. Its oracles are pure functions of a recorded round, so they
// are tested without a cluster. It imports history and record.
package check

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/suggest"
)

// A Violation is what an oracle found.
type Violation struct {
	Cause
	Title    string
	Expected string
	// Evidence is the few operations or log lines that show it.
	Evidence string
	// Seen is the time of the workload by which clients had seen all of the evidence, or 0 if that is not known.
	Seen time.Duration
	// Term or Index is where one of Raft's safety rules was broken, in the Group of that name.
	Term, Index uint64
	Group       string
}

func (v Violation) inTerm(term uint64) []Violation {
	v.Term = term
	return []Violation{v}
}

func (v Violation) atIndex(index uint64) []Violation {
	v.Index = index
	return []Violation{v}
}

func violation(kind Kind, name, title, expected, evidence string) Violation {
	return Violation{Cause: Cause{Kind: kind, Name: name}, Title: title, Expected: expected, Evidence: evidence}
}

func (v Violation) withDetail(detail string) Violation {
	v.Detail = detail
	return v
}

func (v Violation) seenIn(ops history.History) Violation {
	for _, op := range ops {
		v.Seen = max(v.Seen, op.End)
	}
	return v
}

// A Contract is what a system promises, and what Conan can see of it.
type Contract struct {
	// Operations are the kinds of call that its clients serve.
	Operations  []history.Kind
	Consistency history.Consistency
	// TimedOutWrites also holds it to what it does not promise: that a write which ends in an error has no effect.
	TimedOutWrites bool
	// FatalLogs, ExpectedLogs and LeavingLogs are the system's rules for its log lines.
	FatalLogs, ExpectedLogs, LeavingLogs []*regexp.Regexp
	// LossErrors match the errors by which it says that its data is gone.
	LossErrors []*regexp.Regexp
	// AnyErrorExpected says that the system does not list the errors that faults may cause.
	AnyErrorExpected bool
	HasOracle        bool
	// HasHooks says that a hook rule fits the build, and HasGoHooks that it is one of those that report every event.
	HasHooks, HasGoHooks bool
	HasRaceDetector      bool
}

// A Round is a record, with the contract that it is held to.
type Round struct {
	Contract
	*record.Round
}

// A Verdict is a pass if it has no violation and no reason to be inconclusive. It may have both.
type Verdict struct {
	Violations []Violation
	// Inconclusive says why a part of the round could not be judged.
	Inconclusive string
	Checks       []Check
}

// Causes returns those of the violations.
func (v Verdict) Causes() []Cause {
	causes := make([]Cause, len(v.Violations))
	for i, found := range v.Violations {
		causes[i] = found.Cause
	}
	return causes
}

// TimedOutWrites names the one oracle that runs only on request, since it objects to something that systems allow.
const TimedOutWrites = "timed-out-writes"

// ChooseOracles checks the names of opt-in oracles, as a user typed them.
func ChooseOracles(names []string) (oracles []string, err error) {
	for _, name := range names {
		if name, err = suggest.Choose("oracle", name, []string{TimedOutWrites}); err != nil {
			return nil, err
		}
		oracles = append(oracles, name)
	}
	return oracles, nil
}

// Safety checks Raft's own rules in each group, which need no client. It cannot where several groups' events are mixed.
func Safety(events record.Events) (found []Violation) {
	if events.GroupsMixed {
		return nil
	}
	if events.RolesFromStatus {
		events.Roles = nil // an answer may have its role from one moment, and its term from another
	}
	for _, g := range events.Groups() {
		for _, v := range slices.Concat(wrappedTerm(g.Roles), forgottenVotes(g.Votes, g.Restores), twoVotes(g.Votes),
			twoLeaders(g.Roles), removedCommits(g.Truncations), divergentCommits(g.Commits)) {
			if v.Group = g.GroupName; v.Group != "" {
				v.Evidence = "In the Raft group " + g.GroupName + ":\n" + v.Evidence
			}
			found = append(found, v)
		}
	}
	return found
}

// judgeCutShort judges a round that has no history and no recovery, by what its nodes printed and how they ended.
func judgeCutShort(round Round) Verdict {
	var found distinct
	if round.MachineTrouble == "" {
		found.add(slices.Concat(crashes(round), failedAssertions(round)))
	}
	verdict := Verdict{Inconclusive: cmp.Or(round.MachineTrouble, round.Failure), Violations: found}
	if round.Spun {
		// No other round lists this check, so one such round keeps a campaign from passing.
		verdict.Checks = []Check{{Name: "endless-loop", Why: round.Failure + "; --engine live can tell whether that is a bug", Required: true}}
	}
	return verdict
}

// Judge runs every oracle. No violation switches another oracle off. There are three sorts of evidence:
//
//  1. Broken safety rules, wrong answers, diverged replicas and data races always count.
//  2. Crashes and errors count unless this machine was in trouble, which can cause them.
//  3. A cluster that does not recover counts only if it had its chance; see whyNoRecovery.
func Judge(round Round) Verdict {
	if round.Failure != "" {
		return judgeCutShort(round)
	}
	calls := round.History
	if round.Recovery.Starved || round.MachineTrouble != "" {
		// No node has surely had its time to catch up.
		calls = slices.DeleteFunc(slices.Clone(calls), func(op history.Operation) bool { return op.Final })
	}
	ordering, undecided := keepsPromise(calls, round.Consistency)
	found := slices.Concat(Safety(round.Events), ordering, Features(round.History), divergences(round.Recovery), dataRaces(round.Logs))
	if round.ClockSkewed {
		// A lease's time is kept by the nodes' clocks.
		found = slices.DeleteFunc(found, func(v Violation) bool { return v.Name == leaseEndsEarly })
	}
	if round.TimedOutWrites {
		found = append(found, timedOutWrites(round.History)...)
	}
	var crashed []Violation
	if round.MachineTrouble == "" {
		crashed = crashes(round)
		found = slices.Concat(crashed, found, failedAssertions(round), complaints(round.Complaint), unexpectedErrors(round))
	}
	noRecovery, explained := whyNoRecovery(round, crashed)
	if noRecovery == "" {
		found = slices.Concat(found, failuresToRecover(round), failuresToServe(round))
	}

	verdict := Verdict{Checks: checksOf(round, noRecovery, undecided)}
	if !explained {
		verdict.Inconclusive = noRecovery
	}
	verdict.Inconclusive = cmp.Or(verdict.Inconclusive, undecided, round.OracleError, lostEvidence(round))
	(*distinct)(&verdict.Violations).add(found)
	return verdict
}

// whyNoRecovery returns why the cluster's last state cannot be held against it, or "" if it can. The reason
// is explained if it is a crash, which is a finding of its own.
func whyNoRecovery(round Round, crashed []Violation) (reason string, explained bool) {
	stillDown := slices.IndexFunc(round.Exits, func(e record.Exit) bool { return !e.Restarted })
	blameless := slices.IndexFunc(round.Exits, func(e record.Exit) bool { return e.External || round.Booted && !mayEnd(e) && isExpectedExit(round, e) })
	switch {
	case round.MachineTrouble != "":
		return round.MachineTrouble, false
	case blameless >= 0:
		return describeExit(round.Exits[blameless]), false
	case len(crashed) > 0 && (stillDown >= 0 || !round.Booted):
		return "a node crashed, and stayed down", true
	case round.BrokenClient != "":
		return round.BrokenClient, false
	case !round.Booted:
		return bootFailure(round), false
	case stillDown >= 0:
		return describeExit(round.Exits[stillDown]), false
	case round.Unreplaced != "" && len(round.BadDisks) > 0:
		return "a member could not be replaced after a disk had failed: " + round.Unreplaced, false
	case round.Abandoned:
		return "the cluster was not given its time to recover", false
	case round.Recovery.Starved && (!round.Recovery.Settled() || round.Unreplaced != ""):
		return "this machine was too busy to tell whether the cluster recovers", false
	case slices.ContainsFunc(round.Recovery.Nodes, func(n record.NodeState) bool { return isOverLimit(n.ReplicaError) || isOverLimit(n.ReadError) }):
		return overLimit, false
	}
	return "", false
}
