package check

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/record"
)

func onlyReadsFail(r record.Recovery) bool {
	return r.Count(func(n record.NodeState) bool { return !n.Served && n.ReadError == "" }) == 0
}

const (
	replicasDiffer = "replicas differ"
	replicasAgree  = "Replicas that have applied the same log hold the same data."
)

func divergences(r record.Recovery) []Violation {
	a, b, found := r.Divergence()
	if !found {
		return nil
	}
	return []Violation{violation(ReplicasDiverge, replicasDiffer, "Two replicas hold different data", replicasAgree, compare(r, a, b)).withDetail("at one position")}
}

// failuresToRecover judges a cluster that has had its time to recover.
func failuresToRecover(round Round) []Violation {
	r, detail := round.Recovery, ""
	if round.NeverServed {
		// Many systems have this flaw. With a signature of its own, accepting it hides no other outage.
		detail = "since a fault in the first boot"
	}
	unwell := func(kind Kind, name, title string) []Violation {
		expected := fmt.Sprintf("Within %s of the last fault, the cluster has one leader and every node serves.", r.Waited.Round(time.Second))
		return []Violation{violation(kind, name, title, expected, r.String()).withDetail(detail)}
	}
	switch stage, loss := r.Stage(), lossIn(r, round.LossErrors); {
	case stage >= record.Serving && r.Settled():
		return nil
	case loss != "":
		return []Violation{violation(DataGone, loss, "Stored data is missing after healing: "+loss, "What the cluster has stored is still there once the faults are over.", r.String())}
	case stage == record.Silent || stage == record.Serving && r.Count(func(n record.NodeState) bool { return n.ReplicaError != "" }) > 0:
		return unwell(NoService, "a node does not answer", "A node does not answer after healing")
	case stage == record.Leaderless && r.Leaders() == 0:
		return unwell(NoSingleLeader, "no leader", "No leader is elected after healing")
	case stage == record.Leaderless:
		return unwell(NoSingleLeader, "several leaders after healing", "More than one node still leads after healing")
	case stage == record.Led && onlyReadsFail(r):
		return unwell(NoService, "reads fail", "Reads still fail after healing")
	case stage == record.Led:
		return unwell(NoService, "writes fail", "Writes still fail after healing")
	}
	return append(unsettledData(r), unsettledMetadata(r)...)
}

// lossIn returns the words with which a node has said that data is gone, or "".
func lossIn(r record.Recovery, lossErrors []*regexp.Regexp) string {
	for _, pattern := range lossErrors {
		for _, node := range r.Nodes {
			for _, said := range []string{node.WriteError, node.ReadError, node.ReplicaError} {
				if words := pattern.FindString(said); words != "" {
					return generalise(words)
				}
			}
		}
	}
	return ""
}

// failuresToServe finds the stalls that the cluster's last state does not show.
func failuresToServe(round Round) (found []Violation) {
	if round.ReadNeededWrite != "" {
		found = append(found, violation(NoService, "reads fail until a write", "Reads fail after healing, until something is written",
			"A cluster that has recovered serves reads without a write.", round.ReadNeededWrite))
	}
	if round.Unreplaced != "" {
		found = append(found, violation(NoService, "a member cannot be replaced", "A member cannot be replaced, even after healing",
			"Once the faults are over, a member can be removed, and a new one joins and serves.", round.Unreplaced))
	}
	return found
}

func unsettledData(r record.Recovery) []Violation {
	other := slices.IndexFunc(r.Nodes, func(n record.NodeState) bool { return !n.SameData(r.Nodes[0]) })
	if other < 0 {
		return nil
	}
	title, detail := "A replica never catches up", "one never catches up"
	if r.Nodes[0].Position == r.Nodes[other].Position {
		// Neither told its position, so lag cannot be told from divergence.
		title, detail = "Two replicas never come to hold the same data", "at unknown positions"
	}
	expected := fmt.Sprintf("Within %s of the last fault, every replica has applied the whole log, and all hold the same data.", r.Waited.Round(time.Second))
	return []Violation{violation(ReplicasUnsettled, replicasDiffer, title, expected, compare(r, 0, other)).withDetail(detail)}
}

// unsettledMetadata compares each node with the first that is at its position, since one that lags may lack any change.
func unsettledMetadata(r record.Recovery) (found []Violation) {
	var topics []string
	for _, node := range r.Nodes {
		peer := r.Nodes[slices.IndexFunc(r.Nodes, node.SameData)]
		for _, topic := range slices.Concat(slices.Collect(maps.Keys(node.Metadata)), slices.Collect(maps.Keys(peer.Metadata))) {
			if node.Metadata[topic] != peer.Metadata[topic] {
				topics = append(topics, topic)
			}
		}
	}
	slices.Sort(topics)
	for _, topic := range slices.Compact(topics) {
		var lines []string
		for i, node := range r.Nodes {
			lines = append(lines, fmt.Sprintf("n%d: %.400s", r.Number(i), node.Metadata[topic]))
		}
		found = append(found, violation(ReplicasUnsettled, "replicas disagree on the "+topic, "The nodes never come to agree on the "+topic,
			"After healing, every node has the same "+topic+".", strings.Join(lines, "\n")))
	}
	return found
}

const maxKeysShown = 10

func compare(r record.Recovery, a, b int) string {
	first, second := r.Nodes[a], r.Nodes[b]
	var lines []string
	if first.Position != 0 || second.Position != 0 {
		lines = append(lines, fmt.Sprintf("n%d is at position %d, and n%d at %d.", r.Number(a), first.Position, r.Number(b), second.Position))
	}
	keys := slices.Concat(slices.Collect(maps.Keys(first.Data)), slices.Collect(maps.Keys(second.Data)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if first.Data[key] != second.Data[key] && len(lines) <= maxKeysShown {
			lines = append(lines, fmt.Sprintf("  %s: n%d has %.200q, n%d has %.200q", key, r.Number(a), first.Data[key], r.Number(b), second.Data[key]))
		}
	}
	return strings.Join(lines, "\n")
}

func bootFailure(round Round) string {
	if len(round.Exits) > 0 {
		failure := "a node would not boot: " + describeExit(round.Exits[0])
		if round.Exits[0].How == "exit status 0" {
			failure = strings.TrimSpace(failure) + "\nA node's command must stay in the foreground, and not fork a daemon."
		}
		return failure
	}
	what := "never took a write"
	switch recovery := round.Recovery; {
	case recovery.Stage() == record.Led && onlyReadsFail(recovery):
		what = "never answered a read"
	case recovery.Stage() == record.Serving:
		what = "never showed the same data on every node"
	case recovery.Stage() < record.Led && !everLed(round):
		what = "never elected a leader"
	case recovery.Stage() < record.Led:
		what = "never had one leader and an answer from every node"
	}
	return fmt.Sprintf("the cluster %s in %s without any fault\n%s", what, round.Recovery.Waited.Round(time.Second), round.Recovery)
}

func everLed(round Round) bool {
	return round.Recovery.Leaders() > 0 || slices.ContainsFunc(round.Roles, func(c record.RoleChange) bool { return c.Role == record.Leader })
}
