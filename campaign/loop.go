package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/coverage"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// loop runs the strategy's proposals side by side. It alone calls the strategy and writes results.
func (r *runner) loop(ctx context.Context) (err error) {
	pool, earlier, running := r.lab.NewPool(ctx), r.tally.Rounds, map[int]fuzz.Proposal{}
	if r.lab.Exact() && (r.Strategy != nil || r.Profile != engine.PaperProfile && search.ReadsMoments(r.StrategyName)) {
		pool.FindMoments = coverage.NewEvents(r.lab).Moments
	}
	if pool.Elastic = r.Jobs == 0; r.Time > 0 {
		pool.Deadline = r.began.Add(r.Time)
	}
	// A strategy that fails proposes no more, but the rounds that it has proposed still count.
	var refused error
	for i, result := range pool.Each(func(i int) (input engine.Input, more bool) {
		if r.tally.Stopped || !r.withinBudget(earlier+i) {
			return input, false
		}
		if running[i], refused = r.next(earlier + i + 1); refused != nil {
			return input, false
		}
		return search.Input(r.plainInput(earlier+i+1), running[i], r.lab.System), true
	}) {
		err = r.finish(running[i], result)
		if delete(running, i); err != nil || r.tally.Stopped {
			break
		}
	}
	if pool.GaveUpBranching() {
		r.display.Logf("A branch differed from the same round run from the start, so all later rounds ran from the start, which is slower")
	}
	if errors.Is(refused, fuzz.ErrExhausted) {
		refused = nil
	}
	return cmp.Or(ctx.Err(), refused, err)
}

// plainInput returns the input that the round of that number would have with no fault and the plain setting.
func (r *runner) plainInput(number int) engine.Input {
	input := r.lab.Input(r.Nodes)
	input.Profile, input.Seed = r.Profile, rand.New(rand.NewPCG(uint64(*r.Seed), uint64(number))).Uint64N(1e9)
	return input
}

// space returns what a round is drawn from, with a setting that is the same for every strategy.
func (r *runner) space(number int) fault.Space {
	plain, beyondPaper := r.plainInput(number), r.Profile != engine.PaperProfile
	space := fault.Space{
		Nodes: r.Nodes, Sizes: r.sizes, Kinds: r.Faults, Election: plain.Timing.Election, Workload: plain.Workload.Duration,
		MaxSteps: maxSteps, Shapes: beyondPaper, Simulated: r.lab.Exact(),
		Messages: r.lab.Messages, Traffic: r.survey.Traffic(r.lab.Messages, beyondPaper),
	}
	if beyondPaper {
		space.MaxSteps, space.Points, space.Groups = 2*maxSteps, r.survey.Points(r.lab), r.survey.Groups()
	}
	return space.In(space.DrawSetting(rand.New(rand.NewPCG(plain.Seed, 1))))
}

func (r *runner) withinBudget(started int) bool {
	return (r.Rounds == 0 || started < r.Rounds) && (r.Time == 0 || started == 0 || time.Since(r.began) < r.Time)
}

func (r *runner) next(number int) (fuzz.Proposal, error) {
	space := r.space(number)
	// Every second round, so that a short campaign also tries something new.
	if number%2 == 1 {
		if seed, ok := r.corpus.Take(space, r.lab.Points); ok {
			return seed, nil
		}
	}
	proposal, err := r.strategy.Next(space)
	if err != nil {
		return proposal, err
	}
	proposal.Setting = cmp.Or(proposal.Setting, space.Setting)
	if err = space.Allows(proposal.Setting); err == nil {
		err = cmp.Or(proposal.Sequence.Validate(proposal.Setting.Nodes, space.Messages), proposal.Sequence.ValidatePoints(r.lab.Points))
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

func (r *runner) finish(proposal fuzz.Proposal, result *lab.Result) error {
	r.survey.Observe(result)
	saved := r.rowsOf(result, proposal)
	outcome := rows.Outcome(saved, len(r.weights))
	if outcome.Openings = coverage.Openings(result); r.lab.Exact() {
		outcome.Seed, outcome.Work, outcome.Moments = result.Seed, coverage.Work(result), result.Moments
	}
	feedback, err := r.strategy.Report(proposal, outcome)
	saved.Round.Threshold, saved.Round.Kept = feedback.Threshold, feedback.Kept
	if err = errors.Join(err, r.save(saved, result)); err == nil && r.tally.InconclusiveStreak == maxInconclusiveStreak {
		err = fmt.Errorf("could not test: %d rounds in a row were inconclusive; the last because %s", maxInconclusiveStreak, result.Inconclusive)
	}
	return err
}

func (r *runner) rowsOf(result *lab.Result, proposal fuzz.Proposal) results.Rows {
	saved := rows.Of(r.tally.Rounds+1, result)
	row := &saved.Round
	row.Elapsed, row.CPU, row.Operator = time.Since(r.began).Seconds(), (child.ProcessorTime() - r.cpuBegan).Seconds(), proposal.Operator
	row.Setting, row.Features = proposal.Setting.String(), r.novelty.Add(coverage.Features(result))
	row.Fitness = coverage.Fitness(result.Caused.Points[:min(len(r.weights), len(result.Caused.Points))], r.weights)
	return saved
}

// save counts a round even if it cannot be written, so that a full disk hides no finding.
func (r *runner) save(saved results.Rows, result *lab.Result) error {
	err := r.tally.Save(&saved, result)
	r.tally.Add(saved)
	r.showProgress()
	return errors.Join(err, r.writer.Add(saved))
}

func (r *runner) showProgress() {
	t, elapsed := r.tally, time.Since(r.began)
	done, total, place := t.Rounds, r.Rounds, fmt.Sprintf("round %d/%d", t.Rounds, r.Rounds)
	if r.Rounds == 0 {
		total = int(r.Time.Milliseconds()) + 1
		done, place = min(total-1, int(elapsed.Milliseconds())), fmt.Sprintf("round %d, %s/%s", t.Rounds, elapsed.Round(time.Second), r.Time)
	}
	r.display.Update(done, total, fmt.Sprintf("%s  points %d/%d  findings %d  inconclusive %d",
		place, t.PointsReached, t.PointsTotal, len(t.Findings), t.Inconclusive))
}
