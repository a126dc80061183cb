package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/progress"
)

const defaultShrinkTime = 5 * time.Minute

// ShrinkOptions describe a shrink. A zero field takes its default.
type ShrinkOptions struct {
	// Source.Target overrides the file's.
	Source
	File string
	// Out is the file to write. By default it is beside File, and must be new.
	Out string
	// Time bounds the search, after which the best sequence so far is kept.
	Time     time.Duration
	Jobs     int
	Network  string
	Progress io.Writer
}

// A ShrinkSummary compares the sequence that was given with the one that was written.
type ShrinkSummary struct {
	Shrinking
	Signature string         `json:"signature"`
	Nodes     int            `json:"nodes"`
	Sequence  fault.Sequence `json:"sequence"`
	Out       string         `json:"out"`
}

// Shrink cuts a failing sequence down, and writes the result as a sequence file.
func Shrink(ctx context.Context, options ShrinkOptions) (*ShrinkSummary, error) {
	display := progress.New(options.Progress)
	defer display.Done()
	out, err := options.outFile()
	if err != nil {
		return nil, err
	}
	file, setup, err := ReplayOptions{Source: options.Source, File: options.File, Jobs: options.Jobs, Network: options.Network}.prepare(ctx, display)
	if err != nil {
		return nil, err
	}
	signature := check.Current(file.Signature)
	setup.Sought = signature
	s := shrinker{setup: setup, sizes: setup.System.SmallerSizes, kinds: fault.Kinds(), jobs: cmp.Or(options.Jobs, defaultJobs()), display: display}
	if file.Profile == paperProfile {
		s.kinds = fault.PaperKinds()
	}
	s.failed = func(result *round.Result) bool {
		if seen := signaturesOf(result); signature == "" && len(seen) > 0 {
			signature = check.RootOf(seen[0], seen)
		}
		return shows(result, signature)
	}
	best, failed := s.search(ctx, []shrink.Run{{Case: s.caseOf(file)}}, cmp.Or(options.Time, defaultShrinkTime))
	if !failed {
		if best.trouble != "" {
			best.trouble = "; a run was inconclusive because " + best.trouble
		}
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("could not shrink %s: its failure never showed%s", options.File, best.trouble))
	}
	s.measure(ctx, &best, upTo(finalRuns))

	written := newSequenceFile(options.Source, s.setupOf(best.Case), file.Profile)
	written.Seed, written.Signature, written.Sequence, written.Replays = best.Seed, signature, best.Sequence, best.replays
	summary := &ShrinkSummary{Shrinking: compare(*file, written, options.File), Signature: signature, Nodes: best.Nodes, Sequence: best.Sequence, Out: out}
	return summary, errors.Join(os.WriteFile(out, []byte(written.String()), 0o644), ctx.Err())
}

func compare(before, after sequenceFile, original string) Shrinking {
	return Shrinking{
		FaultsBefore: before.Sequence.Faults(), FaultsAfter: after.Sequence.Faults(),
		Reproduced: after.Replays.Reproduced, Runs: after.Replays.Runs, Original: original,
	}
}

// outFile finds what is wrong with the output before minutes are spent on it.
func (o ShrinkOptions) outFile() (string, error) {
	out := cmp.Or(o.Out, strings.TrimSuffix(o.File, filepath.Ext(o.File))+".shrunk.yaml")
	switch existing, err := os.Stat(out); {
	case o.Time < 0:
		return "", exit.Inputf("the time cannot be negative")
	case err == nil && existing.IsDir():
		return "", exit.Inputf("%s is a folder; --out takes a file", out)
	case err == nil && o.Out == "":
		return "", exit.Inputf("%s exists; name the file to write with --out", out)
	}
	if _, err := os.Stat(filepath.Dir(out)); err != nil && o.Out != "" {
		return "", exit.Inputf("cannot write %s: %w", out, err)
	}
	return out, nil
}
