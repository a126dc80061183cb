package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
)

const defaultShrinkTime = 5 * time.Minute

// ShrinkOptions describe a shrink. A zero field takes its default.
type ShrinkOptions struct {
	seqfile.Options
	// Out is the file to write. By default it is beside File, and must be new.
	Out string
	// Time bounds the search, after which the best sequence so far is kept.
	Time time.Duration
}

// A ShrinkSummary compares the sequence that was given with the one that was written.
type ShrinkSummary struct {
	finding.Shrinking
	Signature string         `json:"signature"`
	Nodes     int            `json:"nodes"`
	Sequence  fault.Sequence `json:"sequence"`
	Out       string         `json:"out"`
	// OtherFindings showed in the runs that shrinking made.
	OtherFindings []finding.Finding `json:"other_findings"`
}

// Shrink cuts a failing sequence down, and writes the result as a sequence file.
func Shrink(ctx context.Context, options ShrinkOptions) (*ShrinkSummary, error) {
	display := progress.New(options.Progress)
	defer display.Done()
	out, err := options.outFile()
	if err != nil {
		return nil, err
	}
	file, l, err := seqfile.Open(ctx, options.Options, display)
	if err != nil {
		return nil, err
	}
	signature, others := file.Signature, map[check.Cause]*lab.Result{}
	s := shrink.Shrinker{Lab: l, Signature: signature, Sizes: l.System.SmallerSizes, Kinds: fault.Kinds(), Display: display}
	if file.Profile == engine.PaperProfile {
		s.Kinds = fault.PaperKinds()
	}
	s.Failed = func(result *lab.Result) bool {
		causes := result.Causes()
		if signature == "" && len(causes) > 0 {
			signature = causes[0].RootAmong(causes).Signature()
		}
		for _, cause := range causes {
			if !cause.IsNamedBy(signature) && cause.RootAmong(causes) == cause && others[cause] == nil {
				others[cause] = result
			}
		}
		return result.Shows(signature)
	}
	best, failed := s.Search(ctx, []shrink.Run{{Case: shrink.Case(file.Input)}}, cmp.Or(options.Time, defaultShrinkTime))
	if !failed {
		if best.Trouble != "" {
			best.Trouble = "; a run was inconclusive because " + best.Trouble
		}
		_, err := saveOthers(others, out, display)
		return nil, errors.Join(err, cmp.Or(ctx.Err(), fmt.Errorf("could not shrink %s: its failure never showed%s", options.File, best.Trouble)))
	}
	s.Measure(ctx, &best, func(int) bool { return true })
	s.Signature = signature
	written := s.File(best)
	summary := &ShrinkSummary{Shrinking: finding.Compare(*file, written, options.File), Signature: signature, Nodes: best.Nodes, Sequence: best.Sequence, Out: out}
	summary.OtherFindings, err = saveOthers(others, out, display)
	return summary, errors.Join(err, os.WriteFile(out, []byte(written.String()), 0o644), ctx.Err())
}

// saveOthers writes a sequence beside the output for each cause that showed while another was being shrunk.
func saveOthers(others map[check.Cause]*lab.Result, out string, display *progress.Display) (findings []finding.Finding, err error) {
	findings = []finding.Finding{}
	for cause, result := range others {
		violation := result.Violations[slices.Index(result.Causes(), cause)]
		id := rows.FindingID(violation)
		path := strings.TrimSuffix(out, filepath.Ext(out)) + "." + id + ".yaml"
		err = errors.Join(err, os.WriteFile(path, []byte(seqfile.Of(result, cause.Signature()).String()), 0o644))
		display.Logf("Another finding showed while shrinking: %s\n  %s", violation.Title, path)
		findings = append(findings, finding.Finding{
			ID: id, Oracle: string(cause.Kind.Oracle()), Signature: cause.Signature(), Title: violation.Title,
			Count: 1, Byzantine: result.Byzantine(), File: path, Symptoms: []finding.Symptom{},
		})
	}
	slices.SortFunc(findings, func(a, b finding.Finding) int { return cmp.Compare(a.ID, b.ID) })
	return findings, err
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
