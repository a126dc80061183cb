package check

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"
	"time"

	"conan.example/conan/internal/history"
)

// A Legality is the answer to whether a history is linearizable.
type Legality string

// The answers.
const (
	Legal     Legality = "ok"
	Illegal   Legality = "illegal"
	Undecided Legality = "unknown" // the search reached one of its limits
)

// Linearizability is the judgement of a history.
type Linearizability struct {
	// Verdict is Illegal if there are Breaches, even if some keys are undecided.
	Verdict Legality
	// Breach is the first of Breaches, which has one for each kind of anomaly that was found.
	Breach
	Breaches []Breach
	// UndecidedKeys were not judged to their end.
	UndecidedKeys []string
}

// Linearizable judges h as a set of registers, one for each key, that start empty.
// The timeout bounds the search of all keys together. With zero, the search is bounded by a count of its
// steps instead, so that the verdict does not depend on the machine. Its memory is bounded either way.
func Linearizable(h history.History, timeout time.Duration) Linearizability {
	byKey := map[string][]*history.Operation{}
	for _, op := range matching(h, bearsOnRegister) {
		byKey[op.Key] = append(byKey[op.Key], op)
	}
	result := Linearizability{Verdict: Legal}
	whole := newBudget(len(h), timeout)
	for i, key := range slices.Sorted(maps.Keys(byKey)) {
		r := newRegister(byKey[key])
		decided := whole.lend(i == len(byKey)-1, r.judge)
		if !decided {
			result.Verdict, result.UndecidedKeys = Undecided, append(result.UndecidedKeys, key)
		}
		for _, found := range r.culprits {
			if !slices.ContainsFunc(result.Breaches, func(b Breach) bool { return b.Anomaly == found.anomaly }) {
				result.Breaches = append(result.Breaches, r.explain(found))
			}
		}
	}
	if len(result.Breaches) > 0 {
		result.Verdict, result.Breach = Illegal, result.Breaches[0]
	}
	return result
}

func bearsOnRegister(op *history.Operation) bool {
	return op.Kind.OnRegister() && (op.Kind != history.Get || op.Outcome == history.OK)
}

// A register is one key under judgement.
type register struct {
	// ops is in the order of ends. It loses each culprit as that is set aside.
	ops []*history.Operation
	// all keeps the culprits too.
	all      []*history.Operation
	writes   writesByValue
	culprits []culprit
}

func newRegister(ops []*history.Operation) *register {
	writes := indexWrites(ops)
	slices.SortStableFunc(ops, byEnd)
	return &register{all: ops, writes: writes}
}

// judge collects the operations that no order explains, setting each aside so that it cannot hide the next.
// It reports whether all the others have a legal order.
func (r *register) judge(b *budget) (decided bool) {
	// Each of these costs a few more searches of the key. Plainly stale reads do not count.
	const mostSearchedCulprits = 100
	r.setAsidePlainCulprits()
	defer r.markLostWrites()
	for range mostSearchedCulprits {
		verdict, legalUntil := decide(r.ops, b)
		if verdict != Illegal {
			return verdict == Legal
		}
		first, exact := r.firstImpossible(legalUntil, b)
		if !exact {
			// It is illegal all the same, and the search got no further than this.
			r.culprits = append(r.culprits, culprit{op: r.ops[first], anomaly: NoOrder})
			return false
		}
		r.setAside(first)
	}
	return false
}

// firstImpossible returns the place of the operation whose reply first made the history illegal. That is
// mostly soon after legalUntil, so it looks there first, in strides that double.
func (r *register) firstImpossible(legalUntil time.Duration, b *budget) (place int, exact bool) {
	exact = true
	illegal := func(last int) bool {
		verdict, _ := decide(asKnownAt(r.ops, last), b)
		exact = exact && verdict != Undecided
		return verdict != Legal
	}
	last := len(r.ops) - 1
	low := sort.Search(last, func(i int) bool { return r.ops[i].End >= legalUntil })
	high := low
	for stride := 1; high < last && !illegal(high); stride *= 2 {
		low, high = high+1, min(high+stride, last)
	}
	place = low + sort.Search(high-low, func(i int) bool { return illegal(low + i) })
	return place, exact
}

// asKnownAt cuts ops after the reply to ops[last]. The writes that were under way then have an unknown outcome.
func asKnownAt(ops []*history.Operation, last int) []*history.Operation {
	known := slices.Clone(ops[:last+1])
	for _, op := range ops[last+1:] {
		if op.Start <= ops[last].End && mayWrite(op) {
			open := *op
			open.Outcome = history.Unknown
			known = append(known, &open)
		}
	}
	return known
}

// A budget is the work that a search may still do: so many steps, or until a deadline.
type budget struct {
	steps    int64
	deadline time.Time
}

func newBudget(operations int, timeout time.Duration) *budget {
	if timeout > 0 {
		return &budget{steps: math.MaxInt64, deadline: time.Now().Add(timeout)}
	}
	// A step takes 10 to 20 ns, so a round that is too hard is given up after a few seconds.
	const base, perOperation = 200_000_000, 2000
	return &budget{steps: base + perOperation*int64(operations)}
}

// lend runs work on half of what is left, so that a hard key leaves something for the others. The last gets it all.
func (b *budget) lend(last bool, work func(*budget) bool) bool {
	if last {
		return work(b)
	}
	part := budget{steps: b.steps / 2}
	b.steps -= part.steps
	if !b.deadline.IsZero() {
		part.deadline = time.Now().Add(time.Until(b.deadline) / 2)
	}
	done := work(&part)
	b.steps += part.steps
	return done
}

func (b *budget) spend(steps int) {
	const clockInterval = 1 << 16 // steps between looks at the clock
	before := b.steps
	b.steps -= int64(steps)
	if before/clockInterval != b.steps/clockInterval && !b.deadline.IsZero() && time.Now().After(b.deadline) {
		b.steps = 0
	}
}

func (b *budget) exhausted() bool { return b.steps <= 0 }

func byStart(a, b *history.Operation) int { return cmp.Compare(a.Start, b.Start) }
func byEnd(a, b *history.Operation) int   { return cmp.Compare(a.End, b.End) }

// matching points into h, since copies of a long history would take as much memory again.
func matching(h history.History, keep func(*history.Operation) bool) (kept []*history.Operation) {
	for i := range h {
		if keep(&h[i]) {
			kept = append(kept, &h[i])
		}
	}
	return kept
}
