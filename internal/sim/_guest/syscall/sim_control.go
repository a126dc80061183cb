package syscall

import (
	"runtime"
	"sync/atomic"
)

// The functions that the driver uses to control the other machines.

var simStartLatency = simLatency{least: 1e6, most: 10e6, tail: 50e6, tailOdds: 16}

var (
	simOnExit [Seats]func(WaitStatus)
	simStarts [Seats]uint64
)

// SimAdmit lets a process that the host has started take turns. When it has ended, onExit is called, and must not block.
func SimAdmit(machine int, onExit func(WaitStatus)) {
	simStarts[machine]++
	chance := simStream{key: runtime.SimHash(runtime.SimHash(simSeed, uint64(machine)), simStarts[machine])}
	m := &simWorld.machines[machine]
	m.running, m.terminated, m.pauses, m.readyCount = true, false, 0, 0
	m.wake = simWorld.Now + simStartLatency.draw(&chance)
	simWorld.used = max(simWorld.used, machine)
	simOnExit[machine] = onExit
}

// SimReap does what a kernel does for each process that has ended: it closes its sockets and tells its parent.
func SimReap() {
	for machine := 1; machine <= simWorld.used; machine++ {
		m, seat := &simWorld.machines[machine], &simWorld.Seats[machine]
		if m.running && atomic.LoadUint32(&seat.Gone) != 0 {
			m.running = false
			simCloseAllOf(machine)
			simOnExit[machine](WaitStatus(seat.Status))
		}
	}
}

// SimPause changes the number of pauses that keep a machine's process from taking turns.
func SimPause(machine, change int) { simWorld.machines[machine].pauses += change }

// SimTerminate sends SIGTERM to a machine's process, which gets it at the start of its next turn.
func SimTerminate(machine int) {
	m := &simWorld.machines[machine]
	m.terminated, m.wake = true, min(m.wake, simWorld.Now)
}

// SimSetLink sets the share of packets from one machine to another that are lost, and the delay of the rest.
func SimSetLink(from, to int, loss float64, delay int64) {
	link := &simWorld.links[from][to]
	link.loss, link.delay = int64(loss*simCertain), delay
}

// SimDisk returns a machine's disk.
func SimDisk(machine int) *Disk { return &simWorld.machines[machine].disk }

// SimSkewClock adds a jump to a machine's wall clock, and sets the rate of both its clocks from now on.
func SimSkewClock(machine int, jump int64, rate float64) {
	m := &simWorld.machines[machine]
	m.skew.Change(simWorld.Now, jump, rate)
	// Its next timer is now due at another time, which it works out in its turn.
	m.wake = min(m.wake, simWorld.Now)
}

var simOnAmendment func()

// SimExpectAmendments makes the times of stops count from a Unix time in nanoseconds. When the host amends the world
// at one, onAmendment is called, and must not block.
func SimExpectAmendments(origin int64, onAmendment func()) {
	simWorld.Stop.Origin, simOnAmendment = origin-Epoch*1e9, onAmendment
}

// SimStopIsAhead reports whether the host has set a stop that the world has not reached.
func SimStopIsAhead() bool { return simWorld.Stop.After != 0 }

// simTakeAmendment gives the driver a turn that takes no time, so that the other machines go on as they would have.
func simTakeAmendment() {
	stop := &simWorld.Stop
	if runtime.SimTimeStands = stop.Amended; stop.Amended {
		stop.Amended = false
		simOnAmendment()
	}
}
