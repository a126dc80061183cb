package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/cluster"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/live/workload"
	"conan.example/conan/internal/progress"
	"conan.example/conan/results"
)

const (
	calibrationRounds = 2
	// This many inconclusive rounds in a row mean that something is broken for good.
	maxInconclusiveStreak = 10
)

// A run is a campaign under way.
type run struct {
	Options
	display *progress.Display
	// setup is that of a round with the plain setting.
	setup    round.Setup
	sizes    []int
	strategy fuzz.Strategy
	survey   survey
	novelty  novelty
	weights  []float64
	writer   *results.Writer
	tally    *tally
	known    knownList
	// rerunErr is why what was found after the rounds could not be saved.
	rerunErr error
	inputs   map[string]string
	elastic  bool
	corpus   corpus
	// began is set back by the time of earlier runs.
	began time.Time
	// recorded has the settings of earlier runs, if there were any.
	recorded settings
}

// Run runs a campaign. Once rounds have started it returns their summary, also beside an error: every
// finished round is saved. A campaign that could not test its target ends in an error.
func Run(ctx context.Context, options Options) (_ *Summary, err error) {
	r := &run{Options: options, display: progress.New(options.Progress), novelty: novelty{}, elastic: options.Jobs == 0}
	defer r.display.Done()
	earlier, err := r.openOut()
	if err := cmp.Or(err, checkJUnit(r.JUnit)); err != nil {
		return nil, err
	}
	defer func() {
		if r.writer == nil {
			err = errors.Join(err, failJUnit(r.JUnit, "campaign", err))
		}
	}()
	if err := r.beginReport(); err != nil {
		return nil, err
	}
	if r.corpus, err = readCorpus(r.Corpus); err != nil {
		return nil, err
	}
	buildBegan := time.Now()
	if err := r.prepare(ctx, earlier); err != nil {
		return nil, err
	}
	r.began = time.Now()
	r.tally = newTally(r.Out, len(r.setup.Build.Points), r.known)
	r.tally.Network = r.setup.Network
	r.tally.BuildSeconds = time.Since(buildBegan).Seconds()

	stopStrategy, err := r.startStrategy(ctx)
	if err != nil {
		return nil, err
	}
	defer stopStrategy()
	failures, healthy, err := r.calibrate(ctx)
	if err != nil {
		return nil, err
	}
	if earlier == nil {
		err = r.create()
	} else {
		err = r.resume()
	}
	if r.writer == nil {
		return nil, err
	}
	err = errors.Join(err, failJUnit(r.JUnit, "campaign", errUnfinished))
	for _, result := range failures {
		err = errors.Join(err, r.save(r.recordOf(result, fuzz.Proposal{Operator: calibrationOperator, Setting: fault.Setting{Nodes: r.Nodes}}), result))
	}
	if err == nil && healthy {
		err = r.loop(ctx)
	}
	r.tally.Seconds = time.Since(r.began).Seconds()
	return &r.tally.Summary, r.conclude(ctx, err)
}

func (r *run) prepare(ctx context.Context, earlier *results.Campaign) error {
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
	choice, err := network.ChooseAgain(r.Network, r.recorded.Network)
	if err != nil {
		return err
	}
	target, err := r.resolve(recordedTarget)
	if err != nil {
		return err
	}
	r.sizes = r.sizesOf(target)
	r.Nodes = r.sizes[0]
	r.setup = round.Setup{
		Config:        cluster.Config{System: target, Nodes: r.Nodes, Timing: target.Timing, Network: choice.Backend},
		Workload:      workload.Settings{}.WithDefaults(target.Timing.Election),
		BlockingDelay: r.Profile == paperProfile,
		Oracles:       r.Oracles,
	}
	if r.Out == "" {
		r.Out = newOutDir(target.Name)
	}
	if r.setup.Build, err = r.build(ctx, target, r.display); err != nil {
		return err
	}
	if r.inputs, err = digestInputs(r.setup); err != nil {
		return err
	}
	r.display.Logf("Network: %s", choice)
	if asked := r.Faults; r.setup.Build.Library == "" && slices.ContainsFunc(asked, fault.Kind.ActsOnMessage) {
		if r.Faults = slices.DeleteFunc(slices.Clone(asked), fault.Kind.ActsOnMessage); len(r.Faults) == 0 {
			return exit.Inputf("no hook rule fits %s, so the faults %s cannot act on it", target.Name, join(asked))
		}
		r.display.Logf("No hook rule fits %s, so message faults are left out", target.Name)
	}
	if earlier != nil {
		return r.checkSameCampaign(*earlier)
	}
	return nil
}

// calibrate runs rounds with no fault, to scale the weights and learn the traffic. They do not count
// as rounds unless they find something. The target is healthy if it served in one of them.
func (r *run) calibrate(ctx context.Context) (failures []*round.Result, healthy bool, err error) {
	r.display.Logf("Testing %s on %d nodes with %d points (strategy %s, seed %d, jobs %d)",
		r.setup.System.Target, r.Nodes, len(r.setup.Build.Points), r.StrategyName, *r.Seed, r.Jobs)
	rounds := make([]*round.Result, calibrationRounds)
	var running sync.WaitGroup
	for i := range rounds {
		running.Go(func() { rounds[i], _ = round.Run(ctx, r.setup, nil, r.roundSeed(-1-i)) })
		if r.Jobs == 1 {
			running.Wait()
		}
	}
	if running.Wait(); ctx.Err() != nil {
		return nil, false, ctx.Err()
	}
	var calm []*round.Result
	for _, result := range rounds {
		if r.survey.observe(result); result.Booted && result.Inconclusive == "" {
			calm = append(calm, result)
		}
		if len(result.Violations) > 0 && (len(failures) == 0 || !slices.Equal(result.Causes(), failures[0].Causes())) {
			failures = append(failures, result)
		} else {
			// These calls tell a broken kind of call from one that a short campaign's faults happened to block.
			r.tally.calls.add(jsonText(callsOf(result.History)))
		}
	}
	if len(calm) == 0 && len(failures) == 0 {
		return nil, false, fmt.Errorf("could not test %s: %s\n\"conan doctor\" tries each part in turn, with advice", r.setup.System.Target, rounds[0].Inconclusive)
	}
	for _, result := range calm {
		r.novelty.add(featuresOf(result))
	}
	r.weights = scaleWeights(r.setup.Build.Points, calm)
	return failures, len(calm) > 0, nil
}

func (r *run) roundSeed(number int) uint64 {
	return rand.New(rand.NewPCG(uint64(*r.Seed), uint64(number))).Uint64N(1e9)
}

// space returns what a round is drawn from, with a setting that is the same for every strategy.
func (r *run) space(number int) fault.Space {
	messages := r.setup.Messages()
	space := fault.Space{
		Nodes: r.Nodes, Sizes: r.sizes, Kinds: r.Faults, Election: r.setup.Timing.Election, Workload: r.setup.Workload.Duration,
		MaxSteps: maxSteps, Shapes: r.Profile != paperProfile, Messages: messages, Traffic: r.survey.traffic(messages, r.Profile != paperProfile),
	}
	if space.Shapes {
		space.MaxSteps, space.Points = 2*maxSteps, r.survey.points(r.setup)
	}
	return space.In(space.DrawSetting(rand.New(rand.NewPCG(r.roundSeed(number), 1))))
}

// beginReport finds what is wrong with the report's files before anything is built.
func (r *run) beginReport() (err error) {
	if r.ShrinkTime < 0 {
		return exit.Inputf("the time for shrinking cannot be negative")
	}
	if r.Known != "" {
		r.known, err = readKnown(r.Known)
	}
	return err
}

// conclude follows up the findings of the rounds, which ended with failure, and closes the results. The folder
// stays locked until then, since shrinking rewrites the findings' files.
func (r *run) conclude(ctx context.Context, failure error) error {
	began, finished := time.Now(), failure == nil
	if finished && !r.Strict && !r.tally.stopped {
		r.confirmByzantine(ctx)
	}
	err := r.shrinkFindings(ctx, time.Now().Add(r.shrinkBudget()))
	r.tally.ShrinkSeconds = time.Since(began).Seconds()
	r.tally.group()
	if finished {
		if failure = r.tally.untested(demand{len(r.Faults) > 0, nodesPerServer(r.setup)}); failure != nil {
			r.writer.MarkUntested(failure.Error())
		} else {
			r.writer.MarkUntested("")
		}
	}
	failure = errors.Join(failure, err, r.rerunErr, r.writer.Close(r.tally.Seconds, r.tally.BuildSeconds, finished))
	if failure == nil {
		failure = ctx.Err()
	}
	report := junitReport{command: "campaign", target: r.setup.System.Target, tally: r.tally, strict: r.Strict, failure: failure}
	return errors.Join(failure, report.write(r.JUnit))
}

func nodesPerServer(setup round.Setup) int {
	if setup.System.LeaderOnly {
		return setup.Nodes
	}
	return 1
}
