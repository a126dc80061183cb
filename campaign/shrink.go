package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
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
	// OtherFindings showed in the runs that shrinking made.
	OtherFindings []Finding `json:"other_findings"`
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
	options.Race = options.Race || file.Race
	signature, others := file.Signature, map[check.Cause]*round.Result{}
	setup.Sought = signature
	s := shrinker{setup: setup, sizes: setup.System.SmallerSizes, kinds: fault.Kinds(), jobs: cmp.Or(options.Jobs, defaultJobs()), display: display}
	if file.Profile == paperProfile {
		s.kinds = fault.PaperKinds()
	}
	s.failed = func(result *round.Result) bool {
		causes := result.Causes()
		if signature == "" && len(causes) > 0 {
			signature = causes[0].RootAmong(causes).Signature()
		}
		for _, cause := range causes {
			if !cause.IsNamedBy(signature) && cause.RootAmong(causes) == cause && others[cause] == nil {
				others[cause] = result
			}
		}
		return shows(result, signature)
	}
	saver := findingSaver{source: options.Source, profile: file.Profile, display: display}
	best, failed := s.search(ctx, []shrink.Run{{Case: s.caseOf(file)}}, cmp.Or(options.Time, defaultShrinkTime))
	if !failed {
		if best.trouble != "" {
			best.trouble = "; a run was inconclusive because " + best.trouble
		}
		_, err := saveOthers(others, out, saver)
		return nil, errors.Join(err, cmp.Or(ctx.Err(), fmt.Errorf("could not shrink %s: its failure never showed%s", options.File, best.trouble)))
	}
	s.measure(ctx, &best, upTo(finalRuns))

	written := newSequenceFile(options.Source, s.setupOf(best.Case), file.Profile)
	written.Seed, written.Signature, written.Sequence, written.Replays = best.Seed, signature, best.Sequence, best.replays
	if best.witness != nil {
		written.FaultsFired = new(len(best.witness.Fired))
	}
	summary := &ShrinkSummary{Shrinking: compare(*file, written, options.File), Signature: signature, Nodes: best.Nodes, Sequence: best.Sequence, Out: out}
	summary.OtherFindings, err = saveOthers(others, out, saver)
	return summary, errors.Join(err, os.WriteFile(out, []byte(written.String()), 0o644), ctx.Err())
}

// saveOthers writes a sequence beside the output for each cause that showed while another was being shrunk.
func saveOthers(others map[check.Cause]*round.Result, out string, saver findingSaver) (findings []Finding, err error) {
	findings = []Finding{}
	for cause, result := range others {
		violation := result.Violations[slices.Index(result.Causes(), cause)]
		id := findingID(violation)
		path := strings.TrimSuffix(out, filepath.Ext(out)) + "." + id + ".yaml"
		err = errors.Join(err, os.WriteFile(path, []byte(saver.fileOf(result, cause.Signature()).String()), 0o644))
		saver.display.Logf("Another finding showed while shrinking: %s\n  %s", violation.Title, path)
		findings = append(findings, Finding{
			ID: id, Oracle: string(cause.Kind.Oracle()), Signature: cause.Signature(), Title: violation.Title,
			Count: 1, Byzantine: result.Byzantine(), File: path, Symptoms: []Symptom{},
		})
	}
	slices.SortFunc(findings, func(a, b Finding) int { return cmp.Compare(a.ID, b.ID) })
	return findings, err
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
