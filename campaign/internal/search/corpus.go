package search

import (
	"cmp"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// CorpusOperator marks the rounds that came from a corpus.
const CorpusOperator = "corpus"

// A Corpus is the seeds of earlier campaigns that are still to be run.
type Corpus []fuzz.Proposal

// ReadCorpus takes the first round of each finding, and then the rounds that were kept, the most novel first.
func ReadCorpus(dirs []string) (Corpus, error) {
	var failed, kept []results.Round
	for _, dir := range dirs {
		_, _, all, err := results.Read(dir)
		if err != nil {
			return nil, exit.Inputf("--corpus takes the folder of an earlier campaign: %w", err)
		}
		for _, saved := range all {
			if slices.ContainsFunc(saved.Findings, func(f results.Finding) bool { return f.Evidence != "" }) {
				failed = append(failed, saved.Round)
			} else if saved.Round.Kept {
				kept = append(kept, saved.Round)
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b results.Round) int { return cmp.Compare(len(b.Features), len(a.Features)) })
	var seeds Corpus
	for _, row := range append(failed, kept...) {
		proposal, err := rows.Proposal(row)
		if err != nil {
			return nil, exit.Inputf("--corpus: round %d of campaign %s: %w", row.Round, row.Campaign, err)
		}
		proposal.Operator = CorpusOperator
		seeds = append(seeds, proposal)
	}
	return seeds, nil
}

// Take returns the next seed of which something fits this campaign, whose target may be another version.
func (c *Corpus) Take(space fault.Space, points []string) (fuzz.Proposal, bool) {
	for len(*c) > 0 {
		seed := (*c)[0]
		if *c = (*c)[1:]; space.Allows(seed.Setting) != nil {
			seed.Setting = space.Setting
		}
		if seed.Sequence = space.In(seed.Setting).Salvage(seed.Sequence, points); len(seed.Sequence) > 0 {
			return seed, true
		}
	}
	return fuzz.Proposal{}, false
}
