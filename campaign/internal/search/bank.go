package search

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"conan.example/conan/campaign/fuzz"
)

// A bank is the paper's seed bank.
type bank struct {
	settings fuzz.Settings
	seeds    []*seed
}

type seed struct {
	fuzz.Proposal
	fitness float64
	uses    int
}

// add makes room by dropping the least fit of the older seeds.
func (b *bank) add(proposal fuzz.Proposal, fitness float64) {
	if len(b.seeds) == b.settings.BankSize {
		b.remove(slices.MinFunc(b.seeds, byFitness))
	}
	b.seeds = append(b.seeds, &seed{Proposal: proposal, fitness: fitness})
}

// choose returns the fittest of a few random seeds, and retires it once it has been used enough.
// Candidates are drawn with replacement, so that even the least fit seed has a chance.
func (b *bank) choose(random *rand.Rand) fuzz.Proposal {
	candidates := make([]*seed, b.settings.Tournament)
	for i := range candidates {
		candidates[i] = b.seeds[random.IntN(len(b.seeds))]
	}
	winner := slices.MaxFunc(candidates, byFitness)
	if winner.uses++; winner.uses == b.settings.SeedUses {
		b.remove(winner)
	}
	return winner.Proposal
}

func (b *bank) remove(s *seed) {
	b.seeds = slices.DeleteFunc(b.seeds, func(other *seed) bool { return other == s })
}

func byFitness(a, b *seed) int { return cmp.Compare(a.fitness, b.fitness) }
