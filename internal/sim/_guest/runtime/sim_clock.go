package runtime

import _ "unsafe" // for go:linkname

// Reading the clock does not move it, so a log line's timestamp changes nothing. It moves by a small step
// at each switch of goroutines, and jumps when every process of the world is waiting.

// SimEpoch is the wall clock, in Unix seconds, when the monotonic clock reads zero.
const SimEpoch = 1_800_000_000

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, mono int64) {
	now := *simProcess.clock
	return SimEpoch + now/1e9, int32(now % 1e9), now
}

// SimSleep blocks the calling goroutine for that many virtual nanoseconds.
func SimSleep(ns int64) { timeSleep(ns) }
