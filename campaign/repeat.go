package campaign

import (
	"context"
	"iter"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/round"
)

// runEach runs what next returns, jobs at a time, until it returns false. Leaving the loop ends the runs
// under way, and so does the end of ctx.
func runEach(ctx context.Context, jobs int, next func() (round.Setup, fault.Sequence, uint64, bool)) iter.Seq[*round.Result] {
	return func(yield func(*round.Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		done := make(chan *round.Result)
		for running, more := 0, true; ; running-- {
			for running < jobs && more && ctx.Err() == nil {
				setup, sequence, seed, ok := next()
				if more = ok; more {
					running++
					go func() {
						result, _ := round.Run(ctx, setup, sequence, seed)
						done <- result
					}()
				}
			}
			if running == 0 {
				return
			}
			if result := <-done; ctx.Err() == nil && !yield(result) {
				cancel()
			}
		}
	}
}

// repeat runs one sequence for as long as more allows another run after so many.
func repeat(ctx context.Context, setup round.Setup, sequence fault.Sequence, seed uint64, jobs int, more func(started int) bool) iter.Seq[*round.Result] {
	started := -1
	return runEach(ctx, jobs, func() (round.Setup, fault.Sequence, uint64, bool) {
		started++
		return setup, sequence, seed, more(started)
	})
}

func upTo(times int) func(int) bool { return func(started int) bool { return started < times } }

// violationNamed returns the violation of a round that a stored signature stands for.
func violationNamed(result *round.Result, signature string) (check.Violation, bool) {
	for _, violation := range result.Violations {
		if violation.IsNamedBy(signature) {
			return violation, true
		}
	}
	return check.Violation{}, false
}

// shows reports whether a round showed the signature, if only as a symptom, or any finding if that is empty.
func shows(result *round.Result, signature string) bool {
	_, found := violationNamed(result, signature)
	return found || (signature == "" && len(result.Violations) > 0)
}
