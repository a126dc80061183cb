package campaign

import (
	"time"

	"conan.example/conan/targets/system"
)

// stretchToStock makes the file one for the timers that the target ships with. Every time in it
// grows as the election timeout does.
func (f *sequenceFile) stretchToStock(target *system.System) {
	from := f.Timing.Election
	if from == 0 {
		from = target.Timing.Election
	}
	times := []*time.Duration{&f.Workload.Duration, &f.Workload.Interval, &f.Workload.Timeout, &f.Workload.WatchLag, &f.Workload.Progress}
	for i := range f.Sequence {
		step := &f.Sequence[i]
		times = append(times, &step.Time, &step.Duration, &step.Down, &step.Trigger.Within)
	}
	for _, t := range times {
		*t = time.Duration(float64(*t) / float64(from) * float64(target.StockTiming.Election)).Round(time.Millisecond)
	}
	f.Timing = target.StockTiming
}

// isStock reports whether timing is the target's own and not that of short rounds, so that no timing patch belongs in the build.
func isStock(timing system.Timing, target *system.System) bool {
	return timing.Election == target.StockTiming.Election && timing.Election != target.Timing.Election
}
