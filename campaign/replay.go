package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/cluster"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/progress"
	"conan.example/conan/targets/system"
)

// A saved finding gets this many tries, because threads and timers differ from run to run.
const defaultTries = 30

// ReplayOptions describe a replay.
type ReplayOptions struct {
	// Source.Target overrides the file's.
	Source
	File string
	// Times is the number of runs. If it is 0, a saved finding runs until it shows, up to thirty
	// times, and any other sequence runs once.
	Times int
	// Jobs is how many runs go side by side. The default is a campaign's.
	Jobs int
	// Network is "packet" or "proxy". Empty or "auto" means the file's, if this machine allows it.
	Network string
	// Stock runs with the timers that the target ships with, and stretches the file's times to match.
	Stock bool
	// Out is the folder for findings, if there are any.
	Out string
	// JUnit is a file to write the findings to, for a CI server.
	JUnit    string
	Progress io.Writer
}

// A ReplaySummary is what the runs of one sequence showed.
type ReplaySummary struct {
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
	Network      network.Backend    `json:"network"`
	Coverage
	Findings []Finding `json:"findings"`
}

// Replay runs a sequence file. Once runs have started it returns their summary, also beside an error.
func Replay(ctx context.Context, options ReplayOptions) (*ReplaySummary, error) {
	display := progress.New(options.Progress)
	defer display.Done()
	if err := cmp.Or(options.checkOut(), checkJUnit(options.JUnit)); err != nil {
		return nil, err
	}
	file, setup, err := options.prepare(ctx, display)
	if err != nil {
		return nil, errors.Join(err, failJUnit(options.JUnit, "replay", err))
	}
	if err := failJUnit(options.JUnit, "replay", errUnfinished); err != nil {
		return nil, err
	}
	options.Race = options.Race || file.Race
	untilShown := options.Times == 0 && file.Signature != ""
	times := max(1, options.Times)
	if untilShown {
		times = defaultTries
	}
	t := newTally(cmp.Or(options.Out, newOutDir("replay")), len(setup.Build.Points), nil)
	saver := findingSaver{out: t.Out, source: options.Source, profile: file.Profile, unit: "run", display: display}
	summary := &ReplaySummary{Steps: len(file.Sequence), Network: setup.Network}
	began := time.Now()
	for result := range repeat(ctx, setup, file.Sequence, file.Seed, cmp.Or(options.Jobs, defaultJobs()), upTo(times)) {
		record := newRecord(t.Rounds+1, result)
		err = saver.save(t, &record, result)
		t.add(record, nil)
		if shows(result, file.Signature) {
			summary.Reproduced++
		}
		if file.reachedBy(result) && result.Inconclusive == "" {
			summary.Reached++
		}
		summary.StepsReached = max(summary.StepsReached, result.StepsReached)
		display.Update(t.Rounds, times, fmt.Sprintf("run %d/%d  reproduced %d", t.Rounds, times, summary.Reproduced))
		hopeless := t.Inconclusive == t.Rounds && t.Rounds == calibrationRounds
		if err != nil || hopeless || (untilShown && summary.Reproduced > 0) {
			break
		}
	}
	err = cmp.Or(err, ctx.Err())
	summary.Runs, summary.Inconclusive, summary.Operations = t.Rounds, t.Inconclusive, t.Operations
	summary.FaultsFired, summary.Findings, summary.Coverage = t.FaultsFired, t.Findings, t.Coverage
	if err == nil && len(t.Findings) == 0 {
		err = summary.untested(t, file, setup)
	}
	t.Seconds = time.Since(began).Seconds()
	// Whoever replays a forged term asks for it, so it fails like any other finding.
	report := junitReport{command: "replay", target: setup.System.Target, tally: t, strict: true, failure: err}
	return summary, errors.Join(err, report.write(options.JUnit))
}

// untested returns an error if runs that found nothing must not read as "fixed".
func (s *ReplaySummary) untested(t *tally, file *sequenceFile, setup round.Setup) error {
	var wanted demand
	// One run of a hand-written outage may well block every call, and still test the recovery.
	if file.Signature != "" || t.fired() == 0 || t.Operations == 0 {
		wanted.nodesPerServer = nodesPerServer(setup)
	}
	if err := t.untested(wanted); err != nil || file.Signature == "" || s.Reached > 0 {
		return err
	}
	return fmt.Errorf("could not test: no run got to all the faults that the finding needs; the furthest reached step %d of %d", s.StepsReached, s.Steps)
}

func (o ReplayOptions) checkOut() error {
	if o.Out == "" {
		return nil
	}
	return CheckUnused(o.Out)
}

func (o ReplayOptions) prepare(ctx context.Context, display *progress.Display) (file *sequenceFile, setup round.Setup, err error) {
	if o.Times < 0 || o.Jobs < 0 || o.Jobs > maxJobs {
		return nil, setup, exit.Inputf("times must be 1 or more, and jobs from 1 to %d", maxJobs)
	}
	if file, err = readSequenceFile(o.File); err != nil {
		return nil, setup, err
	}
	o.Race = o.Race || file.Race
	choice, err := network.ChooseAgain(o.Network, file.Network)
	if err != nil {
		return nil, setup, err
	}
	target, err := o.resolve(file.Target)
	if err != nil && o.Target == "" && file.Target != "" {
		err = file.document.Errorf("target", "%w", err)
	}
	if err != nil {
		return nil, setup, err
	}
	if o.Stock {
		if target.StockTiming == target.Timing {
			return nil, setup, exit.Inputf("--stock: %s does not say what timers it ships with; add timing.stock to its conan.yaml", target.Name)
		}
		file.stretchToStock(target)
	}
	timing := system.Timing{Heartbeat: cmp.Or(file.Timing.Heartbeat, target.Timing.Heartbeat), Election: cmp.Or(file.Timing.Election, target.Timing.Election)}
	setup = round.Setup{
		Config:        cluster.Config{System: target, Nodes: cmp.Or(file.Nodes, target.Nodes), Timing: timing, Network: choice.Backend, Knobs: file.Knobs},
		Oracles:       file.Oracles,
		Workload:      file.Workload.WithDefaults(timing.Election),
		BlockingDelay: file.Profile == paperProfile,
	}
	if err := cmp.Or(file.validate(setup.Nodes, nil), file.checkKnobs(target), file.locate(file.Workload.OfferedBy(target.Operations))); err != nil {
		return nil, setup, err
	}
	if len(file.Replace) > 0 && len(o.Replace) == 0 {
		display.Logf("The file was saved with --replace %q; this replay runs without it", file.Replace[0])
	}
	if file.Points != "" && o.Points == "" {
		display.Logf("The file was saved with --points %q; this replay uses the static points", file.Points)
	}
	if setup.Build, err = o.buildFor(ctx, target, timing, display); err != nil {
		return nil, setup, err
	}
	display.Logf("Network: %s", choice)
	if i := slices.IndexFunc(file.Sequence, func(s fault.Step) bool { return s.Kind == fault.OnTrigger && s.Trigger.Point == "" }); i >= 0 && setup.Build.Library == "" {
		return nil, setup, file.document.Errorf(fmt.Sprint("sequence.", i), "no hook rule fits %s, so no trigger can match", target.Name)
	}
	return file, setup, cmp.Or(file.validate(setup.Nodes, setup.Messages()), file.locate(file.Sequence.ValidatePoints(setup.Points())))
}
