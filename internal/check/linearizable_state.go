package check

import (
	"cmp"
	"math/bits"
	"slices"
)

// maxUnderWay is how many operations on one key may overlap. Unknown writes that nobody saw do not count.
const maxUnderWay = 512

// A slotSet is a set of the steps that are under way.
type slotSet [maxUnderWay / 64]uint64

func (s *slotSet) has(slot int) bool { return s[slot/64]&(1<<(slot%64)) != 0 }
func (s *slotSet) add(slot int)      { s[slot/64] |= 1 << (slot % 64) }
func (s *slotSet) remove(slot int)   { s[slot/64] &^= 1 << (slot % 64) }

func (s *slotSet) within(other *slotSet) bool {
	for i, word := range s {
		if word&^other[i] != 0 {
			return false
		}
	}
	return true
}

func (s *slotSet) size() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// A tally counts writes with an unknown outcome by what they do. Those that do the same are interchangeable.
type tally []tallied

type tallied struct {
	transition
	count int
}

func (t tally) of(change transition) int {
	for _, entry := range t {
		if entry.transition == change {
			return entry.count
		}
	}
	return 0
}

// plus returns a copy, as states share their tallies.
func (t tally) plus(change transition, count int) tally {
	sum := append(make(tally, 0, len(t)+1), t...)
	for i := range sum {
		if sum[i].transition == change {
			sum[i].count += count
			return sum
		}
	}
	return append(sum, tallied{change, count})
}

// worth prices the writes of a tally. A put or delete is worth more than a CAS, as it fits anywhere.
func (t tally) worth() (n int) {
	for _, entry := range t {
		n += 2 * entry.count
		if entry.from == anyValue {
			n += entry.count
		}
	}
	return n
}

// A state is all that matters about one legal order of the operations so far.
type state struct {
	value valueID
	// placed has the steps that have a place in the order, and fixed the writes among them that can no longer move.
	placed, fixed slotSet
	// used has the writes with an unknown outcome that the order needs.
	used tally
}

// asGoodAs reports whether s can be continued in every way that other can.
func (s *state) asGoodAs(other *state) bool {
	return s.value == other.value && other.placed.within(&s.placed) && s.fixed.within(&other.fixed) &&
		!slices.ContainsFunc(s.used, func(entry tallied) bool { return entry.count > other.used.of(entry.transition) })
}

// A frontier is a set of states, of which none is as good as another.
type frontier []*state

// keep adds a state to a frontier, unless that has one as good. Of states that differ only in the unknown writes
// which they used, it keeps the few that used least, since they would crowd out the rest.
func (w *sweep) keep(f *frontier, s *state) (kept bool) {
	w.budget.spend(len(*f) * (1 + len(s.used)/4))
	if slices.ContainsFunc(*f, func(other *state) bool { return other.asGoodAs(s) }) {
		return false
	}
	*f = slices.DeleteFunc(*f, s.asGoodAs)
	alike, dearest := 0, -1
	for i, other := range *f {
		if other.value != s.value || other.placed != s.placed || other.fixed != s.fixed {
			continue
		}
		alike++
		if dearest < 0 || other.used.worth() > (*f)[dearest].used.worth() {
			dearest = i
		}
	}
	if alike < w.width/16 {
		*f = append(*f, s)
		return true
	}
	w.incomplete = true
	if s.used.worth() >= (*f)[dearest].used.worth() {
		return false
	}
	(*f)[dearest] = s
	return true
}

// best returns at most width states, preferring those that have used least and placed most.
func (f frontier) best(width int) frontier {
	if len(f) <= width {
		return f
	}
	slices.SortStableFunc(f, func(a, b *state) int {
		return cmp.Or(cmp.Compare(a.used.worth(), b.used.worth()), cmp.Compare(b.placed.size(), a.placed.size()))
	})
	return f[:width]
}
