package inject

import (
	"sync"
	"time"
)

// holds are the times for which faults kept a node, or one of its threads, from going on.
// They have a lock of their own, because the cluster asks for them while it holds its lock, and faults take that under the injector's.
type holds struct {
	mu  sync.Mutex
	all []hold
}

type hold struct {
	node       int
	start, end time.Time
}

func (h *holds) add(node int, start time.Time, lasts time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.all = append(h.all, hold{node, start, start.Add(lasts)})
}

// between adds the holds up even where they overlap, because a node that is paused begins its stall only afterwards.
func (h *holds) between(node int, from, to time.Time) (held time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, one := range h.all {
		if one.node == node {
			start, end := max(one.start.Sub(from), 0), min(one.end.Sub(from), to.Sub(from))
			held += max(end-start, 0)
		}
	}
	return held
}

// FreeSince returns the time since a moment, less that for which stalls, pauses and a slow disk have held a node up.
func (in *Injector) FreeSince(node int, then time.Time) time.Duration {
	now := time.Now()
	return now.Sub(then) - in.holds.between(node, then, now)
}
