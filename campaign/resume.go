package campaign

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// inherit takes from the earlier run whatever the user has not said again.
func (r *runner) inherit(earlier results.Campaign) (err error) {
	var stored settings
	if err := json.Unmarshal([]byte(earlier.Settings), &stored); err != nil {
		return exit.Inputf("%s: reading the campaign's settings: %w", r.Out, err)
	}
	if r.Baseline == "" && !r.ownStrategy() && slices.Contains(Baselines(), earlier.Strategy) {
		r.Baseline = earlier.Strategy
	}
	// Format version 1 knew only the live engine.
	stored.Kind = cmp.Or(stored.Kind, engine.Live)
	r.recorded, r.Race = stored, r.Race || stored.Race
	if r.Rounds == 0 && r.Time == 0 {
		r.Rounds, r.Time = stored.Rounds, stored.Time
	}
	if r.Profile = cmp.Or(r.Profile, earlier.Profile); len(stored.Sizes) < 2 {
		r.Nodes = cmp.Or(r.Nodes, int(earlier.Nodes))
	}
	if r.Oracles == nil {
		r.Oracles = stored.Oracles
	}
	if len(r.Corpus) == 0 {
		// Another campaign's folder may be gone, which must not strand this one.
		var unread error
		if r.corpus, unread = search.ReadCorpus(stored.Corpus); unread != nil {
			r.display.Logf("Going on without the earlier corpus: %v", unread)
		}
	}
	r.Seed, r.Search = cmp.Or(r.Seed, &earlier.Seed), cmp.Or(r.Search, stored.Search)
	if r.Faults == nil {
		r.Faults, err = ParseFaults(earlier.Faults)
	}
	return err
}

func (r *runner) checkSameCampaign(earlier results.Campaign) error {
	now := r.describe()
	for _, field := range []struct {
		name      string
		was, isTo any
	}{
		{"target", earlier.Target, now.Target}, {"--replace", earlier.Replace, now.Replace},
		{"strategy", earlier.Strategy, now.Strategy}, {"profile", earlier.Profile, now.Profile},
		{"engine", r.recorded.Kind, r.lab.Kind}, {"faults", earlier.Faults, now.Faults}, {"nodes", earlier.Nodes, now.Nodes}, {"seed", earlier.Seed, now.Seed},
		{"network", r.recorded.Network, r.lab.Network}, {"search settings", r.recorded.Search, r.Search},
		{"cluster sizes", fmt.Sprint(r.recorded.Sizes), fmt.Sprint(r.sizes)},
		{"opt-in oracles", fmt.Sprint(r.recorded.Oracles), fmt.Sprint(r.Oracles)},
		{"library", earlier.Library, now.Library}, {"timing", r.recorded.Timing, r.lab.Timing},
	} {
		if field.was != field.isTo {
			return exit.Inputf("cannot resume %s: its %s was %q, and is now %q", r.Out, field.name, fmt.Sprint(field.was), fmt.Sprint(field.isTo))
		}
	}
	if r.recorded.Inputs == nil {
		// Format version 1 has only a key that also covers that release's hooks. The points still have to match.
		return nil
	}
	if r.recorded.Build != r.buildKey() {
		return exit.Inputf("cannot resume %s: its build (source, points, hooks or toolchain) has changed", r.Out)
	}
	for _, name := range slices.Sorted(maps.Keys(r.recorded.Inputs)) {
		if r.recorded.Inputs[name] != r.inputs[name] {
			return exit.Inputf("cannot resume %s: %s has changed since its rounds were run; start a new campaign, with --corpus %s to keep its seeds", r.Out, name, r.Out)
		}
	}
	return nil
}

// resume plays the earlier rounds back to the tally and the strategy.
func (r *runner) resume() error {
	writer, earlier, points, all, err := results.Resume(r.Out)
	if err != nil {
		return err
	}
	if !slices.EqualFunc(points, r.lab.Build.Points, func(a results.Point, b artifact.Point) bool { return a.ID == b.ID }) {
		return errors.Join(exit.Inputf("cannot resume %s: its build had other points; give the same source and --points", r.Out),
			writer.Close(earlier.Seconds, earlier.BuildSeconds, earlier.Finished))
	}
	r.writer, r.tally.ResumedRounds = writer, len(all)
	r.tally.BuildSeconds += earlier.BuildSeconds
	for i, point := range points {
		r.weights[i] = point.Weight
	}
	elapsed, cpu := earlier.Seconds, 0.0
	for _, saved := range all {
		r.tally.Add(saved)
		r.novelty.Add(saved.Round.Features)
		elapsed, cpu = max(elapsed, saved.Round.Elapsed), max(cpu, saved.Round.CPU)
	}
	if r.tally.InconclusiveStreak = 0; r.lab.Exact() {
		r.display.Logf("From here on the rounds differ from those of a campaign with this seed that was never stopped")
	}
	// The clocks go on from the earlier run's last round, so that resuming costs the strategy nothing.
	defer func() {
		r.began = time.Now().Add(-time.Duration(elapsed * float64(time.Second)))
		r.cpuBegan = child.ProcessorTime() - time.Duration(cpu*float64(time.Second))
	}()
	for _, saved := range all {
		if saved.Round.Operator == search.CorpusOperator && len(r.corpus) > 0 {
			r.corpus = r.corpus[1:]
		}
		if saved.Round.Operator == rows.Calibration || saved.Round.Operator == rows.WithoutTerm {
			continue
		}
		proposal, err := rows.Proposal(saved.Round)
		if err == nil {
			if _, err = r.strategy.Next(r.space(int(saved.Round.Round))); err == nil || errors.Is(err, fuzz.ErrExhausted) {
				_, err = r.strategy.Report(proposal, rows.Outcome(saved, len(r.weights)))
			}
		}
		if err != nil {
			return fmt.Errorf("resuming round %d of %s: %w", saved.Round.Round, r.Out, err)
		}
	}
	return nil
}
