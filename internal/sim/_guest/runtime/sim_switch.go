package runtime

import _ "unsafe" // for go:linkname

// A real goroutine can lose its thread anywhere. A simulated one can lose it, by a draw, before each lock and
// channel operation, and wherever Conan's hooks call ConanYield.

const (
	// One in simNapOdds of the drawn switches is a nap of up to simLongestNap nanoseconds, as when the kernel
	// deschedules a thread. Only a nap lets a packet or a timer come between two steps of a goroutine.
	simNapOdds    = 16
	simLongestNap = 2_000_000

	// A goroutine that takes simMostSteps steps without blocking may be polling for something. From then on it naps after
	// every simPollingSteps more, so that what it waits for can happen, and so that waiting costs little real time.
	simMostSteps    = 10_000
	simPollingSteps = 200
	simPollingNap   = 1_000_000
)

// One in simSwitchOdds switch points is taken. It is 0 until the process has joined its world.
var simSwitchOdds uint64

// simDrawSwitchRate varies the odds between processes, from 16 to 2048. Some races need many switches,
// and others need one goroutine to run undisturbed.
func simDrawSwitchRate() { simSwitchOdds = 16 << (SimHash(simProcess.seed, 1<<63) % 8) }

// simGosched is called first thing by Gosched, with which some loops poll. The runtime also calls that where a goroutine
// cannot sleep, so here the polling takes the time itself.
//
//go:nosplit
func simGosched() {
	gp := getg()
	gp.sim.preempted = true
	if gp.sim.steps++; gp.sim.steps >= simMostSteps && !gp.sim.system {
		*simProcess.clock += simPollingNap / simPollingSteps
	}
}

// ConanYield lets another goroutine run here, if the seed says so.
func ConanYield() {
	if gp := getg(); simStep(gp) {
		simDrawSwitch(gp)
	}
}

// simSwitchPoint is called first thing by the functions that lock, send, receive, select and close.
//
//go:linkname simSwitchPoint
//go:noinline
func simSwitchPoint() {
	if gp := getg(); simStep(gp) && !simIsQuiet(getcallerfp()) {
		simDrawSwitch(gp)
	}
}

// simStep counts a step of the goroutine, and reports whether it is safe to switch away from it.
func simStep(gp *g) bool {
	if simSwitchOdds == 0 || SimTimeStands || gp != gp.m.curg || gp.sim.system || gp.sim.callbacks > 0 || !canPreemptM(gp.m) {
		return false
	}
	if gp.sim.steps++; gp.sim.steps >= simMostSteps && gp.sim.steps%simPollingSteps == 0 {
		gp.sim.preempted = true
		timeSleep(simPollingNap)
	}
	return true
}

func simDrawSwitch(gp *g) {
	draw := gp.sim.draw(simForSwitches)
	if draw&(simSwitchOdds-1) != 0 {
		return
	}
	if gp.sim.preempted = true; (draw>>16)%simNapOdds == 0 {
		timeSleep(1 + int64(draw>>32)%simLongestNap)
	} else {
		goyield()
	}
}
