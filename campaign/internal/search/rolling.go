package search

import (
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
)

const (
	rollingOneIn = 8
	// A rolling sequence strikes at most this many times, which keeps it short on a large cluster.
	maxRollingSteps = 6
)

// rolling may return a sequence that takes the nodes out one after another, and starts a second lap, as an operator's
// maintenance does. The cluster serves all the while, so each node comes back to changes that it has missed.
func (e *explorer) rolling(space fault.Space) (sequence fault.Sequence) {
	// Other sequences also restart several nodes, but hardly ever replace several.
	kinds := allowedOf(space, fault.Restart, fault.Stop, fault.Replace, fault.Replace)
	if e.without == tactics || space.Nodes == 1 || len(kinds) == 0 || e.random.IntN(rollingOneIn) > 0 {
		return nil
	}
	drawn := space.DrawStep(e.random, weighted(e.random, kinds, e.attempts.appeal))
	// A replacement is skipped if the last one is not over, so the cluster gets a few election timeouts between two steps.
	rest := drawn.Down + time.Duration(3+e.random.IntN(4))*space.Election
	order, wait := e.random.Perm(space.Nodes), space.DrawStep(e.random, fault.Wait)
	for i := range min(maxRollingSteps, space.Nodes+1+e.random.IntN(space.Nodes)) {
		sequence = append(sequence, wait, fault.Step{Kind: drawn.Kind, Node: fault.NodeNumbered(order[i%space.Nodes] + 1), Down: drawn.Down})
		wait.Time = rest
	}
	return slices.Concat(sequence, restartOfAll(space, sequence))
}
