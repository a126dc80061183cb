package runtime

import _ "unsafe" // for go:linkname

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
	if !SimTimeStands && !simIsQuiet(getcallerfp()) {
		*simProcess.clock += simReadingCost
	}
}

// SimTimeStands is set for a turn in which running and reading the clock are free, and no goroutine loses the thread.
var SimTimeStands bool

// SimEpoch is the wall clock, in Unix seconds, when the monotonic clock reads zero.
const SimEpoch = 1_800_000_000

//go:linkname time_now time.now
func time_now() (sec int64, nsec int32, mono int64) {
	wall := SimWall()
	return wall / 1e9, int32(wall % 1e9), SimMonotonic()
}

// A SimSkew is how a machine's clocks differ from the world's. Zeros mean not at all. C code has the same layout.
type SimSkew struct {
	// At the world's time since, the monotonic clock was ahead by offset. It gains drift in every simDriftUnit.
	since, offset, drift int64
	// jump is how far the wall clock has been set forward.
	jump int64
}

const simDriftUnit = 1024

//go:nosplit
func (s *SimSkew) at(now int64) int64 { return now + s.offset + (now-s.since)*s.drift/simDriftUnit }

// Change adds a jump to the wall clock, and sets the rate of both clocks from now on.
func (s *SimSkew) Change(now, jump int64, rate float64) {
	*s = SimSkew{since: now, offset: s.at(now) - now, drift: max(1, int64(rate*simDriftUnit+0.5)) - simDriftUnit, jump: s.jump + jump}
}

// worldTime returns when the monotonic clock will have reached a timer's time. Zero stands for no timer.
func (s *SimSkew) worldTime(timer int64) int64 {
	const farOff = 1 << 50 // two weeks, and small enough to multiply
	ahead := timer - s.offset - s.since
	switch {
	case timer == 0 || ahead > farOff:
		return timer
	case s.drift == 0 || ahead < 0:
		return s.since + max(0, ahead)
	}
	return s.since + (ahead+1)*simDriftUnit/(simDriftUnit+s.drift) + 1
}

// SimMonotonic reads this machine's monotonic clock.
//
//go:nosplit
func SimMonotonic() int64 { return simProcess.skew.at(*simProcess.clock) }

// SimWall reads this machine's wall clock, in Unix nanoseconds.
func SimWall() int64 { return SimEpoch*1e9 + SimMonotonic() + simProcess.skew.jump }

// ConanNow reads the world's wall clock, which no fault moves, in Unix nanoseconds. That takes no virtual time.
func ConanNow() int64 { return SimEpoch*1e9 + *simProcess.clock }

// SimSleep blocks the calling goroutine for that many virtual nanoseconds.
func SimSleep(ns int64) { timeSleep(ns) }
