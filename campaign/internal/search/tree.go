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

const (
	// A family has this many branches, which share the cost of running their parent once more.
	familySize = 16
	// So many parents are kept for each size of cluster.
	maxParents = 150
	// A round is built on only within so many election timeouts and steps, which keeps its descendants cheap and short.
	maxParentTimeouts, maxParentSteps = 40, 40
	// A branch lasts about this many election timeouts.
	branchTimeouts = 8
	// An event is rare if one round in so many has it, or fewer. It sets apart what follows it for so many election timeouts.
	rareOneIn, aftermathTimeouts = 30, 3
	// A message or a marker that fewer than one round in so many has is worth more in proportion, up to so many times.
	seldomOneIn, maxRarity = 4, 3
	// Only a parent with a power cut can branch into another, since the others have not noted what is unsynced. It promises this much more.
	powerLossPremium = 1.5
	// How fast a lineage loses its standing.
	lineagePower = 0.6
)

// A tree keeps simulated rounds with the moments that they passed through. It deals faults out evenly over events,
// however seldom a round gets to them, and prefers the situations that have had none.
type tree struct {
	without  part
	election time.Duration
	// parents is by the size of the cluster.
	parents            map[int][]*parent
	classes            [len(classWeights)]ledger
	events, situations map[uint64]*ledger
	// pairs counts the faults at each event in each situation. Most pairs that rounds show never get one, and so no entry.
	pairs map[pair]float64
	// aftermaths is by the rare event that came just before, on any node, or 0 for none.
	aftermaths map[uint64]*ledger
	// lineages counts the families that descend from each fresh round. They share its setting and seed.
	lineages map[fault.Setting]*ledger
	rounds   float64
}

// A ledger counts the faults that were placed at something. That of an event also splits them by kind, and counts the rounds that showed it.
type ledger struct {
	tries, seen float64
	kinds       map[fault.Kind]float64
}

type pair struct{ event, situation *ledger }

type parent struct {
	fuzz.Proposal
	// work is what a family of it would take.
	work    float64
	forks   []fork
	lineage *ledger
	// promise is as it was when last worked out. It can only have fallen since.
	promise float64
}

// A fork is a moment at which a parent can go another way.
type fork struct {
	time                               time.Duration
	node, earlier                      int
	role                               fault.Role
	trigger                            *fault.Trigger
	worth                              float64
	class, event, situation, aftermath *ledger
}

// The classes of event. The faults that a class gets grow with the root of its weight, and of its number of events.
const (
	message = iota
	marker
	function
	logLine
)

var classWeights = [...]float64{message: 0.25, marker: 0.25, function: 0.49, logLine: 0.01}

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

func newTree(without part) tree {
	return tree{
		without: without, parents: map[int][]*parent{},
		events: map[uint64]*ledger{}, situations: map[uint64]*ledger{}, pairs: map[pair]float64{}, aftermaths: map[uint64]*ledger{},
		lineages: map[fault.Setting]*ledger{},
	}
}

func ledgerIn[K comparable](ledgers map[K]*ledger, key K) *ledger {
	if ledgers[key] == nil {
		ledgers[key] = &ledger{}
	}
	return ledgers[key]
}

func (t *tree) forkAt(m fuzz.Moment) fork {
	if t.without == situations {
		m.Situation = 0
	}
	class := classOf(m)
	if t.without == aim {
		class, m.Event, m.Situation, m.Crowd, m.Troubled = message, 0, 0, 0, 0 // all moments are alike
	}
	// A cluster that faults have brought to a halt has many situations, and one more fault there seldom changes anything.
	worth := classWeights[class] / math.Sqrt(float64(max(1, m.Crowd)*(1+m.Troubled)))
	event := ledgerIn(t.events, m.Event)
	if class == message || class == marker {
		// Fresh sequences aim at the common ones too, but only a branch meets a rare one.
		worth *= min(maxRarity, max(1, t.rounds/(seldomOneIn*(1+event.seen))))
	}
	return fork{
		time: m.Time, node: m.Node, earlier: m.Earlier, role: m.Role, trigger: m.Trigger, worth: worth,
		class: &t.classes[class], event: event,
		situation: ledgerIn(t.situations, m.Situation),
	}
}

// promise falls with each fault at the fork's event. A situation or an aftermath that has had few faults adds to it, but one that
// has had many takes nothing away: the code that a calm leader runs all the time needs its share too.
func (t *tree) promise(f *fork) float64 {
	event := f.worth / ((familySize + f.class.tries) * (1 + f.event.tries))
	return square(event) * freshness(f.situation.tries) * freshness(f.aftermath.tries) * freshness(t.pairs[pair{f.event, f.situation}])
}

// freshness is 3 before the first fault, and falls towards 1.
func freshness(tries float64) float64 { return 1 + 2/(1+tries) }

// rate works out what a family of the parent promises, for the work that it takes. Each event counts once.
func (t *tree) rate(p *parent) {
	best := map[*ledger]float64{}
	for i := range p.forks {
		f := &p.forks[i]
		best[f.event] = max(best[f.event], t.promise(f))
	}
	promises := slices.Sorted(maps.Values(best))
	p.promise = 0
	for _, promise := range promises[max(0, len(promises)-familySize):] {
		// The root keeps one rare moment from outweighing all else.
		p.promise += math.Sqrt(promise) / p.work
	}
	if p.Sequence.Has(fault.PowerLoss.Is) {
		p.promise *= powerLossPremium
	}
}

// forksAt counts a round's moments, which are in the order of time, and returns those that can be built on.
func (t *tree) forksAt(moments []fuzz.Moment) (forks []fork) {
	t.rounds++
	counted := map[*ledger]bool{}
	var rare fuzz.Moment
	for _, m := range moments {
		f := t.forkAt(m)
		if !counted[f.event] {
			counted[f.event], f.event.seen = true, f.event.seen+1
		}
		if f.event.seen <= 1+t.rounds/rareOneIn && t.without != orders {
			rare = m
		} else if m.Time > rare.Time+aftermathTimeouts*t.election {
			rare.Event = 0
		}
		if f.aftermath = ledgerIn(t.aftermaths, rare.Event); m.Time > 2*fuzz.Lead && m.Time < maxParentTimeouts*t.election {
			forks = append(forks, f)
		}
	}
	return forks
}

// add takes in a round that has moments.
func (t *tree) add(proposal fuzz.Proposal, outcome fuzz.Outcome) {
	proposal.Setting.Seed = outcome.Seed
	p := &parent{Proposal: proposal, work: 1, forks: t.forksAt(outcome.Moments)}
	if len(p.forks) == 0 || len(p.Sequence) > maxParentSteps || p.Sequence.Has(fault.Kind.IsByzantine) {
		return
	}
	if t.without != thrift {
		// A family runs the round once more, and each branch goes on at its pace for a while.
		lasted := outcome.Moments[len(outcome.Moments)-1].Time
		p.work = outcome.Work * (1 + float64(familySize*branchTimeouts*t.election)/float64(lasted))
	}
	p.lineage = ledgerIn(t.lineages, proposal.Setting)
	t.rate(p)
	parents := append(t.parents[p.Setting.Nodes], p)
	if len(parents) > maxParents {
		weakest := slices.MinFunc(parents, byStanding)
		parents = slices.DeleteFunc(parents, func(other *parent) bool { return other == weakest })
	}
	t.parents[p.Setting.Nodes] = parents
}

// standing is the promise, less for each family that the parent's lineage has had. Branches outnumber fresh rounds and reach
// rarer moments, so without this a few loads and sets of knobs would get nearly all the families.
func (p *parent) standing() float64 { return p.promise / math.Pow(1+p.lineage.tries, lineagePower) }

func byStanding(a, b *parent) int { return cmp.Compare(a.standing(), b.standing()) }

// choose returns the most promising parent of a size, if there is one. It rates no more of them again than it must.
func (t *tree) choose(nodes int) *parent {
	parents := t.parents[nodes]
	if len(parents) == 0 {
		return nil
	}
	for {
		best := slices.MaxFunc(parents, byStanding)
		before := best.promise
		if t.rate(best); best.promise >= before {
			return best
		}
	}
}

// deal picks the moments of a family, and counts a try at each.
func (t *tree) deal(random *rand.Rand, p *parent) []fork {
	if t.without != variety {
		p.lineage.tries++
	}
	dealt := make([]fork, familySize)
	for i := range dealt {
		dealt[i] = weighted(random, p.forks, func(f fork) float64 { return square(t.promise(&f)) })
		for _, counted := range []*ledger{dealt[i].class, dealt[i].event, dealt[i].situation, dealt[i].aftermath} {
			counted.tries++
		}
		t.pairs[pair{dealt[i].event, dealt[i].situation}]++
	}
	return dealt
}
