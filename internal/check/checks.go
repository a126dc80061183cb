package check

import (
	"cmp"
	"slices"
	"strings"

	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

// A Check says whether one of the things that Conan judges was judged in a round.
type Check struct {
	Name string
	// Why is the reason that it did not run, or "" if it did.
	Why string
	// Unavailable says that no round on this target could run it.
	Unavailable bool
	// Required says that rounds of which none ran it have not tested the target.
	Required bool
}

// checksOf lists the checks that apply to a round's system.
func checksOf(round Round, noRecovery, undecided string) []Check {
	checks := []Check{{Name: "crashes", Why: round.MachineTrouble}, {Name: "recovery", Why: noRecovery, Required: true}}
	checks = slices.Concat(checks, clientChecks(round, undecided), hookChecks(round))

	replicas, notServing := Check{Name: "replicas"}, cmp.Or(noRecovery, "the cluster did not serve again")
	switch {
	case len(round.Logs) < 2:
		replicas.Why = oneNode
	case round.Unreplaced != "":
		replicas.Why = "a member could not be replaced"
	case round.Recovery.Stage() < record.Serving:
		replicas.Why, replicas.Required = notServing, round.Recovery.Count(func(n record.NodeState) bool { return n.HasReplica }) > 0
	case !round.Recovery.Nodes[0].HasReplica:
		replicas.Why, replicas.Unavailable = "the target has no replica request, so the nodes' copies of the data are not compared", true
	case round.Recovery.Count(func(n record.NodeState) bool { return len(n.Data) > 0 }) == 0:
		replicas.Why, replicas.Required = "every node's copy reads as empty; check replica's path and value", true
	}
	checks = append(checks, replicas)
	if round.HasOracle {
		oracle := Check{Name: "own-oracle", Why: round.OracleError, Required: true}
		if round.Recovery.Stage() != record.Healthy || round.Unreplaced != "" {
			oracle.Why = "it judges only a cluster that has recovered"
		}
		checks = append(checks, oracle)
	}
	if round.HasRaceDetector {
		checks = append(checks, Check{Name: "data-races"})
	}
	return checks
}

const oneNode = "no cluster had more than one node"

func clientChecks(round Round, undecided string) []Check {
	succeeded := map[history.Kind]bool{}
	for _, op := range round.History {
		succeeded[op.Kind] = succeeded[op.Kind] || op.Outcome == history.OK
	}
	offers := func(kind history.Kind) bool { return slices.Contains(round.Operations, kind) }

	order := Check{Name: "linearizability", Why: undecided}
	switch {
	case round.Consistency == history.Eventual:
		order.Why, order.Unavailable = "the workload's consistency is eventual", true
	case round.Consistency == history.StaleReads:
		order.Why, order.Unavailable = "the workload's consistency is stale-reads, so only its writes are held to one order", true
	case !offers(history.Get) && !offers(history.CAS):
		order.Why, order.Unavailable = "the workload has no get, so no write is read back", true
	case !succeeded[history.Put] && !succeeded[history.CAS]:
		order.Why = "no write succeeded"
	case !succeeded[history.Get] && !succeeded[history.CAS]:
		order.Why = "no read succeeded"
	}
	errors := Check{Name: "client-errors", Why: round.MachineTrouble}
	if len(round.BadDisks) > 0 {
		errors.Why = "a disk failed, which may cause any error"
	}
	if round.AnyErrorExpected {
		errors.Why, errors.Unavailable = "the target has no errors.expected, so any error passes", true
	}
	checks := []Check{order, errors}
	for _, feature := range []struct {
		name       string
		offer, use history.Kind
	}{
		{"rows", history.Insert, history.Insert}, {"log", history.Append, history.Records},
		{"revisions", history.Range, history.Put}, {"transactions", history.Txn, history.Txn},
		{"watches", history.Watch, history.Watch}, {"leases", history.Grant, history.Grant}, {"members", history.AddMember, history.AddMember},
	} {
		if check := (Check{Name: feature.name}); offers(feature.offer) {
			if !succeeded[feature.use] {
				check.Why = "no " + string(feature.use) + " call was made, or none succeeded"
			}
			checks = append(checks, check)
		}
	}
	return checks
}

// hookChecks are those of Raft's safety rules. Each rests on one kind of event.
func hookChecks(round Round) (checks []Check) {
	for _, rule := range []struct {
		name, events string
		reported     bool
	}{
		{"leaders", "role", len(round.Roles) > 0 && !round.RolesFromStatus},
		{"votes", "vote", len(round.Votes) > 0},
		{"commits", "commit", len(round.Commits) > 0},
		// Few rounds cut a log, so silence tells nothing.
		{"truncations", "truncation", len(round.Truncations) > 0 || round.HasGoHooks && len(round.Commits) > 0},
	} {
		check := Check{Name: rule.name}
		switch {
		case round.GroupsMixed:
			check.Why, check.Unavailable = "a process runs several Raft groups, which the hooks cannot tell apart", true
		case rule.reported:
		case !round.HasHooks:
			check.Why, check.Unavailable = "no hook rule fits the target, so nothing reports its "+rule.events+"s", true
		case len(round.Logs) < 2 && rule.name == "votes":
			check.Why = oneNode
		default:
			check.Why = "the hooks reported no " + rule.events
			check.Unavailable, check.Required = !round.HasGoHooks, round.HasGoHooks && rule.name == "leaders"
		}
		checks = append(checks, check)
	}
	return checks
}

const overLimit = bounded.OverLimit + "; lower the workload's value_size"

func isOverLimit(clientError string) bool { return strings.Contains(clientError, bounded.OverLimit) }

// lostEvidence returns what the round produced and Conan could not keep, if anything.
func lostEvidence(round Round) string {
	switch {
	case round.Overflowed:
		return "a node reported more events than its log holds, so the later ones were not checked"
	case slices.ContainsFunc(round.History, func(op history.Operation) bool { return isOverLimit(op.Error) }):
		return overLimit
	}
	return ""
}
