package campaign

import (
	"context"
	"iter"
	"slices"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/round"
)

// repeat runs one sequence so many times, jobs at a time. Leaving the loop ends the runs under way.
// It yields fewer results if ctx ends.
func repeat(ctx context.Context, setup round.Setup, sequence fault.Sequence, seed uint64, times, jobs int) iter.Seq[*round.Result] {
	return func(yield func(*round.Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		done := make(chan *round.Result)
		for started, running := 0, 0; ; running-- {
			for ; running < jobs && started < times && ctx.Err() == nil; started, running = started+1, running+1 {
				go func() {
					result, _ := round.Run(ctx, setup, sequence, seed)
					done <- result
				}()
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

// shows reports whether a round showed the signature, or any finding if that is empty.
func shows(result *round.Result, signature string) bool {
	return slices.ContainsFunc(result.Violations, func(v check.Violation) bool { return signature == "" || v.Signature == signature })
}
