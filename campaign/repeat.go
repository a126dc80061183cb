package campaign

import (
	"context"
	"iter"
	"slices"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/round"
)

// repeat runs one sequence, jobs at a time, for as long as more allows another run after so many.
// Leaving the loop ends the runs under way, and so does the end of ctx.
func repeat(ctx context.Context, setup round.Setup, sequence fault.Sequence, seed uint64, jobs int, more func(started int) bool) iter.Seq[*round.Result] {
	return func(yield func(*round.Result) bool) {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		done := make(chan *round.Result)
		for started, running := 0, 0; ; running-- {
			for ; running < jobs && more(started) && ctx.Err() == nil; started, running = started+1, running+1 {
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

func upTo(times int) func(int) bool { return func(started int) bool { return started < times } }

func signaturesOf(result *round.Result) []string {
	var signatures []string
	for _, violation := range result.Violations {
		signatures = append(signatures, violation.Signature)
	}
	return signatures
}

// shows reports whether a round showed the signature, if only as a symptom, or any finding if that is empty.
func shows(result *round.Result, signature string) bool {
	seen := signaturesOf(result)
	return slices.Contains(seen, check.Current(signature)) || (signature == "" && len(seen) > 0)
}
