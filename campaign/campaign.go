package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/coverage"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

const (
	calibrationRounds = 2
	// This many inconclusive rounds in a row mean that something is broken for good.
	maxInconclusiveStreak = 10
	// A simulated round usually takes about a second.
	slowRound = 8 * time.Second
)

// A runner is a campaign under way.
type runner struct {
	Options
	display *progress.Display
	lab     *lab.Lab
	// sizes are those that clusters take, the largest first.
	sizes    []int
	strategy fuzz.Strategy
	corpus   search.Corpus
	survey   coverage.Survey
	novelty  coverage.Novelty
	weights  []float64
	writer   *results.Writer
	tally    *finding.Tally
	// inputs has the digests of the user's files.
	inputs map[string]string
	// began and cpuBegan are set back by the times of earlier runs, and recorded has their settings.
	began    time.Time
	cpuBegan time.Duration
	recorded settings
}

// Run runs a campaign. Once rounds have started it returns their summary, also beside an error: every
// finished round is saved. A campaign that could not test its target ends in an error.
func Run(ctx context.Context, options Options) (*Summary, error) { return run(ctx, options, lab.Open) }

// An opener is lab.Open, or in tests what plays recorded rounds back.
type opener func(context.Context, lab.Options) (*lab.Lab, error)

func run(ctx context.Context, options Options, open opener) (_ *Summary, err error) {
	r := &runner{Options: options, display: progress.New(options.Progress), novelty: coverage.Novelty{}}
	defer r.display.Done()
	earlier, err := r.openOut()
	if err := cmp.Or(err, finding.CheckJUnit(r.JUnit)); err != nil {
		return nil, err
	}
	defer func() {
		if r.writer == nil {
			err = errors.Join(err, finding.FailJUnit(r.JUnit, "campaign", err))
		}
	}()
	var known finding.Known
	if r.Known != "" {
		if known, err = finding.ReadKnown(r.Known); err != nil {
			return nil, err
		}
	}
	if r.corpus, err = search.ReadCorpus(r.Corpus); err != nil {
		return nil, err
	}
	buildBegan := time.Now()
	if err := r.prepare(ctx, earlier, open); err != nil {
		return nil, err
	}
	r.began, r.cpuBegan, r.tally = time.Now(), child.ProcessorTime(), finding.NewTally(r.Out, len(r.lab.Build.Points), known)
	r.tally.Display, r.tally.StopAt = r.display, r.StopAt
	r.tally.Choice, r.tally.BuildSeconds = r.lab.Choice, time.Since(buildBegan).Seconds()

	switch r.strategy = r.Strategy; {
	case len(r.StrategyCommand) > 0:
		var stop func()
		if r.strategy, stop, err = search.External(ctx, r.StrategyCommand, *r.Seed, r.Progress); err != nil {
			return nil, err
		}
		defer stop()
	case r.strategy == nil:
		r.strategy = search.New(r.StrategyName, r.Profile, uint64(*r.Seed), r.Search)
	}
	failures, healthy, err := r.calibrate(ctx)
	if err != nil {
		return nil, err
	}
	if earlier == nil {
		r.writer, err = rows.Create(r.Out, r.describe(), r.lab.Build.Points, r.weights)
	} else {
		err = r.resume()
	}
	if r.writer == nil {
		return nil, err
	}
	err = errors.Join(err, finding.FailJUnit(r.JUnit, "campaign", finding.ErrUnfinished))
	// A resumed campaign may have saved them already.
	for _, result := range slices.DeleteFunc(failures, r.tally.HasAll) {
		err = errors.Join(err, r.save(r.rowsOf(result, fuzz.Proposal{Operator: rows.Calibration, Setting: fault.Setting{Nodes: r.Nodes}}), result))
	}
	if err == nil && healthy {
		err = r.loop(ctx)
	}
	r.tally.Seconds = time.Since(r.began).Seconds()
	return &r.tally.Summary, r.conclude(ctx, err)
}

// prepare settles the options and builds the target. Earlier is the campaign to resume, if any.
func (r *runner) prepare(ctx context.Context, earlier *results.Campaign, open opener) error {
	var recordedTarget string
	if earlier != nil {
		recordedTarget = earlier.Target
		if err := r.inherit(*earlier); err != nil {
			return err
		}
	}
	if err := r.settle(); err != nil {
		return err
	}
	target, err := r.Resolve(recordedTarget)
	if err != nil {
		return err
	}
	r.sizes = r.sizesOf(target)
	r.Nodes, r.Out = r.sizes[0], cmp.Or(r.Out, rows.NewOutDir(target.Name))
	wish := lab.Wish{Engine: r.Engine, Network: r.Network, Earlier: r.recorded.Choice, Paper: r.Profile == engine.PaperProfile}
	if r.lab, err = open(ctx, lab.Options{Source: r.Source, System: target, Wish: wish, Oracles: r.Oracles, Jobs: r.Jobs, Display: r.display}); err != nil {
		return err
	}
	if r.inputs, err = digestInputs(r.lab); err != nil {
		return err
	}
	if err := r.dropImpossibleFaults(); err != nil {
		return err
	}
	if earlier != nil {
		return r.checkSameCampaign(*earlier)
	}
	return nil
}

// calibrate runs rounds with no fault, to scale the weights and learn the traffic. They do not count
// as rounds unless they find something. The target is healthy if it served in one of them.
func (r *runner) calibrate(ctx context.Context) (failures []*lab.Result, healthy bool, err error) {
	size := progress.Count(r.Nodes, "node")
	if len(r.sizes) > 1 {
		size = "up to " + size
	}
	r.display.Logf("Testing %s on %s with %d points (strategy %s, seed %d, jobs %d)",
		r.lab.System.Target, size, len(r.lab.Build.Points), r.StrategyName, *r.Seed, r.lab.Jobs)
	var calm []*lab.Result
	var trouble string
	for _, result := range r.lab.NewPool(ctx).Each(func(i int) (engine.Input, bool) { return r.plainInput(-1 - i), i < calibrationRounds }) {
		if r.survey.Observe(result); result.Booted && result.Inconclusive == "" {
			calm = append(calm, result)
			r.novelty.Add(coverage.Features(result))
		}
		if len(result.Violations) > 0 && (len(failures) == 0 || !slices.Equal(result.Causes(), failures[0].Causes())) {
			failures = append(failures, result)
		} else {
			// These calls tell a broken kind of call from one that a short campaign's faults happened to block.
			r.tally.Calls.Add(rows.Of(0, result).Round.Calls)
		}
		trouble = cmp.Or(trouble, result.Inconclusive)
	}
	if len(calm) > 0 && r.lab.Exact() && calm[0].Took > max(slowRound, calm[0].Duration/2) {
		r.display.Logf("A round with no fault took %s, for %s on the virtual clock. If this machine is not busy, a node is computing while it "+
			"waits. A build.patch that adds a sleep to that loop makes rounds quick", calm[0].Took.Round(time.Second), calm[0].Duration.Round(time.Second))
	}
	if ctx.Err() != nil {
		return nil, false, ctx.Err()
	}
	if len(calm) == 0 && len(failures) == 0 {
		return nil, false, fmt.Errorf("could not test %s: %s\n\"conan doctor\" tries each part in turn, with advice", r.lab.System.Target, trouble)
	}
	r.weights = coverage.ScaleWeights(r.lab.Build.Points, calm)
	return failures, len(calm) > 0, nil
}

// conclude follows up the findings of the rounds, which ended with failure, and closes the results. The folder
// stays locked until then, since shrinking rewrites the findings' files.
func (r *runner) conclude(ctx context.Context, failure error) error {
	followUp := finding.FollowUp{
		Tally: r.tally, Lab: r.lab, Writer: r.writer, Sizes: r.sizes, Kinds: r.Faults, Strict: r.Strict, Hunting: r.Labels.Bug != "",
	}
	if !r.NoShrink {
		followUp.ShrinkTime = cmp.Or(r.ShrinkTime, finding.ShrinkTime(r.Time, r.lab))
	}
	finished := failure == nil
	err := followUp.Run(ctx, finished)
	if finished {
		failure = r.tally.Untested(finding.Demand{Faults: len(r.Faults) > 0, NodesPerServer: finding.NodesPerServer(r.lab.System, r.Nodes)})
		r.writer.MarkUntested(failure)
	}
	r.writer.SetSymptoms(r.tally.Symptoms())
	failure = cmp.Or(errors.Join(failure, err, r.writer.Close(r.tally.Seconds, r.tally.BuildSeconds, finished)), ctx.Err())
	report := finding.JUnit{Command: "campaign", Target: r.lab.System.Target, Tally: r.tally, Strict: r.Strict, Failure: failure}
	return errors.Join(failure, report.Write(r.JUnit))
}
