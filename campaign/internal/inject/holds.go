package inject

import (
	"slices"
	"sync"
	"time"
)

// An answer takes at most this long to reach the node that asked, unless that node is paused.
const answerTime = 5 * time.Millisecond

// holds are the times for which faults kept a node, a thread or a message from going on.
// They have a lock of their own, because the cluster asks for them while it holds its lock, and faults take that under the injector's.
type holds struct {
	mu sync.Mutex
	// pauses are in the order of their starts, and delays are the other times for which a node was held up.
	pauses, delays []hold
	orders         []order
	// netDelay is the sum of the network delays that are in effect, and lastArrival is when all the packets of ended ones are in.
	netDelay    time.Duration
	lastArrival time.Time
}

type hold struct {
	node  int
	start time.Time
	lasts time.Duration
}

func (h hold) end() time.Time { return h.start.Add(h.lasts) }

// An order is the answer to a trigger, which tells a node to hold a thread or a message. Heal cannot end that.
type order struct {
	hold
	// stall is the part of it that holds the thread, and steps are the faults that it comes from.
	stall time.Duration
	steps []int
}

func (h *holds) addPause(pause hold) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pauses = append(h.pauses, pause)
}

func (h *holds) addDelay(delay hold) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.delays = append(h.delays, delay)
}

func (h *holds) addOrder(given order) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.orders = append(h.orders, given)
}

// addNetDelay wraps a delay's heal, to note when its last packets arrive. Delays on one link add up, so the sum of all is a safe bound.
func (h *holds) addNetDelay(by time.Duration, heal func()) func() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.netDelay += by
	return func() {
		heal()
		h.mu.Lock()
		defer h.mu.Unlock()
		if arrival := time.Now().Add(h.netDelay); arrival.After(h.lastArrival) {
			h.lastArrival = arrival
		}
		h.netDelay -= by
	}
}

// heard returns the orders, each starting when its node heard it. A node that is paused while the answer is on its way
// hears it only when it wakes.
func (h *holds) heard() []order {
	h.mu.Lock()
	defer h.mu.Unlock()
	orders := make([]order, len(h.orders))
	for i, given := range h.orders {
		for _, pause := range h.pauses {
			if pause.node == given.node && pause.start.Before(given.start.Add(answerTime)) && pause.end().After(given.start) {
				given.start = pause.end()
			}
		}
		orders[i] = given
	}
	return orders
}

// between adds up the holds of a node within a span, even where they overlap.
func (h *holds) between(node int, from, to time.Time) (held time.Duration) {
	add := func(one hold) {
		if one.node == node {
			held += max(min(one.end().Sub(from), to.Sub(from))-max(one.start.Sub(from), 0), 0)
		}
	}
	for _, given := range h.heard() {
		add(hold{given.node, given.start, given.stall})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, one := range slices.Concat(h.pauses, h.delays) {
		add(one)
	}
	return held
}

// FreeSince returns the time since a moment, less that for which stalls, pauses and a slow disk have held a node up.
func (in *Injector) FreeSince(node int, then time.Time) time.Duration {
	now := time.Now()
	return now.Sub(then) - in.holds.between(node, then, now)
}

// HeldUntil returns when the last stall or held message is over, and the last delayed packet has arrived.
func (in *Injector) HeldUntil() time.Time {
	in.holds.mu.Lock()
	until := in.holds.lastArrival
	in.holds.mu.Unlock()
	for _, given := range in.holds.heard() {
		if given.end().After(until) {
			until = given.end()
		}
	}
	return until
}

// putOffEnds corrects the ends of the faults whose orders a pause kept from their node.
func (in *Injector) putOffEnds() {
	for _, given := range in.holds.heard() {
		for i := range in.fired {
			if fired := &in.fired[i]; slices.Contains(given.steps, fired.Step) {
				fired.End = max(fired.End, given.start.Sub(in.plan.Began)+in.plan.Sequence[fired.Step].Time)
			}
		}
	}
}
