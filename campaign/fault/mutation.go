package fault

import (
	"math/rand/v2"
	"reflect"
	"slices"
)

// A Mutation is one of the paper's four mutation operators.
type Mutation string

// The mutations.
const (
	insertStep  Mutation = "insert"  // adds a trigger or a fault
	deleteStep  Mutation = "delete"  // removes one
	modifyStep  Mutation = "modify"  // changes an argument of one
	reverseStep Mutation = "reverse" // exchanges two triggers, or two faults
)

// Mutations returns the four operators.
func Mutations() []Mutation { return []Mutation{insertStep, deleteStep, modifyStep, reverseStep} }

// Mutate returns a valid sequence that differs from seed by one mutation, and leaves seed as it is.
// It reports false if it finds none, as when the only fault would be deleted.
func (s Space) Mutate(random *rand.Rand, seed Sequence, mutation Mutation) (Sequence, bool) {
	if s = s.Usable(); len(seed) == 0 || len(s.Kinds) == 0 {
		return nil, false
	}
	for range maxAttempts {
		mutant := slices.Clone(seed)
		i, j := random.IntN(len(seed)), random.IntN(len(seed))
		switch mutation {
		case insertStep:
			mutant = s.insert(random, mutant)
		case deleteStep:
			mutant = slices.Delete(mutant, i, i+1)
		case modifyStep:
			s.modify(random, &mutant[i], seed[:i].Faults() == 0)
		case reverseStep:
			if seed[i].Kind.IsFault() == seed[j].Kind.IsFault() {
				mutant[i], mutant[j] = mutant[j], mutant[i]
			}
		}
		if s.Contains(mutant) && !reflect.DeepEqual(mutant, seed) {
			return mutant, true
		}
	}
	return nil, false
}

func (s Space) insert(random *rand.Rand, sequence Sequence) Sequence {
	if s.hasCues() && random.IntN(3) == 0 {
		// Never last, where it would trigger nothing.
		at := random.IntN(len(sequence))
		return slices.Insert(sequence, at, s.drawCue(random, sequence[:at].Faults() == 0))
	}
	return slices.Insert(sequence, random.IntN(len(sequence)+1), s.DrawStep(random, pick(random, s.Kinds)))
}

func (s Space) modify(random *rand.Rand, step *Step, first bool) {
	names := s.argumentsToDraw(step.Kind)
	switch {
	case step.Kind == OnTrigger && s.hasCues() && random.IntN(3) == 0:
		*step = s.drawCue(random, first)
	case step.Kind == OnTrigger:
		s.redraw(random, step, pick(random, []string{"nth", "count"}))
	case len(names) > 0:
		s.redraw(random, step, pick(random, names))
	}
}
