package driver

import (
	"slices"
	"sync"
	"time"
)

var (
	clockMu sync.Mutex
	rates   = map[int][]*float64{} // by machine
)

// SkewClock sets a machine's wall clock forward by jump, and multiplies the rate of both its clocks, until heal
// is called. That takes the jump back, but not the time that the rate has gained. It outlasts a restart.
func SkewClock(machine int, jump time.Duration, rate float64) (heal func()) {
	change := func(jump time.Duration, inEffect []*float64) {
		product := 1.0
		for _, factor := range inEffect {
			product *= *factor
		}
		rates[machine] = inEffect
		theKernel.skewClock(machine, int64(jump), product)
	}
	clockMu.Lock()
	defer clockMu.Unlock()
	change(jump, append(rates[machine], &rate))
	return func() {
		clockMu.Lock()
		defer clockMu.Unlock()
		change(-jump, slices.DeleteFunc(rates[machine], func(other *float64) bool { return other == &rate }))
	}
}
