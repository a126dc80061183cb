package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

// modify is the mutation that changes one argument of a step.
const modify fault.Mutation = "modify"

// The explorer's operators, beside generated.
const (
	deepened = "deepen" // a seed, up to where it reached something rare, and then a fault there
	branched = "branch" // a simulated round, up to one of its moments, and then a fault at that very one
	spliced  = "splice" // the start of one seed, and the end of another
	tweaked  = "tweak"  // a seed with other arguments, load or knobs
)

const (
	// The first rounds are all fresh, since two seeds are no basis to build on.
	warmUp   = 6
	maxSeeds = 200
	missCost = 0.2
)

var freshPerFamily = int(tune("fresh", 3))

// An explorer keeps the sequences that showed something new, and aims its faults at the moments that
// have had the fewest.
type explorer struct {
	random   *rand.Rand
	proposed int
	seeds    []*keptSeed
	attempts attempts
	tree     tree
	// planned has the branches that are still to be proposed. fresh counts the rounds from the start since the last family.
	planned     []fuzz.Proposal
	families    int
	fresh       map[int]int
	bootRepeats int
	election    time.Duration
	// found has the signatures seen so far.
	found map[string]bool
}

// A keptSeed is a sequence that showed something new, cut down to the steps that took effect.
type keptSeed struct {
	fuzz.Proposal
	openings []fuzz.Opening
	novelty  int
	uses     int
}

// Explorer returns Conan's default search.
func Explorer(seed uint64) fuzz.Strategy {
	return &explorer{random: newRandom(seed), attempts: newAttempts(), tree: newTree(), fresh: map[int]int{}, found: map[string]bool{}}
}

func (e *explorer) Next(space fault.Space) (fuzz.Proposal, error) {
	if e.proposed++; len(e.planned) == 0 {
		e.attempts.learn(space)
		space, e.election = space.In(e.setting(space)), space.Election
		if nodes := space.Nodes; e.fresh[nodes] >= freshPerFamily {
			e.planned, e.fresh[nodes] = e.family(space), 0
		}
	}
	if len(e.planned) > 0 {
		proposal := e.planned[0]
		e.planned = e.planned[1:]
		return proposal, nil
	}
	e.fresh[space.Nodes]++
	var proposal fuzz.Proposal
	if len(e.tree.parents) == 0 || tune("derive", 0) == 1 {
		proposal = e.derive(space)
	}
	if !within(space, proposal).Contains(proposal.Sequence) {
		proposal = fuzz.Proposal{Sequence: e.compose(space.Usable()), Operator: generated, Setting: space.Setting}
	}
	return proposal, nil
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

func (e *explorer) Report(proposal fuzz.Proposal, outcome fuzz.Outcome) (fuzz.Feedback, error) {
	sequence, places := tookEffect(proposal.Sequence, outcome.Fired)
	tried, effective := lastStage(proposal.Sequence), lastStage(sequence)
	repeats := slices.ContainsFunc(outcome.Signatures, func(signature string) bool { return e.found[signature] })
	for _, signature := range outcome.Signatures {
		e.found[signature] = true
	}
	if repeats && sequence.BeginsInBoot() {
		e.bootRepeats++
	}
	// A trigger that never matched was hardly a try.
	e.attempts.charge(tried, proposal.Setting.Nodes == 1, missCost)
	e.attempts.charge(effective, proposal.Setting.Nodes == 1, 1-missCost)
	e.attempts.settle(effective, proposal.Setting.Nodes == 1, repeats)
	if len(outcome.Moments) > 0 {
		if kept := e.tree.add(proposal, outcome, e.election); proposal.Family != 0 || tune("derive", 0) == 0 {
			return fuzz.Feedback{Kept: kept && outcome.Novelty > 0, Threshold: outcome.Work}, nil
		}
	}
	// A failure's descendants would show it again, and those of a byzantine fault could show no real bug.
	if outcome.Novelty == 0 || len(sequence) == 0 || sequence.LastAt() > 0 || outcome.Inconclusive || len(outcome.Signatures) > 0 || sequence.Has(fault.Kind.IsByzantine) {
		return fuzz.Feedback{}, nil
	}
	seed := &keptSeed{Proposal: fuzz.Proposal{Sequence: sequence, Setting: proposal.Setting}, novelty: outcome.Novelty}
	for _, opening := range outcome.Openings {
		opening.First, opening.Last = places[opening.First], places[opening.Last]
		seed.openings = append(seed.openings, opening)
	}
	if len(e.seeds) == maxSeeds {
		weakest := slices.MinFunc(e.seeds, func(a, b *keptSeed) int { return cmp.Compare(a.energy(), b.energy()) })
		e.seeds = slices.DeleteFunc(e.seeds, func(f *keptSeed) bool { return f == weakest })
	}
	e.seeds = append(e.seeds, seed)
	return fuzz.Feedback{Kept: true}, nil
}

// lastStage is the part of a branch that its parent has not run.
func lastStage(sequence fault.Sequence) fault.Sequence {
	stages := sequence.Stages()
	return stages[len(stages)-1]
}

// tookEffect returns the faults that fired, with their triggers and waits, and the new index of each.
func tookEffect(sequence fault.Sequence, fired []int) (kept fault.Sequence, places map[int]int) {
	places = map[int]int{-1: -1}
	var cue fault.Sequence
	for i, step := range sequence {
		switch {
		case step.Kind == fault.At:
			kept, cue = append(kept, step), nil
		case !step.Kind.IsFault():
			cue = fault.Sequence{step}
		case slices.Contains(fired, i):
			kept, cue = append(append(kept, cue...), step), nil
			places[i] = len(kept) - 1
		}
	}
	return kept, places
}

// weighted picks from a list that is not empty.
func weighted[T any](random *rand.Rand, from []T, weight func(T) float64) T {
	chosen, total := from[0], 0.0
	for _, item := range from {
		w := weight(item)
		if total += w; random.Float64()*total < w {
			chosen = item
		}
	}
	return chosen
}
