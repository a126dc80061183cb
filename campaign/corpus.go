package campaign

import (
	"cmp"
	"path/filepath"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/exit"
	"conan.example/conan/results"
)

const corpusOperator = "corpus"

// A corpus is the seeds of earlier campaigns that are still to be run.
type corpus []fuzz.Proposal

// readCorpus takes the first round of each finding, and then the rounds that were kept, the most novel first.
func readCorpus(dirs []string) (corpus, error) {
	var failed, kept []results.Round
	for _, dir := range dirs {
		_, _, records, err := results.Read(dir)
		if err != nil {
			return nil, exit.Inputf("--corpus takes the folder of an earlier campaign: %w", err)
		}
		for _, record := range records {
			if slices.ContainsFunc(record.Findings, func(f results.Finding) bool { return f.Evidence != "" }) {
				failed = append(failed, record.Round)
			} else if record.Round.Kept {
				kept = append(kept, record.Round)
			}
		}
	}
	slices.SortStableFunc(kept, func(a, b results.Round) int { return cmp.Compare(len(b.Features), len(a.Features)) })
	var seeds corpus
	for _, row := range append(failed, kept...) {
		proposal, err := proposalOf(row)
		if err != nil {
			return nil, exit.Inputf("--corpus: round %d of campaign %s: %w", row.Round, row.Campaign, err)
		}
		proposal.Operator = corpusOperator
		seeds = append(seeds, proposal)
	}
	return seeds, nil
}

// corpusDirs are absolute, so that a campaign can be resumed from another folder.
func (r *run) corpusDirs() (dirs []string) {
	for _, dir := range r.Corpus {
		if absolute, err := filepath.Abs(dir); err == nil {
			dir = absolute
		}
		dirs = append(dirs, dir)
	}
	return dirs
}

// take returns the next seed of which something fits this campaign, whose target may be another version.
func (c *corpus) take(space fault.Space, points []string) (fuzz.Proposal, bool) {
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
