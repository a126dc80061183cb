package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// RegressOptions describe a regression test. Options apply to each file, and Options.File is not used.
type RegressOptions struct {
	Options
	// Paths are sequence files, and folders with them.
	Paths []string
}

// A Regression is what became of each saved finding.
type Regression struct {
	Files []finding.Retest `json:"files"`
	Out   string           `json:"out"`
}

// Regress replays saved findings, and says which are back. It returns an error beside them if any could not be tested.
func Regress(ctx context.Context, options RegressOptions) (*Regression, error) {
	out, display := cmp.Or(options.Out, rows.NewOutDir("regress")), progress.New(options.Progress)
	files, err := findSequences(options.Paths)
	if err := cmp.Or(err, results.CheckUnused(out), finding.CheckJUnit(options.JUnit)); err != nil {
		return nil, err
	}
	if err := finding.FailJUnit(options.JUnit, "regress", finding.ErrUnfinished); err != nil {
		return nil, err
	}
	regression, untested := &Regression{Out: out}, 0
	for i, file := range files {
		display.Logf("%d of %d: %s", i+1, len(files), file)
		one := options.Options
		one.File, one.Out, one.JUnit, one.OnlyFindings = file, filepath.Join(out, strconv.Itoa(i+1)), "", true
		summary, err := Run(ctx, one)
		if ctx.Err() != nil {
			return regression, ctx.Err()
		}
		retest := retestOf(file, summary, err)
		if regression.Files = append(regression.Files, retest); retest.Outcome == finding.Untested {
			untested++
		}
	}
	if untested > 0 {
		err = fmt.Errorf("could not test %d of %d saved findings", untested, len(files))
	}
	return regression, errors.Join(err, finding.WriteRetests(options.JUnit, regression.Files))
}

func retestOf(file string, summary *Summary, err error) finding.Retest {
	retest := finding.Retest{File: file, Outcome: finding.Fixed, Findings: []finding.Finding{}}
	if summary != nil {
		retest.Runs, retest.Findings = summary.Runs, summary.Findings
	}
	switch {
	case summary != nil && summary.Reproduced > 0:
		retest.Outcome = finding.Back
	case len(retest.Findings) > 0:
		retest.Outcome = finding.Other
	case err != nil:
		retest.Outcome, retest.Error = finding.Untested, err.Error()
	}
	return retest
}

// findSequences takes the YAML files of a folder, and those below it. Of a finding's folder it takes only the
// sequence, and of a campaign's only the new findings.
func findSequences(paths []string) (files []string, err error) {
	for _, root := range paths {
		before := len(files)
		if _, err := os.Stat(filepath.Join(root, results.Campaigns.File())); err == nil {
			root = filepath.Join(root, "findings")
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if finding.IsFolder(path) {
				if files = append(files, finding.SequenceIn(path)); entry.IsDir() {
					return filepath.SkipDir
				}
				return nil // a link to one, for which SkipDir would skip all beside it
			}
			extension, hidden := strings.ToLower(filepath.Ext(path)), strings.HasPrefix(entry.Name(), ".")
			if !entry.IsDir() && (path == root || !hidden && (extension == ".yaml" || extension == ".yml")) {
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, exit.Inputf("looking for saved findings: %w", err)
		}
		if len(files) == before {
			return nil, exit.Inputf("%s has no sequence file, so nothing would be tested", root)
		}
	}
	return files, nil
}
