package search

import (
	"math/rand/v2"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

const generated = "generate"

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// blind is part of each strategy that learns nothing.
type blind struct{}

func (blind) Report(fuzz.Proposal, fuzz.Outcome) (fuzz.Feedback, error) { return fuzz.Feedback{}, nil }

type randomStrategy struct {
	blind
	random *rand.Rand
}

// Random draws every sequence afresh.
func Random(seed uint64) fuzz.Strategy { return &randomStrategy{random: newRandom(seed)} }

func (r *randomStrategy) Next(space fault.Space) (fuzz.Proposal, error) {
	return fuzz.Proposal{Sequence: space.Generate(r.random), Operator: generated}, nil
}

// within returns the space that a proposal is, or was, run in.
func within(space fault.Space, p fuzz.Proposal) fault.Space {
	if p.Setting.Nodes == 0 {
		return space
	}
	return space.In(p.Setting)
}
