package runtime

import (
	"internal/goarch"
	"unsafe"
)

// The clock moves by a small step at each switch of goroutines, and jumps when every process of the world is waiting.

// simReadingCost is the nanoseconds that it takes a program to read the clock. No real machine measures
// its work as taking no time, and programs divide by such a span, or start a ticker with it.
const simReadingCost = 30

// simReadClock is called first thing by time.Now, Since and Until. A log line's timestamp is free, so
// that an added print changes nothing.
//
//go:linkname simReadClock
//go:noinline
func simReadClock() {
	if site := *(*uintptr)(unsafe.Pointer(getcallerfp() + goarch.PtrSize)); !simIsQuiet(site) {
		*simProcess.clock += simReadingCost
	}
}

// SimEpoch is the wall clock, in Unix seconds, when the monotonic clock reads zero.
const SimEpoch = 1_800_000_000

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, mono int64) {
	now := *simProcess.clock
	return SimEpoch + now/1e9, int32(now % 1e9), now
}

// SimSleep blocks the calling goroutine for that many virtual nanoseconds.
func SimSleep(ns int64) { timeSleep(ns) }
