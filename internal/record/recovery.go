package record

import (
	"fmt"
	"maps"
	"strings"
	"time"
)

// Recovery is one look at a cluster that has no fault in effect.
type Recovery struct {
	// Nodes has the state of each node in turn, but for the Absent ones, which have stopped for good on a corrupt file.
	Nodes  []NodeState
	Absent []int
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

// SameData reports whether two nodes hold the same data at the same position.
func (n NodeState) SameData(other NodeState) bool {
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

// Number returns that of the node whose state is Nodes[i].
func (r Recovery) Number(i int) int {
	number := i + 1
	for _, absent := range r.Absent {
		if absent <= number {
			number++
		}
	}
	return number
}

// Stage returns the first thing that is wrong.
func (r Recovery) Stage() Stage {
	switch {
	case len(r.Nodes) == 0 || r.Count(func(n NodeState) bool { return n.StatusError != "" }) > 0:
		return Silent
	case r.Leaders() != 1:
		return Leaderless
	case r.Count(func(n NodeState) bool { return !n.Served }) > 0:
		return Led
	case r.Count(func(n NodeState) bool {
		return n.ReplicaError != "" || !n.SameData(r.Nodes[0]) || !maps.Equal(n.Metadata, r.Nodes[0].Metadata)
	}) > 0:
		return Serving
	}
	return Healthy
}

// Settled reports whether more waiting could not change the verdict.
func (r Recovery) Settled() bool {
	_, _, diverged := r.Divergence()
	return diverged || r.Stage() == Healthy
}

// Latency returns that of the slowest node.
func (r Recovery) Latency() (slowest time.Duration) {
	for _, node := range r.Nodes {
		slowest = max(slowest, node.Latency)
	}
	return slowest
}

// LowestPosition returns that of the replica that is furthest behind, or 0 if any is not known.
func (r Recovery) LowestPosition() (lowest uint64) {
	for i, node := range r.Nodes {
		if i == 0 || node.Position < lowest {
			lowest = node.Position
		}
	}
	return lowest
}

// Count returns for how many nodes something holds.
func (r Recovery) Count(holds func(NodeState) bool) int {
	count := 0
	for _, node := range r.Nodes {
		if holds(node) {
			count++
		}
	}
	return count
}

// Leaders returns how many nodes say that they lead.
func (r Recovery) Leaders() int { return r.Count(func(n NodeState) bool { return n.Leader }) }

// Divergence finds two nodes that hold different data at the same position. One that lags is no sign of it.
func (r Recovery) Divergence() (a, b int, found bool) {
	for b, second := range r.Nodes {
		for a, first := range r.Nodes[:b] {
			if first.Position != 0 && first.ReplicaError+second.ReplicaError == "" && first.Position == second.Position && !maps.Equal(first.Data, second.Data) {
				return a, b, true
			}
		}
	}
	return 0, 0, false
}

// String has a line for each node.
func (r Recovery) String() string {
	lines := make([]string, len(r.Nodes))
	for i, node := range r.Nodes {
		state := "not the leader"
		switch {
		case node.StatusError != "":
			state = "no answer: " + node.StatusError
		case node.Leader:
			state = "leader"
		}
		if node.StatusError == "" && node.Term != 0 {
			state += fmt.Sprintf(", term %d", node.Term)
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
		lines[i] = fmt.Sprintf("n%d: %s", r.Number(i), state)
	}
	for _, node := range r.Absent {
		lines = append(lines, fmt.Sprintf("n%d: has stopped on a corrupt file", node))
	}
	return strings.Join(lines, "\n")
}
