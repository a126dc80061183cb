package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
)

const (
	defaultShrinkTime = 5 * time.Minute
	// The result's rate is measured afresh, since the runs that chose it were lucky by selection.
	finalRuns = 10
)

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
	FaultsBefore int    `json:"faults_before"`
	FaultsAfter  int    `json:"faults_after"`
	Signature    string `json:"signature"`
	// Reproduced of Runs fresh runs of the result showed the signature.
	Reproduced int            `json:"reproduced"`
	Runs       int            `json:"runs"`
	Sequence   fault.Sequence `json:"sequence"`
	Out        string         `json:"out"`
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
	signature, inconclusive := file.Signature, ""
	trial := func(ctx context.Context) shrink.Trial {
		return func(sequence fault.Sequence, most int) iter.Seq[bool] {
			return func(yield func(bool) bool) {
				if ctx.Err() == nil {
					display.Logf("Trying %s", sequence)
				}
				for result := range repeat(ctx, setup, sequence, file.Seed, most, cmp.Or(options.Jobs, defaultJobs())) {
					if signature == "" && len(result.Violations) > 0 {
						signature = result.Violations[0].Signature
					}
					if result.Inconclusive != "" {
						inconclusive = "; a run was inconclusive because " + result.Inconclusive
					}
					if !yield(shows(result, signature)) {
						return
					}
				}
			}
		}
	}
	search, cancel := context.WithTimeout(ctx, cmp.Or(options.Time, defaultShrinkTime))
	defer cancel()
	valid := func(s fault.Sequence) bool { return s.Validate(setup.Nodes, setup.Messages()) == nil }
	shrunk, failed := shrink.Shrink(file.Sequence, valid, trial(search))
	if !failed {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("could not shrink %s: its failure never showed%s", options.File, inconclusive))
	}

	summary := &ShrinkSummary{FaultsBefore: file.Sequence.Faults(), FaultsAfter: shrunk.Faults(), Signature: signature, Sequence: shrunk, Out: out}
	for shown := range trial(ctx)(shrunk, finalRuns) {
		if summary.Runs++; shown {
			summary.Reproduced++
		}
	}
	written := newSequenceFile(options.Source, setup, file.Profile)
	written.Seed, written.Signature, written.Sequence = file.Seed, signature, shrunk
	text := fmt.Sprintf("# Shrunk from %d faults. It showed its failure in %d of %d runs.\n%s", summary.FaultsBefore, summary.Reproduced, summary.Runs, written)
	return summary, errors.Join(os.WriteFile(out, []byte(text), 0o644), ctx.Err())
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
