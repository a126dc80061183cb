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

	"conan.example/conan/campaign/cluster"
	"conan.example/conan/campaign/cluster/network"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/round"
	"conan.example/conan/campaign/workload"
	"conan.example/conan/internal/exit"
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
	// honest holds sequences to run before the strategy's next.
	honest  []fuzz.Proposal
	elastic bool
	corpus  corpus
	// began is set back by the time of earlier runs.
	began time.Time
	// recorded has the settings of earlier runs, if there were any.
	recorded settings
}

// Run runs a campaign. Once rounds have started it returns their summary, also beside an error: every
// finished round is saved. A campaign that could not test its target ends in an error.
func Run(ctx context.Context, options Options) (*Summary, error) {
	r := &run{Options: options, display: progress.New(options.Progress), novelty: novelty{}, elastic: options.Jobs == 0}
	defer r.display.Done()
	// In this order, since the JUnit file may lie in the output folder, and must be renewed even after a refusal.
	earlier, err := r.openOut()
	if err := cmp.Or(err, beginJUnit(r.JUnit, "campaign")); err != nil {
		return nil, err
	}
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
	for _, result := range failures {
		if err == nil {
			err = r.save(r.recordOf(result, fuzz.Proposal{Operator: calibrationOperator, Setting: fault.Setting{Nodes: r.Nodes}}), result)
		}
	}
	if err == nil && healthy {
		err = r.loop(ctx)
	}
	r.tally.Seconds = time.Since(r.began).Seconds()
	if err = errors.Join(err, r.writer.Close(r.tally.Seconds, r.tally.BuildSeconds, err == nil)); err == nil {
		err = r.tally.untested(len(r.Faults) > 0)
	}
	return &r.tally.Summary, errors.Join(err, r.endReport(ctx, err))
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

func (r *run) startStrategy(ctx context.Context) (stop func(), err error) {
	if len(r.StrategyCommand) > 0 {
		external, err := startExternal(ctx, r.StrategyCommand, *r.Seed, r.Progress)
		if err != nil {
			return nil, err
		}
		r.strategy = external
		return external.stop, nil
	}
	if r.strategy = r.Strategy; r.strategy == nil {
		r.strategy = r.builtInStrategy()
	}
	return func() {}, nil
}

// calibrate runs rounds with no fault, to scale the weights and learn the traffic. They do not count
// as rounds unless they find something. The target is healthy if it served in one of them.
func (r *run) calibrate(ctx context.Context) (failures []*round.Result, healthy bool, err error) {
	r.display.Logf("Testing %s on %d nodes with %d points (strategy %s, seed %d, %d jobs)",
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
		if len(result.Violations) > 0 && len(failures) == 0 {
			failures = append(failures, result)
		}
	}
	if len(calm) == 0 && len(failures) == 0 {
		return nil, false, fmt.Errorf("could not test %s: %s", r.setup.System.Target, rounds[0].Inconclusive)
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

type finished struct {
	proposal fuzz.Proposal
	result   *round.Result // nil if the round was cut short
}

// loop keeps Jobs rounds going, and unless the user gave that number, up to twice as many while cores are idle.
// It alone calls the strategy and writes results.
func (r *run) loop(outer context.Context) (err error) {
	ctx, cancel := context.WithCancel(outer)
	defer cancel()
	done := make(chan finished)
	started, running, exhausted := r.tally.Rounds, 0, false
	var spare <-chan struct{}
	if r.elastic {
		spare = watchSpareCores(ctx)
	}
	for jobs := r.Jobs; ; {
		if err != nil || r.tally.stopped {
			cancel()
		}
		for ; running < jobs && ctx.Err() == nil && !exhausted && r.withinBudget(started); running++ {
			var proposal fuzz.Proposal
			if proposal, err = r.next(started + 1); errors.Is(err, fuzz.ErrExhausted) {
				exhausted, err = true, nil
				break
			} else if err != nil {
				cancel()
				break
			}
			started++
			seed := r.roundSeed(started)
			go func() {
				result, _ := round.Run(ctx, vary(r.setup, proposal.Setting), proposal.Sequence, seed)
				done <- finished{proposal, result}
			}()
		}
		if running == 0 {
			return cmp.Or(outer.Err(), err)
		}
		select {
		case <-spare:
			jobs = min(running+1, 2*r.Jobs)
		case next := <-done:
			// An extra job lasts until a round ends, and is then earned again.
			jobs = r.Jobs
			if running--; next.result != nil && err == nil && !r.tally.stopped {
				err = r.finish(next)
			}
		}
	}
}

func (r *run) withinBudget(started int) bool {
	return (r.Rounds == 0 || started < r.Rounds) && (r.Time == 0 || started == 0 || time.Since(r.began) < r.Time)
}

func (r *run) next(number int) (fuzz.Proposal, error) {
	if len(r.honest) > 0 {
		proposal := r.honest[0]
		r.honest = r.honest[1:]
		return proposal, nil
	}
	space := r.space(number)
	// Every second round, so that a short campaign also tries something new.
	if number%2 == 1 {
		if seed, ok := r.corpus.take(space, r.setup.Points()); ok {
			return seed, nil
		}
	}
	proposal, err := r.strategy.Next(space)
	if err != nil {
		return proposal, err
	}
	proposal.Setting = cmp.Or(proposal.Setting, space.Setting)
	if err = space.Allows(proposal.Setting); err == nil {
		err = cmp.Or(proposal.Sequence.Validate(proposal.Setting.Nodes, space.Messages), proposal.Sequence.ValidatePoints(r.setup.Points()))
	}
	for _, step := range proposal.Sequence {
		if err == nil && step.Kind.IsFault() && !slices.Contains(space.Kinds, step.Kind) {
			err = fmt.Errorf("%s is not among this campaign's faults", step.Kind)
		}
	}
	if err != nil {
		return proposal, exit.Inputf("the strategy %s proposed %s: %w", r.StrategyName, proposal.Sequence, err)
	}
	return proposal, nil
}

func (r *run) finish(f finished) error {
	r.survey.observe(f.result)
	record := r.recordOf(f.result, f.proposal)
	var err error
	if f.proposal.Operator != withoutTermOperator {
		var feedback fuzz.Feedback
		outcome := r.outcomeOf(record)
		outcome.Openings = openings(f.result)
		feedback, err = r.strategy.Report(f.proposal, outcome)
		record.Round.Threshold, record.Round.Kept = feedback.Threshold, feedback.Kept
	}
	if err = errors.Join(err, r.save(record, f.result)); err != nil {
		return err
	}
	if r.Profile != paperProfile && r.tally.stillByzantine(f.result.Violations) {
		// The forged term may have been a bystander, and then it would hide a real bug.
		r.honest = append(r.honest, fuzz.Proposal{Sequence: withoutTerm(f.result.Sequence), Operator: withoutTermOperator, Setting: f.proposal.Setting})
	}
	if r.tally.inconclusiveStreak == maxInconclusiveStreak {
		return fmt.Errorf("could not test: %d rounds in a row were inconclusive; the last because %s", maxInconclusiveStreak, f.result.Inconclusive)
	}
	return nil
}

func (r *run) save(record results.Record, result *round.Result) error {
	saver := findingSaver{out: r.Out, source: r.Source, profile: r.Profile, display: r.display}
	if err := saver.save(r.tally, &record, result); err != nil {
		return err
	}
	if err := r.writer.Add(record); err != nil {
		return err
	}
	r.tally.add(record, r.StopAt)
	r.showProgress()
	return nil
}

func (r *run) showProgress() {
	t, elapsed := r.tally, time.Since(r.began)
	done, total, place := t.Rounds, r.Rounds, fmt.Sprintf("round %d/%d", t.Rounds, r.Rounds)
	if r.Rounds == 0 {
		total = int(r.Time.Milliseconds()) + 1
		done, place = min(total-1, int(elapsed.Milliseconds())), fmt.Sprintf("round %d, %s/%s", t.Rounds, elapsed.Round(time.Second), r.Time)
	}
	r.display.Update(done, total, fmt.Sprintf("%s  points %d/%d  findings %d  inconclusive %d",
		place, t.PointsReached, t.PointsTotal, len(t.Findings), t.Inconclusive))
}
