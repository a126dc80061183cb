package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/monitor"
)

// Recovery is one look at a cluster that has no fault in effect.
type Recovery struct {
	Nodes  []NodeState
	Waited time.Duration
	// Starved says that this machine was short of processor time meanwhile.
	Starved bool
}

// NodeState is what one node answered. Each stage is asked only if the cluster passed the one before.
type NodeState struct {
	StatusError string
	Leader      bool
	Term        uint64

	Served     bool
	WriteError string
	ReadError  string
	// Latency is that of the slower of the write and the read.
	Latency time.Duration

	// HasReplica says that the system has a way to read a node's own copy, and that it was tried.
	HasReplica   bool
	ReplicaError string
	// Position is where in its log the node read Data, or 0 if that is not known.
	Position uint64
	Data     map[string]string
	// Metadata must agree in the end, but may differ at one Position.
	Metadata map[string]string
}

func (n NodeState) sameData(other NodeState) bool {
	return n.Position == other.Position && maps.Equal(n.Data, other.Data)
}

// A Stage is how far a cluster has got toward health.
type Stage int

// The stages, in order.
const (
	Silent     Stage = iota // a node does not answer
	Leaderless              // there is no leader, or more than one
	Led                     // a node takes no write, or no read
	Serving                 // the replicas do not yet agree
	Healthy
)

// Stage returns the first thing that is wrong.
func (r Recovery) Stage() Stage {
	switch {
	case len(r.Nodes) == 0 || r.count(func(n NodeState) bool { return n.StatusError != "" }) > 0:
		return Silent
	case r.leaders() != 1:
		return Leaderless
	case r.count(func(n NodeState) bool { return !n.Served }) > 0:
		return Led
	case r.count(func(n NodeState) bool {
		return n.ReplicaError != "" || !n.sameData(r.Nodes[0]) || !maps.Equal(n.Metadata, r.Nodes[0].Metadata)
	}) > 0:
		return Serving
	}
	return Healthy
}

// Settled reports whether more waiting could not change the verdict.
func (r Recovery) Settled() bool {
	_, _, diverged := r.divergence()
	return diverged || r.Stage() == Healthy
}

// Latency returns that of the slowest node.
func (r Recovery) Latency() (slowest time.Duration) {
	for _, node := range r.Nodes {
		slowest = max(slowest, node.Latency)
	}
	return slowest
}

func (r Recovery) count(holds func(NodeState) bool) int {
	count := 0
	for _, node := range r.Nodes {
		if holds(node) {
			count++
		}
	}
	return count
}

func (r Recovery) leaders() int { return r.count(func(n NodeState) bool { return n.Leader }) }

func (r Recovery) onlyReadsFail() bool {
	return r.count(func(n NodeState) bool { return !n.Served && n.ReadError == "" }) == 0
}

// divergence finds two nodes that hold different data at the same position. One that lags is no sign of it.
func (r Recovery) divergence() (a, b int, found bool) {
	for b, second := range r.Nodes {
		for a, first := range r.Nodes[:b] {
			if first.Position != 0 && first.ReplicaError+second.ReplicaError == "" && first.Position == second.Position && !maps.Equal(first.Data, second.Data) {
				return a, b, true
			}
		}
	}
	return 0, 0, false
}

const (
	replicasDiffer = "replicas differ"
	replicasAgree  = "Replicas that have applied the same log hold the same data."
)

func (r Recovery) divergences() []Violation {
	a, b, found := r.divergence()
	if !found {
		return nil
	}
	return []Violation{violation(ReplicasDiverge, replicasDiffer, "Two replicas hold different data", replicasAgree, r.compare(a, b)).withDetail("at one position")}
}

// violations judges a cluster that has had its time to recover.
func (r Recovery) violations() []Violation {
	unwell := func(kind Kind, name, title string) []Violation {
		expected := fmt.Sprintf("Within %s of the last fault, the cluster has one leader and every node serves.", r.Waited.Round(time.Second))
		return []Violation{violation(kind, name, title, expected, r.String())}
	}
	switch stage := r.Stage(); {
	case stage >= Serving && r.Settled():
		return nil
	case stage == Silent || stage == Serving && r.count(func(n NodeState) bool { return n.ReplicaError != "" }) > 0:
		return unwell(NoService, "a node does not answer", "A node does not answer after healing")
	case stage == Leaderless && r.leaders() == 0:
		return unwell(NoSingleLeader, "no leader", "No leader is elected after healing")
	case stage == Leaderless:
		return unwell(NoSingleLeader, "several leaders after healing", "More than one node still leads after healing")
	case stage == Led && r.onlyReadsFail():
		return unwell(NoService, "reads fail", "Reads still fail after healing")
	case stage == Led:
		return unwell(NoService, "writes fail", "Writes still fail after healing")
	}
	return append(r.unsettledData(), r.unsettledMetadata()...)
}

func (r Recovery) unsettledData() []Violation {
	other := slices.IndexFunc(r.Nodes, func(n NodeState) bool { return !n.sameData(r.Nodes[0]) })
	if other < 0 {
		return nil
	}
	title, detail := "A replica never catches up", "one never catches up"
	if r.Nodes[0].Position == r.Nodes[other].Position {
		// Neither told its position, so lag cannot be told from divergence.
		title, detail = "Two replicas never come to hold the same data", "at unknown positions"
	}
	return []Violation{violation(ReplicasUnsettled, replicasDiffer, title, replicasAgree, r.compare(0, other)).withDetail(detail)}
}

// unsettledMetadata compares each node with the first that is at its position, since one that lags may lack any change.
func (r Recovery) unsettledMetadata() (found []Violation) {
	var topics []string
	for _, node := range r.Nodes {
		peer := r.Nodes[slices.IndexFunc(r.Nodes, node.sameData)]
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
			lines = append(lines, fmt.Sprintf("n%d: %.400s", i+1, node.Metadata[topic]))
		}
		found = append(found, violation(ReplicasUnsettled, "replicas disagree on the "+topic, "The nodes never come to agree on the "+topic,
			"After healing, every node has the same "+topic+".", strings.Join(lines, "\n")))
	}
	return found
}

const maxKeysShown = 10

func (r Recovery) compare(a, b int) string {
	first, second := r.Nodes[a], r.Nodes[b]
	var lines []string
	if first.Position != 0 || second.Position != 0 {
		lines = append(lines, fmt.Sprintf("n%d is at position %d, and n%d at %d.", a+1, first.Position, b+1, second.Position))
	}
	keys := slices.Concat(slices.Collect(maps.Keys(first.Data)), slices.Collect(maps.Keys(second.Data)))
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		if first.Data[key] != second.Data[key] && len(lines) <= maxKeysShown {
			lines = append(lines, fmt.Sprintf("  %s: n%d has %.200q, n%d has %.200q", key, a+1, first.Data[key], b+1, second.Data[key]))
		}
	}
	return strings.Join(lines, "\n")
}

// String has a line for each node.
func (r Recovery) String() string {
	lines := make([]string, len(r.Nodes))
	for i, node := range r.Nodes {
		state := fmt.Sprintf("not the leader, term %d", node.Term)
		switch {
		case node.StatusError != "":
			state = "no answer: " + node.StatusError
		case node.Leader:
			state = fmt.Sprintf("leader, term %d", node.Term)
		}
		if node.WriteError != "" {
			state += "; a write failed: " + node.WriteError
		}
		if node.ReadError != "" {
			state += "; a read failed: " + node.ReadError
		}
		if node.ReplicaError != "" {
			state += "; reading its data failed: " + node.ReplicaError
		}
		lines[i] = fmt.Sprintf("n%d: %s", i+1, state)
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
	case recovery.Stage() == Led && recovery.onlyReadsFail():
		what = "never answered a read"
	case recovery.Stage() == Serving:
		what = "never showed the same data on every node"
	case recovery.Stage() < Led && !everLed(round):
		what = "never elected a leader"
	case recovery.Stage() < Led:
		what = "never had one leader and an answer from every node"
	}
	return fmt.Sprintf("the cluster %s in %s without any fault\n%s", what, round.Recovery.Waited.Round(time.Second), round.Recovery)
}

func everLed(round Round) bool {
	return round.Recovery.leaders() > 0 || slices.ContainsFunc(round.Roles, func(c monitor.RoleChange) bool { return c.Role == fault.Leader })
}
