package check

import (
	"slices"
	"sort"
	"time"

	"conan.example/conan/internal/history"
)

// The search sweeps once over the calls and replies of a key, and keeps a state for each order so far that is worth
// continuing. It puts off every choice: only when a step replies, and has no place yet, does it try the writes that
// could come first. Five rules keep the states few, and none loses a legal order:
//
//  1. A read or a refused CAS changes nothing, so it is placed as soon as the value suits it.
//  2. A unique value never comes back, so it is not replaced while a step still needs it.
//  3. A run whose steps have all begun fits right before any put or delete, which wipes out its traces. So each put
//     or delete places all such runs, for the time being: one may still move to a later place, where it is of use.
//  4. A run is thus tried only if the step that replies is part of it, or if another step may gain by it.
//  5. Of writes that do the same, the one that must end first is tried.
//
// With unique values, these leave one way to place each read, put and swap. Real choices come from values that
// are written twice, such as the empty one, and from a refused CAS, which any write can excuse.

// decide judges the operations of one key. For an illegal history it also returns a time before which it is legal.
//
// A sweep that drops states can still find a legal order, and most histories need very few. A sweep that may use
// each unknown write any number of times has fewer states to keep, and can still prove that there is no order.
func decide(ops []*history.Operation, b *budget) (verdict Legality, legalUntil time.Duration) {
	const planSteps = 50 // the work of planning one operation
	b.spend(planSteps * len(ops))
	if b.exhausted() {
		return Undecided, 0
	}
	p := newPlan(ops)
	// The widest sweep holds some 80,000 states, of about 200 bytes each.
	for _, width := range []int{16, 64, 512, 4096} {
		strict := sweep{plan: p, budget: b, width: width}
		if strict.findsOrder() {
			return Legal, 0
		}
		if !strict.incomplete {
			return Illegal, strict.now
		}
		lenient := sweep{plan: p, budget: b, width: width, reuse: true}
		if !lenient.findsOrder() && !lenient.incomplete {
			return Illegal, strict.now
		}
	}
	return Undecided, 0
}

type sweep struct {
	*plan
	budget *budget
	// width is the most states that are kept from one reply to the next.
	width int
	// reuse lets a write with an unknown outcome take effect any number of times.
	reuse bool

	now    time.Duration
	states frontier
	// underWay is in the order of ends, and slots has their slots.
	underWay []*step
	slots    slotSet
	// open has the writes with an unknown outcome that have begun.
	open tally
	// incomplete says that some orders were not tried, so that finding none proves nothing.
	incomplete bool
}

const noSlot = -1

func (w *sweep) findsOrder() bool {
	w.states = frontier{{value: emptyValue}}
	for _, s := range w.byStart {
		s.slot = noSlot
	}
	calls := w.byStart
	for _, replying := range w.byEnd {
		w.now = replying.end
		for ; len(calls) > 0 && calls[0].start <= w.now; calls = calls[1:] {
			if len(w.underWay) == maxUnderWay {
				w.incomplete = true
				return false
			}
			w.call(calls[0])
		}
		w.reply(replying)
		if w.budget.exhausted() {
			w.incomplete = true
			return false
		}
		if len(w.states) == 0 {
			return false
		}
	}
	return true
}

func (w *sweep) call(s *step) {
	if s.kind == mayBeWriting {
		w.budget.spend(len(w.open))
		w.open = w.open.plus(s.transition, 1)
		return
	}
	for s.slot = 0; w.slots.has(s.slot); {
		s.slot++
	}
	w.slots.add(s.slot)
	w.underWay = slices.Insert(w.underWay, sort.Search(len(w.underWay), func(i int) bool { return w.underWay[i].end > s.end }), s)
	for _, st := range w.states {
		if s.suits(st.value) {
			st.placed.add(s.slot)
		}
	}
}

// suits reports whether the step only looks at the key, and can find this value there.
func (s *step) suits(value valueID) bool {
	return s.kind == reading && s.from == value || s.kind == refusing && s.from != value
}

// reply replaces the states with those in which the step has its final place.
func (w *sweep) reply(replying *step) {
	var next, tried frontier
	var queue []*state
	reached := func(st *state) {
		if st.placed.has(replying.slot) {
			st.placed.remove(replying.slot)
			st.fixed.remove(replying.slot)
			w.keep(&next, st)
		} else if w.keep(&tried, st) {
			queue = append(queue, st)
		}
	}
	w.open = w.forgetNames(w.open)
	for _, st := range w.states {
		st.value, st.used = w.named(st.value), w.forgetNames(st.used)
		if r := replying.run; st.placed.has(replying.slot) && w.movable(st, r) {
			moved := *st
			w.unplace(&moved, r)
			reached(&moved)
			for _, s := range w.underWay {
				if s.run == r && s.kind == writing {
					st.fixed.add(s.slot)
				}
			}
		}
		reached(st)
	}
	for i := 0; i < len(queue); i++ {
		if len(queue)+len(next) > 20*w.width || w.budget.exhausted() {
			w.incomplete = true
			break
		}
		w.tryWrites(queue[i], replying, reached)
	}
	w.states = next.best(w.width)
	w.incomplete = w.incomplete || len(w.states) < len(next)
	w.underWay = slices.DeleteFunc(w.underWay, func(s *step) bool { return s == replying })
	w.slots.remove(replying.slot)
	replying.slot = noSlot
}

// named returns the value, or unnamed if nothing that is still to reply names it. That lets states merge.
func (w *sweep) named(v valueID) valueID {
	if v != anyValue && w.values[v].lastMention < w.now {
		return unnamed
	}
	return v
}

// forgetNames applies named to a tally, and drops each CAS that has become useless, as nobody names what it expects.
func (w *sweep) forgetNames(t tally) tally {
	w.budget.spend(1 + len(t))
	if !slices.ContainsFunc(t, func(e tallied) bool { return w.named(e.from) == unnamed || w.named(e.to) != e.to }) {
		return t
	}
	w.budget.spend(len(t) * len(t))
	var renamed tally
	for _, entry := range t {
		if w.named(entry.from) != unnamed && !w.budget.exhausted() {
			renamed = renamed.plus(transition{entry.from, w.named(entry.to)}, entry.count)
		}
	}
	return renamed
}

// movable reports whether a run's head is under way, and has no final place.
func (w *sweep) movable(st *state, r *run) bool {
	return r != nil && r.head.slot != noSlot && !st.fixed.has(r.head.slot)
}

func (w *sweep) unplace(st *state, r *run) {
	for _, s := range w.underWay {
		if s.run == r {
			st.placed.remove(s.slot)
		}
	}
}

// tryWrites calls reached with each state that one more write leads to.
func (w *sweep) tryWrites(st *state, replying *step, reached func(*state)) {
	w.budget.spend(2*len(w.underWay) + len(w.open))
	held := &w.values[st.value]
	if w.unique(st.value) && held.lastNeed > w.now {
		return
	}
	onlyItsSwap := w.unique(st.value) && held.swaps > 0
	wantsChange := slices.ContainsFunc(w.underWay, func(s *step) bool { return s.kind == refusing && !st.placed.has(s.slot) })
	var tried []transition
	for _, s := range w.underWay {
		if s.kind != writing || st.fixed.has(s.slot) || s.from != st.value && (s.from != anyValue || onlyItsSwap) {
			continue
		}
		change := transition{s.from, w.named(s.to)}
		useless := s.from == anyValue && s.run != replying.run && !s.run.feedsOthers && !wantsChange
		if useless || s != replying && slices.Contains(tried, change) {
			continue
		}
		tried = append(tried, change)
		after := *st
		if s.from == anyValue {
			w.unplace(&after, s.run)
		}
		after.placed.add(s.slot)
		after.fixed.add(s.slot)
		reached(w.apply(&after, change, replying))
	}
	if onlyItsSwap {
		return
	}
	for _, open := range w.open {
		possible := (open.from == anyValue || open.from == st.value) && st.used.of(open.transition) < open.count
		// Even a write of the value that the key holds may be of use, by rule 3.
		useful := wantsChange || w.needed(open.to)
		if possible && useful {
			after := *st
			if !w.reuse {
				after.used = st.used.plus(open.transition, 1)
			}
			reached(w.apply(&after, open.transition, replying))
		}
	}
}

// apply changes the value, and places the steps that rules 1 and 3 then allow.
func (w *sweep) apply(st *state, change transition, replying *step) *state {
	const stateSteps = 10 // the work of making a state
	w.budget.spend(stateSteps + len(w.underWay))
	st.value = change.to
	for _, s := range w.underWay {
		wipedOut := change.from == anyValue && s.run != replying.run && w.movable(st, s.run) && s.run.complete <= w.now
		if wipedOut || s.suits(st.value) {
			st.placed.add(s.slot)
		}
	}
	return st
}
