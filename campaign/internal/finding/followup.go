package finding

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

const (
	longestShrinking = 90 * time.Second
	// Simulated shrinking ends by a count of runs. A limit on its time would make its findings depend on the machine.
	noLimit = 10000 * time.Hour
	// A finding gets at least this much of the budget, while any is left.
	leastShrinkShare = 30 * time.Second
	// A finding that another could explain is replayed this often, to see whether that one shows.
	suspectRuns = 6
)

// A FollowUp is what a campaign does about its findings once the rounds are over.
type FollowUp struct {
	*Tally
	Lab    *lab.Lab
	Writer *results.Writer
	// Sizes and Kinds are the campaign's sizes of cluster and kinds of fault.
	Sizes []int
	Kinds []fault.Kind
	// Strict treats byzantine findings like the others.
	Strict bool
	// Hunting says that the campaign measures the way to one known bug, for which only its rounds count.
	Hunting bool
	// ShrinkTime bounds the shrinking of all findings. Zero means none.
	ShrinkTime time.Duration

	// saveErr is why something that a rerun found could not be saved.
	saveErr error
}

// ShrinkTime returns the default for a campaign of that length, which may be 0 for no limit. A short campaign stays short.
func ShrinkTime(campaign time.Duration, l *lab.Lab) time.Duration {
	if campaign > 0 {
		return min(longestShrinking, max(leastShrinkShare, campaign/4), campaign)
	}
	if l.Exact() {
		return noLimit
	}
	return longestShrinking
}

// Run reruns the byzantine findings, if all rounds have finished, and shrinks the new ones.
func (f *FollowUp) Run(ctx context.Context, finished bool) error {
	began := time.Now()
	if finished && !f.Strict && !f.Stopped && !f.Hunting {
		f.confirmByzantine(ctx)
	}
	if finished && f.Lab.Exact() {
		f.dropIdleByzantine(ctx)
	}
	err := f.shrinkFindings(ctx, time.Now().Add(f.ShrinkTime))
	f.ShrinkSeconds = time.Since(began).Seconds()
	f.group()
	return errors.Join(err, f.saveErr)
}

func (f *FollowUp) shrinkFindings(ctx context.Context, deadline time.Time) error {
	// Shrinking one finding may show another, which then has its turn.
	for done := 0; done < len(f.entries); {
		waiting := f.unshrunk(f.entries[done:])
		if f.ShrinkTime == 0 || len(waiting) == 0 || ctx.Err() != nil {
			return nil
		}
		if done == 0 {
			f.announceShrinking()
		}
		done = len(f.entries)
		if err := f.shrinkEach(ctx, waiting, deadline); err != nil {
			return err
		}
	}
	return nil
}

func (f *FollowUp) unshrunk(entries []*entry) (waiting []*entry) {
	for _, e := range entries {
		if !e.isRoot() || e.known {
			continue
		}
		if e.Shrunk = shrunkEarlier(e.File); e.Shrunk == nil && (f.Strict || !e.Byzantine) {
			waiting = append(waiting, e)
		}
	}
	return waiting
}

func (f *FollowUp) announceShrinking() {
	limit := fmt.Sprint(" for up to ", f.ShrinkTime)
	if f.ShrinkTime == noLimit {
		limit = ""
	}
	f.Display.Done()
	f.Display.Logf("The rounds are saved. Shrinking%s; Ctrl-C or --no-shrink skips this", limit)
}

func (f *FollowUp) shrinkEach(ctx context.Context, waiting []*entry, deadline time.Time) error {
	for _, e := range slices.Clone(f.entries) {
		if e.isRoot() && !e.known && (f.Strict || !e.Byzantine) && e.replayedAs == nil && len(f.suspects(e)) > 0 {
			f.replaySuspect(ctx, e, deadline)
		}
	}
	waiting = slices.DeleteFunc(waiting, func(e *entry) bool { return f.listedUnder(e) != e })
	for _, byzantine := range []bool{false, true} {
		group := slices.DeleteFunc(slices.Clone(waiting), func(e *entry) bool { return e.Byzantine != byzantine })
		for i, e := range group {
			left := time.Until(deadline)
			if ctx.Err() != nil || left < min(f.ShrinkTime/2, leastShrinkShare/3) {
				f.Display.Logf("Not shrunk, which \"conan shrink\" can do: %s", e.File)
			} else if err := f.shrinkFinding(ctx, e, min(left, max(leastShrinkShare, left/time.Duration(len(group)-i)))); err != nil {
				return fmt.Errorf("shrinking %s: %w", e.File, err)
			}
		}
	}
	return ctx.Err()
}

// shrunkEarlier returns how an earlier run of the campaign shrank a file, if one did.
func shrunkEarlier(path string) *Shrinking {
	original := filepath.Join(filepath.Dir(path), originalName)
	before, beforeErr := seqfile.Read(original)
	after, afterErr := seqfile.Read(path)
	if beforeErr != nil || afterErr != nil || after.Replays.Runs == 0 {
		return nil
	}
	return new(Compare(*before, *after, original))
}

// shrinkerFor counts no run that a known finding explains, or that needs a byzantine fault if the finding did not.
func (f *FollowUp) shrinkerFor(e *entry) shrink.Shrinker {
	return shrink.Shrinker{Lab: f.Lab, Signature: e.Signature, Sizes: f.Sizes, Kinds: f.Kinds, Display: f.Display, Failed: func(result *lab.Result) bool {
		f.noteRerun(result, e.Round)
		return slices.ContainsFunc(f.attribute(rows.Of(0, result).Findings), func(shown attributed) bool {
			return shown.cause.IsNamedBy(e.Signature) && !shown.known && (e.Byzantine || !shown.Byzantine)
		})
	}}
}

// replaySuspect notes which causes the sequence of a finding shows.
func (f *FollowUp) replaySuspect(ctx context.Context, e *entry, deadline time.Time) {
	file, err := seqfile.Read(e.File)
	if err != nil {
		return // shrinking will say so
	}
	// Most of the time is for shrinking.
	ctx, cancel := context.WithTimeout(ctx, time.Until(deadline)/4)
	defer cancel()
	e.replayedAs = map[check.Cause]int{}
	for _, result := range f.Lab.Repeat(ctx, file.Input, suspectRuns) {
		f.noteRerun(result, e.Round)
		if root := e.cause.RootAmong(result.Causes()); slices.Contains(result.Causes(), root) {
			e.replayedAs[root]++
		}
	}
}

// shrinkFinding replaces the finding's folder with a run of its shrunk sequence. If none fails, the
// folder stays as it is.
func (f *FollowUp) shrinkFinding(ctx context.Context, e *entry, share time.Duration) error {
	deadline := time.Now().Add(share)
	found, err := seqfile.Read(e.File)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // somebody has cleared it away since an earlier run
	} else if err != nil {
		return err
	}
	s := f.shrinkerFor(e)
	starts := e.runs
	if len(starts) == 0 {
		starts = []shrink.Run{{Case: shrink.Case(found.Input)}}
	}
	// The final runs go in waves, each about as long as the campaign's rounds were.
	waves := (shrink.FinalRuns(f.Lab) + f.Lab.Jobs - 1) / f.Lab.Jobs
	wave := time.Duration(f.roundSeconds / float64(f.Rounds) * float64(time.Second))
	best, _ := s.Search(ctx, starts, share-min(share/2, time.Duration(waves)*wave))
	s.Measure(ctx, &best, func(started int) bool {
		return started < f.Lab.Jobs || f.Lab.Exact() || time.Now().Before(deadline)
	})
	if best.Witness == nil {
		f.Display.Logf("Not shrunk, since no replay showed it: %s", e.File)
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
	file := s.File(best)
	e.Shrunk = new(Compare(*found, file, original))
	f.Display.Logf("Shrunk from %s to %d, which reproduced in %d of %d runs: %s", progress.Count(e.Shrunk.FaultsBefore, "fault"), e.Shrunk.FaultsAfter, e.Shrunk.Reproduced, e.Shrunk.Runs, e.Title)
	return KeepRun(ctx, dir, file, best.Witness)
}

// Compare sums up a shrinking.
func Compare(before, after seqfile.File, original string) Shrinking {
	return Shrinking{
		FaultsBefore: before.Sequence.Faults(), FaultsAfter: after.Sequence.Faults(),
		Reproduced: after.Replays.Reproduced, Runs: after.Replays.Runs, Original: original,
	}
}
