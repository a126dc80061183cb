package search

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

var (
	// A family has this many branches, which share the cost of running their parent once more.
	familySize = int(tune("family", 16))
	// A round that has gone on for this many election timeouts is too costly to build on.
	maxParentTimeouts = time.Duration(tune("age", 40))
	costPower         = tune("cost", 1)
	situationPower    = tune("sit", 0.5)
	rarePower         = tune("rare", 0.2)
	crowdPower        = tune("crowd", 0.5)
	blindTree         = tune("blind", 0) == 1
)

const (
	maxParents     = 150
	maxParentSteps = 40
)

// A tree keeps simulated rounds with the moments that they passed through. It deals faults out evenly over events,
// over situations, and over each event's situations, however seldom a round gets to them.
type tree struct {
	// parents is by the size of the cluster.
	parents            map[int][]*parent
	events, situations map[uint64]*ledger
	classes            [len(classShares)]ledger
	pairs              map[[2]uint64]*ledger
}

// A ledger counts the rounds that have shown something, and the faults that were placed there.
type ledger struct {
	seen, tries float64
	// kinds splits the tries at an event.
	kinds map[fault.Kind]float64
}

type parent struct {
	fuzz.Proposal
	work  float64
	forks []fork
	// promise is as it was when last worked out. It can only have fallen since.
	promise float64
}

// A fork is a moment at which a parent can go another way.
type fork struct {
	time                          time.Duration
	node                          int
	trigger                       *fault.Trigger
	worth                         float64
	class, event, situation, pair *ledger
}

func newTree() tree {
	return tree{parents: map[int][]*parent{}, events: map[uint64]*ledger{}, situations: map[uint64]*ledger{}, pairs: map[[2]uint64]*ledger{}}
}

func ledgerIn[K comparable](ledgers map[K]*ledger, key K) *ledger {
	if ledgers[key] == nil {
		ledgers[key] = &ledger{}
	}
	return ledgers[key]
}

// The classes of event. Each is to get about its share of the tries, however many events it has.
const (
	message = iota
	marker
	function
	logLine
)

var classShares = [...]float64{message: tune("msg", 0.35), marker: 0.25, function: 0.35, logLine: 0.05}

func classOf(m fuzz.Moment) int {
	switch {
	case m.Trigger == nil:
		return logLine
	case m.Trigger.Point == "":
		return message
	case m.Crowd == 0:
		return marker
	}
	return function
}

func worthOf(m fuzz.Moment) float64 {
	return classShares[classOf(m)] / math.Pow(float64(max(1, m.Crowd)), crowdPower)
}

func (f *fork) promise() float64 {
	if blindTree {
		return 1
	}
	worth := f.worth * math.Pow(f.event.seen, -rarePower) / (float64(familySize) + f.class.tries)
	return 1 / (square((1+f.event.tries)/worth) * math.Pow(1+f.situation.tries, situationPower) * (1 + f.pair.tries))
}

func (f *fork) charge(tries float64) {
	f.class.tries += tries
	f.event.tries, f.situation.tries, f.pair.tries = f.event.tries+tries, f.situation.tries+tries, f.pair.tries+tries
}

// rate works out what a family of the parent promises, for the work that it takes. Each event counts once.
func (p *parent) rate() {
	best := map[*ledger]float64{}
	for i := range p.forks {
		f := &p.forks[i]
		best[f.event] = max(best[f.event], f.promise())
	}
	promises := slices.Sorted(maps.Values(best))
	p.promise = 0
	for _, promise := range promises[max(0, len(promises)-familySize):] {
		// The root keeps one rare moment from outweighing all else.
		p.promise += math.Sqrt(promise)
	}
	p.promise /= math.Pow(p.work, costPower/2)
}

// add takes in a round, and reports whether it has become a parent.
func (t *tree) add(proposal fuzz.Proposal, outcome fuzz.Outcome, election time.Duration) bool {
	proposal.Setting.Seed = outcome.Seed
	p, counted := &parent{Proposal: proposal, work: outcome.Work}, map[*ledger]bool{}
	for _, m := range outcome.Moments {
		f := fork{m.Time, m.Node, m.Trigger, worthOf(m), &t.classes[classOf(m)], ledgerIn(t.events, m.Event), ledgerIn(t.situations, m.Situation), ledgerIn(t.pairs, [2]uint64{m.Event, m.Situation})}
		if f.event.kinds == nil {
			f.event.kinds = map[fault.Kind]float64{}
		}
		if !counted[f.event] {
			counted[f.event], f.event.seen = true, f.event.seen+1
		}
		if m.Time > 2*lead && m.Time < maxParentTimeouts*election {
			p.forks = append(p.forks, f)
		}
	}
	// The descendants of a byzantine fault could show no real bug.
	if len(p.forks) == 0 || len(p.Sequence) > maxParentSteps || p.Sequence.Has(fault.Kind.IsByzantine) {
		return false
	}
	p.rate()
	parents := append(t.parents[p.Setting.Nodes], p)
	if len(parents) > maxParents {
		weakest := slices.MinFunc(parents, byPromise)
		parents = slices.DeleteFunc(parents, func(other *parent) bool { return other == weakest })
	}
	t.parents[p.Setting.Nodes] = parents
	return parents[len(parents)-1] == p
}

func byPromise(a, b *parent) int { return cmp.Compare(a.promise, b.promise) }

// choose returns the most promising parent of a size, if there is one. It rates no more of them again than it must.
func (t *tree) choose(random *rand.Rand, nodes int) *parent {
	parents := t.parents[nodes]
	if len(parents) == 0 {
		return nil
	}
	if blindTree {
		return parents[random.IntN(len(parents))]
	}
	for {
		best := slices.MaxFunc(parents, byPromise)
		before := best.promise
		if best.rate(); best.promise >= before {
			return best
		}
	}
}

// deal picks the moments of a family, and counts a try at each.
func (p *parent) deal(random *rand.Rand) []fork {
	dealt := make([]fork, familySize)
	for i := range dealt {
		dealt[i] = weighted(random, p.forks, func(f fork) float64 { return square(f.promise()) })
		dealt[i].charge(1)
	}
	return dealt
}
