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

func (t tally) total() (n int) {
	for _, entry := range t {
		n += entry.count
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

func (f *frontier) add(s *state, b *budget) (added bool) {
	b.spend(len(*f) * (1 + len(s.used)/4))
	if slices.ContainsFunc(*f, func(other *state) bool { return other.asGoodAs(s) }) {
		return false
	}
	*f = append(slices.DeleteFunc(*f, s.asGoodAs), s)
	return true
}

// best returns at most width states. It keeps few that differ only in the unknown writes which they used, since
// those would crowd out the rest.
func (f frontier) best(width int) frontier {
	alike := width / 8
	if len(f) <= alike {
		return f
	}
	slices.SortStableFunc(f, func(a, b *state) int {
		return cmp.Or(cmp.Compare(a.used.total(), b.used.total()), cmp.Compare(b.placed.size(), a.placed.size()))
	})
	var kept frontier
	for _, s := range f {
		count := 0
		for _, other := range kept {
			if other.value == s.value && other.placed == s.placed && other.fixed == s.fixed {
				count++
			}
		}
		if count < alike && len(kept) < width {
			kept = append(kept, s)
		}
	}
	return kept
}
