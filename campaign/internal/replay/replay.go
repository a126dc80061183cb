// Package replay runs sequence files again, or shrinks one. It imports finding, shrink, engine, seqfile, rows, lab and the packages under internal.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/system"
)

// A saved finding gets this many tries, because only the simulation repeats a run, and only on the same build.
const defaultTries = 30

// Options describe a replay.
type Options struct {
	seqfile.Options
	// Times is the number of runs. If it is 0, a saved finding runs until it shows, up to thirty
	// times, and any other sequence runs once.
	Times int
	// Skip leaves out so many simulated schedules, the file's own first.
	Skip int
	// Out is the folder for one of the runs, and for any findings.
	Out string
	// OnlyFindings keeps no run for its own sake.
	OnlyFindings bool
	// JUnit is a file to write the findings to, for a CI server.
	JUnit string
}

// A Summary is what the runs of one sequence showed.
type Summary struct {
	Runs int `json:"runs"`
	// Reproduced counts the runs that showed the file's signature, if only as a symptom, or any finding if it has none.
	Reproduced int `json:"reproduced"`
	// Reached counts the runs that got to the faults which the finding needs.
	Reached      int                `json:"reached"`
	Inconclusive int                `json:"inconclusive"`
	Operations   int                `json:"operations"`
	Steps        int                `json:"steps"`
	StepsReached int                `json:"steps_reached"` // by the run that got furthest
	FaultsFired  map[fault.Kind]int `json:"faults_fired"`
	lab.Choice
	// Digests has that of each simulated run. Exact says that the first was the very run that the file was saved from.
	Digests []string `json:"digests,omitempty"`
	Exact   bool     `json:"exact"`
	// Out has the run numbered Kept, from 1: the first that reproduced, or else the first of all. Kept is 0 if it has none.
	Out  string `json:"out"`
	Kept int    `json:"kept_run"`
	finding.Coverage
	Findings []finding.Finding `json:"findings"`
}

// Run runs a sequence file. Once runs have started it returns their summary, also beside an error.
func Run(ctx context.Context, options Options) (*Summary, error) {
	display := progress.New(options.Progress)
	defer display.Done()
	if options.Times < 0 {
		return nil, exit.Inputf("times must be 1 or more")
	}
	options.Out = cmp.Or(options.Out, rows.NewOutDir("replay"))
	if err := cmp.Or(results.CheckUnused(options.Out), finding.CheckJUnit(options.JUnit)); err != nil {
		return nil, err
	}
	file, l, err := seqfile.Open(ctx, options.Options, display)
	if err != nil {
		return nil, errors.Join(err, finding.FailJUnit(options.JUnit, "replay", err))
	}
	if err := finding.FailJUnit(options.JUnit, "replay", finding.ErrUnfinished); err != nil {
		return nil, err
	}
	untilShown := options.Times == 0 && file.Signature != ""
	times := max(1, options.Times)
	if untilShown {
		times = defaultTries
	}
	t := finding.NewTally(options.Out, len(l.Build.Points), nil)
	t.Display, t.Unit = display, "run"
	summary := &Summary{Steps: len(file.Sequence), Choice: l.Choice, Out: options.Out}
	began := time.Now()
	keeper := keeper{out: options.Out, signature: file.Signature, idle: options.OnlyFindings}
	for _, result := range l.NewPool(ctx).Each(func(number int) (engine.Input, bool) {
		return keeper.prepare(l.Reschedule(file.Input, options.Skip+number), number), number < times
	}) {
		saved := rows.Of(t.Rounds+1, result)
		err = errors.Join(t.Save(&saved, result), keeper.offer(result, t.Rounds+1))
		t.Add(saved)
		if l.Exact() {
			summary.noteDigest(result.Digest, file, display)
		}
		if result.Shows(file.Signature) {
			summary.Reproduced++
		}
		if file.ReachedBy(result) && result.Inconclusive == "" {
			summary.Reached++
		}
		summary.StepsReached = max(summary.StepsReached, result.StepsReached)
		display.Update(t.Rounds, times, fmt.Sprintf("run %d/%d  reproduced %d", t.Rounds, times, summary.Reproduced))
		hopeless := t.Inconclusive == t.Rounds && t.Rounds == 2
		if err != nil || hopeless || (untilShown && summary.Reproduced > 0) {
			break
		}
	}
	err = cmp.Or(errors.Join(err, keeper.finish(ctx)), ctx.Err())
	summary.Kept = keeper.number
	summary.Runs, summary.Inconclusive, summary.Operations = t.Rounds, t.Inconclusive, t.Operations
	summary.FaultsFired, summary.Findings, summary.Coverage = t.FaultsFired, t.Findings, t.Coverage
	if err == nil && len(t.Findings) == 0 {
		err = summary.untested(t, file, l.System)
	}
	t.Seconds = time.Since(began).Seconds()
	// Whoever replays a byzantine fault asks for it, so it fails like any other finding.
	report := finding.JUnit{Command: "replay", Target: l.System.Target, Tally: t, Strict: true, Failure: err}
	return summary, errors.Join(err, report.Write(options.JUnit))
}

func (s *Summary) noteDigest(digest string, file *seqfile.File, display *progress.Display) {
	if s.Digests = append(s.Digests, digest); len(s.Digests) > 1 || file.Digest == "" {
		return
	}
	if s.Exact = digest == file.Digest; s.Exact {
		display.Logf("Exact replay: the run has the file's digest, %s", digest)
	} else {
		display.Logf("Not an exact replay: the run's digest is %s, and the file's %s. The build or the file has changed since it was saved", cmp.Or(digest, "missing"), file.Digest)
	}
}

// untested returns an error if runs that found nothing must not read as "fixed".
func (s *Summary) untested(t *finding.Tally, file *seqfile.File, target *system.System) error {
	var wanted finding.Demand
	// One run of a hand-written outage may well block every call, and still test the recovery.
	if file.Signature != "" || t.Fired() == 0 || t.Operations == 0 {
		wanted.NodesPerServer = finding.NodesPerServer(target, file.Nodes)
	}
	if err := t.Untested(wanted); err != nil || file.Signature == "" || s.Reached > 0 {
		return err
	}
	return fmt.Errorf("could not test: no run got to all the faults that the finding needs; the furthest reached step %d of %d", s.StepsReached, s.Steps)
}
