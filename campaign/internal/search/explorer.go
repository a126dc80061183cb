package search

import (
	"math/rand/v2"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

// The explorer's operators, beside generated and fuzz.Branch.
const (
	deepened = "deepen" // a seed, up to where it reached something rare, and then a fault there
	spliced  = "splice" // the start of one seed, and the end of another
	tweaked  = "tweak"  // a seed with other arguments, load or knobs
)

const (
	// A trigger that never matched counts as this much of a try.
	missCost = 0.2
	// Only a fresh round brings another load, other knobs and another schedule, so there are this many for each family.
	freshPerFamily = 3
)

// An explorer aims its faults at the moments that have had the fewest.
type explorer struct {
	random *rand.Rand
	// without is the part that it does not use, if any.
	without  part
	proposed int
	attempts attempts
	seeds    []*keptSeed
	tree     tree
	// planned has the branches that are still to be proposed.
	planned  []fuzz.Proposal
	families int
	// fresh counts, for each size of cluster, the fresh rounds since its last family.
	fresh map[int]int
	// found has the signatures seen so far, and bootRepeats counts those seen again after a fault in the boot.
	found       map[string]bool
	bootRepeats int
}

// Explorer returns Conan's default search.
func Explorer(seed uint64) fuzz.Strategy { return explorerWithout("", seed) }

func explorerWithout(without part, seed uint64) *explorer {
	return &explorer{
		random: newRandom(seed), without: without, attempts: newAttempts(), tree: newTree(without), fresh: map[int]int{}, found: map[string]bool{},
	}
}

func (e *explorer) branches(space fault.Space) bool { return space.Simulated && e.without != branching }

func (e *explorer) Next(space fault.Space) (fuzz.Proposal, error) {
	if e.proposed++; len(e.planned) == 0 {
		e.attempts.learn(space)
		space, e.tree.election = space.In(e.setting(space)), space.Election
		if e.branches(space) && e.fresh[space.Nodes] >= freshPerFamily {
			e.planned, e.fresh[space.Nodes] = e.family(space), 0
		}
	}
	var proposal fuzz.Proposal
	if len(e.planned) > 0 {
		proposal, e.planned = e.planned[0], e.planned[1:]
		return proposal, nil
	}
	if e.fresh[space.Nodes]++; !e.branches(space) {
		proposal = e.derive(space)
	}
	if !within(space, proposal).Contains(proposal.Sequence) {
		proposal = fuzz.Proposal{Sequence: e.compose(space.Usable()), Operator: generated, Setting: space.Setting}
	}
	return proposal, nil
}

func (e *explorer) Report(proposal fuzz.Proposal, outcome fuzz.Outcome) (fuzz.Feedback, error) {
	sequence, places := tookEffect(proposal.Sequence, outcome.Fired)
	repeats := slices.ContainsFunc(outcome.Signatures, func(signature string) bool { return e.found[signature] })
	for _, signature := range outcome.Signatures {
		e.found[signature] = true
	}
	if repeats && sequence.BeginsInBoot() && sequence.LastAt() == 0 {
		e.bootRepeats++
	}
	alone := proposal.Setting.Nodes == 1
	e.attempts.charge(lastStage(proposal.Sequence), alone, missCost)
	e.attempts.charge(lastStage(sequence), alone, 1-missCost)
	e.attempts.settle(lastStage(sequence), alone, repeats)

	// A failure's descendants would show it again, and those of a byzantine fault could show no real bug.
	if outcome.Inconclusive || len(outcome.Signatures) > 0 || sequence.Has(fault.Kind.IsByzantine) {
		return fuzz.Feedback{}, nil
	}
	kept := outcome.Novelty > 0 && len(sequence) > 0
	if len(outcome.Moments) > 0 && e.without != branching {
		e.tree.add(proposal, outcome)
	} else if kept {
		e.keep(fuzz.Proposal{Sequence: sequence, Setting: proposal.Setting}, places, outcome)
	}
	return fuzz.Feedback{Kept: kept}, nil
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
