package search

import (
	"cmp"
	"math"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

// A live round cannot be run again to the same moment. So there the explorer keeps the sequences that showed
// something new, and builds on them by their steps.

// modify is the mutation that changes one argument of a step.
const modify fault.Mutation = "modify"

const (
	// The first rounds are all fresh, since two seeds are no basis to build on.
	warmUp   = 6
	maxSeeds = 200
)

// A keptSeed is a sequence that showed something new, cut down to the steps that took effect.
type keptSeed struct {
	fuzz.Proposal
	openings []fuzz.Opening
	novelty  int
	uses     int
}

// derive builds on a seed in six rounds of ten. It may return no sequence, or one that is not valid.
func (e *explorer) derive(space fault.Space) fuzz.Proposal {
	if e.proposed <= warmUp || len(e.seeds) == 0 || space.Setting.Stretch > 1 {
		return fuzz.Proposal{}
	}
	switch choice := e.random.IntN(10); {
	case choice < 4:
		return e.deepen(space)
	case choice < 5:
		return e.splice()
	case choice < 6:
		return e.tweak(space)
	}
	return fuzz.Proposal{}
}

// energy falls with use, and is low for a long round, which costs the time of several.
func (f *keptSeed) energy() float64 {
	return math.Sqrt(float64(f.novelty)) / float64((1+f.uses)*(1+f.uses)*max(1, f.Setting.Stretch))
}

func (e *explorer) choose() *keptSeed {
	seed := weighted(e.random, e.seeds, (*keptSeed).energy)
	seed.uses++
	return seed
}

// A route is a seed that reached a moment.
type route struct {
	seed    *keptSeed
	opening fuzz.Opening
}

// deepen chooses the moment first and a seed that reached it second, so that a moment which few seeds
// reach gets as many faults as any other.
func (e *explorer) deepen(space fault.Space) fuzz.Proposal {
	kinds := e.swarm(space.Usable())
	if len(kinds) == 0 {
		return fuzz.Proposal{}
	}
	kind, alone := kinds[e.random.IntN(len(kinds))], space.Nodes == 1
	var moments []*moment
	routes := map[*moment][]route{}
	for _, seed := range e.seeds {
		for _, opening := range seed.openings {
			if m := e.attempts.known[address{triggerAt(opening), alone}]; m != nil && m.takes(kind) && (seed.Setting.Nodes == 1) == alone {
				if routes[m] = append(routes[m], route{seed, opening}); len(routes[m]) == 1 {
					moments = append(moments, m)
				}
			}
		}
	}
	if len(moments) == 0 {
		return fuzz.Proposal{}
	}
	// What every round reaches needs no seed to get there.
	at := weighted(e.random, moments, func(m *moment) float64 { return e.attempts.promise(m, kind) * square(1.1-m.share) })
	way := weighted(e.random, routes[at], func(r route) float64 { return r.seed.energy() })
	seed, opening := way.seed, way.opening
	seed.uses++
	space = within(space, seed.Proposal).Usable()
	end := 1 + []int{opening.First, opening.Last}[e.random.IntN(2)]
	for end > 0 && end < len(seed.Sequence) && seed.Sequence[end].Kind.IsFault() {
		end++
	}
	episode := e.strike(space, at, kind, kinds)
	trigger := &episode[0].Trigger
	trigger.Nth, trigger.Within = min(trigger.Nth, 1+e.random.IntN(opening.Matches)), 0
	episode[0].Node, trigger.Peer, trigger.Group = "", "", ""
	sequence := slices.Concat(seed.Sequence[:end], episode)
	for range e.random.IntN(3) {
		if longer := slices.Concat(sequence, e.episode(space, kinds, false)); space.Contains(longer) {
			sequence = longer
		}
	}
	return fuzz.Proposal{Sequence: sequence, Operator: deepened, Setting: seed.Setting}
}

func triggerAt(o fuzz.Opening) fault.Trigger {
	return fault.Trigger{Site: o.Site, Message: o.Message, Point: o.Point}
}

func (e *explorer) splice() fuzz.Proposal {
	first, second := e.choose(), e.choose()
	head, tail := first.Sequence.Episodes(), second.Sequence.Episodes()
	joined := slices.Concat(head[:1+e.random.IntN(len(head))], tail[e.random.IntN(len(tail)):])
	return fuzz.Proposal{Sequence: slices.Concat(joined...), Operator: spliced, Setting: first.Setting}
}

func (e *explorer) tweak(space fault.Space) fuzz.Proposal {
	seed := e.choose()
	proposal := fuzz.Proposal{Sequence: seed.Sequence, Operator: tweaked, Setting: seed.Setting}
	for range 1 + e.random.IntN(3) {
		if mutant, ok := within(space, seed.Proposal).Mutate(e.random, proposal.Sequence, modify); ok {
			proposal.Sequence = mutant
		}
	}
	if proposal.Setting.Nodes != 0 && e.random.IntN(2) == 0 {
		proposal.Setting.Load, proposal.Setting.Knobs = space.Setting.Load, space.Setting.Knobs
	}
	return proposal
}

// keep makes a seed of the steps that took effect. Places has the new index of each.
func (e *explorer) keep(proposal fuzz.Proposal, places map[int]int, outcome fuzz.Outcome) {
	seed := &keptSeed{Proposal: proposal, novelty: outcome.Novelty}
	for _, opening := range outcome.Openings {
		opening.First, opening.Last = places[opening.First], places[opening.Last]
		seed.openings = append(seed.openings, opening)
	}
	if len(e.seeds) == maxSeeds {
		weakest := slices.MinFunc(e.seeds, func(a, b *keptSeed) int { return cmp.Compare(a.energy(), b.energy()) })
		e.seeds = slices.DeleteFunc(e.seeds, func(f *keptSeed) bool { return f == weakest })
	}
	e.seeds = append(e.seeds, seed)
}
