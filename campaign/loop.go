package campaign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/results"
)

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
	outcome := r.outcomeOf(record)
	outcome.Openings = openings(f.result)
	feedback, err := r.strategy.Report(f.proposal, outcome)
	record.Round.Threshold, record.Round.Kept = feedback.Threshold, feedback.Kept
	if err = errors.Join(err, r.save(record, f.result)); err != nil {
		return err
	}
	if r.tally.inconclusiveStreak == maxInconclusiveStreak {
		return fmt.Errorf("could not test: %d rounds in a row were inconclusive; the last because %s", maxInconclusiveStreak, f.result.Inconclusive)
	}
	return nil
}

func (r *run) saver() findingSaver {
	return findingSaver{out: r.Out, source: r.Source, profile: r.Profile, unit: "round", display: r.display}
}

// save counts a round even if it cannot be written, so that a full disk hides no finding.
func (r *run) save(record results.Record, result *round.Result) error {
	err := r.saver().save(r.tally, &record, result)
	r.tally.add(record, r.StopAt)
	r.showProgress()
	return errors.Join(err, r.writer.Add(record))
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
