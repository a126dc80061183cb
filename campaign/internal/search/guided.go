package search

import (
	"math/rand/v2"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

const (
	recentScores = 50
	// With four uses, a seed then leaves one kept mutant on average. With more, the descendants of
	// a single loud sequence soon fill the bank.
	keptOneIn = 4
)

// guided is the paper's Algorithm 1.
type guided struct {
	random    *rand.Rand
	bank      bank
	operators operators
	// fresh is how many initial seeds are still to be proposed.
	fresh  int
	scores []float64
}

// Guided returns the paper's state-guided fuzzer.
func Guided(seed uint64, settings fuzz.Settings) fuzz.Strategy { return newGuided(seed, settings) }

func newGuided(seed uint64, settings fuzz.Settings) *guided {
	return &guided{random: newRandom(seed), bank: bank{settings: settings.WithDefaults()}, operators: newOperators()}
}

func (g *guided) Next(space fault.Space) (fuzz.Proposal, error) {
	// The bank is initialised whenever it is empty. Its seeds are run as they are, to give them a fitness.
	if g.fresh == 0 && len(g.bank.seeds) == 0 {
		g.fresh = g.bank.settings.InitialSeeds
	}
	if g.fresh > 0 {
		g.fresh--
		return fuzz.Proposal{Sequence: space.Generate(g.random), Operator: generated}, nil
	}
	seed := g.bank.choose(g.random)
	for _, mutation := range g.operators.rank(g.random) {
		if mutant, ok := within(space, seed).Mutate(g.random, seed.Sequence, mutation); ok {
			return fuzz.Proposal{Sequence: mutant, Operator: string(mutation), Setting: seed.Setting}, nil
		}
	}
	return fuzz.Proposal{Sequence: space.Generate(g.random), Operator: generated}, nil
}

func (g *guided) Report(proposal fuzz.Proposal, outcome fuzz.Outcome) (fuzz.Feedback, error) {
	feedback := fuzz.Feedback{Threshold: g.threshold()}
	if outcome.Inconclusive {
		return feedback, nil
	}
	success := outcome.Fitness > feedback.Threshold
	g.operators.update(fault.Mutation(proposal.Operator), success)
	if feedback.Kept = success || proposal.Operator == generated; feedback.Kept {
		g.bank.add(proposal, outcome.Fitness)
	}
	g.scores = append(g.scores[max(0, len(g.scores)-recentScores+1):], outcome.Fitness)
	return feedback, nil
}

func (g *guided) threshold() float64 {
	if fixed := g.bank.settings.Threshold; fixed != 0 || len(g.scores) == 0 {
		return fixed
	}
	return slices.Sorted(slices.Values(g.scores))[len(g.scores)*(keptOneIn-1)/keptOneIn]
}

// noFeedback never updates the operators, so Thompson sampling stays a uniform choice, and gives
// every seed the same fitness, so the tournament does.
type noFeedback struct{ *guided }

// NoFeedback mutates random seeds with random operators. It keeps as many mutants as Guided does.
func NoFeedback(seed uint64, settings fuzz.Settings) fuzz.Strategy {
	return noFeedback{newGuided(seed, settings)}
}

func (n noFeedback) Report(proposal fuzz.Proposal, _ fuzz.Outcome) (fuzz.Feedback, error) {
	kept := proposal.Operator == generated || n.random.IntN(keptOneIn) == 0
	if kept {
		n.bank.add(proposal, 0)
	}
	return fuzz.Feedback{Kept: kept}, nil
}
