package check

import (
	"cmp"
	"slices"
	"time"

	"conan.example/conan/internal/history"
)

// A valueID numbers a value of one key.
type valueID int32

const (
	anyValue   valueID = -1 // what a put or a delete expects
	unnamed    valueID = 0  // any value that no operation still to come can tell from another
	emptyValue valueID = 1
)

// A transition is what a write does.
type transition struct{ from, to valueID }

type stepKind uint8

const (
	reading  stepKind = iota // needs the value from
	refusing                 // needs any other
	writing
	mayBeWriting // has an unknown outcome: it may take effect at any time after its start, or never
)

// A step is an operation as the search needs it.
type step struct {
	transition
	kind       stepKind
	start, end time.Duration
	run        *run
	// slot is its bit in a slotSet, while it is under way.
	slot int
}

// A run is a put or delete with all that must directly follow it: if its value is unique, the reads of that value,
// the CAS that swapped it, and so on from that CAS's value.
type run struct {
	head *step
	// complete is when the last of its steps begins.
	complete time.Duration
	// feedsOthers says that a step outside the run may need a value which it writes.
	feedsOthers bool
}

// valueFacts is what the whole history says about one value.
type valueFacts struct {
	writes int
	writer *step
	// swaps counts the CASes that surely swapped it, and swapper is one of them.
	swaps   int
	swapper *step
	// lastNeed is when the last step that must find it begins, and lastMention when the last that names it ends.
	lastNeed, lastMention time.Duration
	// mayFeed says that a CAS with an unknown outcome may turn it into a value that is needed.
	mayFeed bool
	run     *run
}

// A plan is the operations of one key, with what can be known before any search.
type plan struct {
	// byEnd leaves out the steps that have no end.
	byStart, byEnd []*step
	values         []valueFacts
}

func (p *plan) unique(v valueID) bool { return v > emptyValue && p.values[v].writes == 1 }
func (p *plan) needed(v valueID) bool {
	return p.values[v].lastNeed != beforeAll || p.values[v].mayFeed
}

func newPlan(ops []*history.Operation) *plan {
	p := &plan{}
	p.translate(ops)
	p.closeSeenWrites()
	p.noteNeeds()
	p.formRuns()
	return p
}

func (p *plan) translate(ops []*history.Operation) {
	blank := valueFacts{lastNeed: beforeAll, lastMention: beforeAll}
	p.values = []valueFacts{unnamed: blank, emptyValue: blank}
	ids := map[string]valueID{"": emptyValue}
	id := func(value string) valueID {
		if ids[value] == unnamed {
			ids[value], p.values = valueID(len(p.values)), append(p.values, blank)
		}
		return ids[value]
	}
	for _, op := range ops {
		if op.Outcome == history.Failed {
			continue
		}
		s := &step{transition: transition{from: anyValue}, start: op.Start, end: max(op.Start, op.End)}
		if op.Kind == history.CAS {
			s.from = id(op.Expect)
		}
		switch {
		case op.Kind == history.Get:
			s.kind, s.from = reading, id(op.Read)
		case refused(op):
			s.kind = refusing
		default:
			s.kind, s.to = writing, id(valueWritten(op))
			if op.Outcome == history.Unknown {
				s.kind = mayBeWriting
			}
			p.values[s.to].writes++
			p.values[s.to].writer = s
		}
		p.byStart = append(p.byStart, s)
	}
	slices.SortStableFunc(p.byStart, func(a, b *step) int { return cmp.Compare(a.start, b.start) })
}

func (p *plan) sortByEnd() {
	p.byEnd = slices.DeleteFunc(slices.Clone(p.byStart), func(s *step) bool { return s.kind == mayBeWriting })
	slices.SortStableFunc(p.byEnd, func(a, b *step) int { return cmp.Compare(a.end, b.end) })
}

// closeSeenWrites settles the unknown outcomes that the values give away: the only write of a value that somebody
// saw did take effect, before the first such reply. If it is a CAS, so did the write of what it expected.
func (p *plan) closeSeenWrites() {
	p.sortByEnd()
	for _, s := range p.byEnd {
		for v := s.from; s.kind != refusing && p.unique(v) && p.values[v].writer.kind == mayBeWriting; {
			writer := p.values[v].writer
			writer.kind, writer.end = writing, max(writer.start, s.end)
			v = writer.from
		}
	}
	p.sortByEnd()
}

func (p *plan) noteNeeds() {
	feeders := map[valueID][]valueID{}
	var needed []valueID
	for _, s := range p.byStart {
		if s.from == anyValue {
			continue
		}
		if s.kind == mayBeWriting {
			feeders[s.to] = append(feeders[s.to], s.from)
			continue
		}
		facts := &p.values[s.from]
		facts.lastMention = max(facts.lastMention, s.end)
		if s.kind != refusing {
			facts.lastNeed, needed = s.start, append(needed, s.from)
		}
		if s.kind == writing {
			facts.swaps, facts.swapper = facts.swaps+1, s
		}
	}
	for i := 0; i < len(needed); i++ {
		for _, from := range feeders[needed[i]] {
			p.values[from].mayFeed, p.values[from].lastMention = true, afterAll
			needed = append(needed, from)
		}
		delete(feeders, needed[i])
	}
}

func (p *plan) formRuns() {
	for _, head := range p.byStart {
		if head.kind != writing || head.from != anyValue {
			continue
		}
		r := &run{head: head, complete: head.start}
		for s := head; s != nil; s = p.values[s.to].swapper {
			s.run = r
			facts := &p.values[s.to]
			if !p.unique(s.to) {
				r.feedsOthers = r.feedsOthers || p.needed(s.to)
				break
			}
			facts.run, r.complete, r.feedsOthers = r, max(r.complete, facts.lastNeed), r.feedsOthers || facts.mayFeed
			if facts.swaps > 1 {
				r.complete = afterAll // no order has both
			}
		}
	}
	for _, s := range p.byStart {
		if s.kind == reading {
			s.run = p.values[s.from].run
		}
	}
}
