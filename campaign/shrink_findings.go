package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/live/round"
)

const (
	// DefaultShrinkBudget is how long a campaign spends on shrinking all its new findings, at most.
	DefaultShrinkBudget = 90 * time.Second
	// A finding gets at least this much of the budget, while any is left.
	leastShrinkShare = 30 * time.Second
	// A finding that another could explain is replayed this often, to see whether that one shows.
	suspectRuns = 6
)

// shrinkBudget keeps a short campaign short.
func (o *Options) shrinkBudget() time.Duration {
	if o.Time > 0 {
		return cmp.Or(o.ShrinkTime, min(DefaultShrinkBudget, max(leastShrinkShare, o.Time/4), o.Time))
	}
	return cmp.Or(o.ShrinkTime, DefaultShrinkBudget)
}

func (r *run) shrinkFindings(ctx context.Context, deadline time.Time) error {
	var waiting []*entry
	for _, e := range r.tally.entries {
		if !e.isRoot() || e.known {
			continue
		}
		if e.Shrunk = shrunkEarlier(e.File); e.Shrunk == nil && (r.Strict || !e.Byzantine) {
			waiting = append(waiting, e)
		}
	}
	if r.NoShrink || len(waiting) == 0 || ctx.Err() != nil {
		return nil
	}
	r.display.Done()
	r.display.Logf("The rounds are saved. Shrinking for up to %s; Ctrl-C or --no-shrink skips this", r.shrinkBudget())
	for _, e := range waiting {
		if len(r.tally.suspects(e)) > 0 {
			r.replaySuspect(ctx, e, deadline)
		}
	}
	waiting = slices.DeleteFunc(waiting, func(e *entry) bool { return r.tally.listedUnder(e) != e })
	for _, byzantine := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(waiting), func(e *entry) bool { return e.Byzantine != byzantine })
		for i, e := range group {
			left := time.Until(deadline)
			if ctx.Err() != nil || left < min(r.shrinkBudget()/2, leastShrinkShare/3) {
				r.display.Logf("Not shrunk, which \"conan shrink\" can do: %s", e.File)
			} else if err := r.shrinkFinding(ctx, e, min(left, max(leastShrinkShare, left/time.Duration(len(group)-i)))); err != nil {
				return fmt.Errorf("shrinking %s: %w", e.File, err)
			}
		}
	}
	return ctx.Err()
}

// shrunkEarlier returns how an earlier run of the campaign shrank a file, if one did.
func shrunkEarlier(path string) *Shrinking {
	original := filepath.Join(filepath.Dir(path), originalName)
	before, beforeErr := readSequenceFile(original)
	after, afterErr := readSequenceFile(path)
	if beforeErr != nil || afterErr != nil || after.Replays.Runs == 0 {
		return nil
	}
	return new(compare(*before, *after, original))
}

// shrinkerFor counts no run that a known finding explains, or that needs a forged term if the finding did not.
func (r *run) shrinkerFor(e *entry) shrinker {
	setup := r.setup
	setup.Sought = e.Signature
	return shrinker{setup: setup, sizes: r.sizes, kinds: r.Faults, jobs: r.Jobs, display: r.display, failed: func(result *round.Result) bool {
		r.noteRerun(result, e.Round)
		return slices.ContainsFunc(r.tally.attribute(newRecord(0, result).Findings), func(shown attributed) bool {
			return shown.cause.IsNamedBy(e.Signature) && !shown.known && (e.Byzantine || !shown.Byzantine)
		})
	}}
}

// replaySuspect notes which causes the sequence of a finding shows.
func (r *run) replaySuspect(ctx context.Context, e *entry, deadline time.Time) {
	file, err := readSequenceFile(e.File)
	if err != nil {
		return // shrinking will say so
	}
	// Most of the time is for shrinking.
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/4)
	defer cancel()
	s := r.shrinkerFor(e)
	e.replayedAs = map[check.Cause]int{}
	for result := range repeat(ctx, s.setupOf(s.caseOf(file)), file.Sequence, file.Seed, r.Jobs, upTo(suspectRuns)) {
		r.noteRerun(result, e.Round)
		if root := e.cause.RootAmong(result.Causes()); slices.Contains(result.Causes(), root) {
			e.replayedAs[root]++
		}
	}
}

// shrinkFinding replaces the finding's folder with a run of its shrunk sequence. If none fails, the
// folder stays as it is.
func (r *run) shrinkFinding(ctx context.Context, e *entry, share time.Duration) error {
	deadline := time.Now().Add(share)
	found, err := readSequenceFile(e.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // somebody has cleared it away since an earlier run
	} else if err != nil {
		return err
	}
	s := r.shrinkerFor(e)
	sightings := e.runs
	if len(sightings) == 0 {
		sightings = []shrink.Run{{Case: s.caseOf(found)}}
	}
	// The final runs go in waves, each about as long as the campaign's rounds were.
	waves := (finalRuns + r.Jobs - 1) / r.Jobs
	wave := time.Duration(r.tally.roundSeconds / float64(r.tally.Rounds) * float64(time.Second))
	best, _ := s.search(ctx, sightings, share-min(share/2, time.Duration(waves)*wave))
	s.measure(ctx, &best, func(started int) bool {
		return started < finalRuns && (started < r.Jobs || time.Now().Before(deadline))
	})
	if best.witness == nil {
		r.display.Logf("Not shrunk, since no replay showed it: %s", e.File)
		return nil
	}

	dir := filepath.Dir(e.File)
	original := filepath.Join(dir, originalName)
	if err := os.WriteFile(original, []byte(found.String()), 0o644); err != nil {
		return err
	}
	if err := keepFirstRound(dir); err != nil {
		return err
	}
	saver := r.saver()
	file := saver.fileOf(&round.Result{Setup: s.setupOf(best.Case), Sequence: best.Sequence, Seed: best.Seed, Fired: best.witness.Fired}, e.Signature)
	file.Replays = best.replays
	e.Shrunk = new(compare(*found, file, original))
	r.display.Logf("Shrunk from %d faults to %d, which reproduced in %d of %d runs: %s", e.Shrunk.FaultsBefore, e.Shrunk.FaultsAfter, e.Shrunk.Reproduced, e.Shrunk.Runs, e.Title)
	return saver.writeFolder(dir, file, best.witness)
}
