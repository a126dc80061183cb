package runtime

import "unsafe"

const (
	// simSwitchCost is the virtual time, in nanoseconds, that a goroutine takes each time it runs.
	simSwitchCost = 250
	// simLongestTurn keeps a busy process from holding up the other machines and its own packets.
	simLongestTurn = 200_000
)

var simTurn struct {
	pass  func(wake int64, busy bool)
	began int64
	// keeper is the goroutine of simTakeTurns, while it waits for the turn to end.
	keeper guintptr
}

func simTakeTurns() {
	for {
		gopark(func(gp *g, _ unsafe.Pointer) bool {
			simTurn.keeper.set(gp)
			return true
		}, nil, waitReasonSleep, traceBlockGeneric, 1)

		pp := getg().m.p.ptr()
		busy := !runqempty(pp) || !sched.runq.empty()
		if !busy && simGarbageIsDue() {
			GC()
			continue // finalizers may have work now
		}
		simTurn.pass(simProcess.skew.worldTime(pp.timers.wakeTime()), busy)
		simTurn.began = *simProcess.clock
	}
}

// simNextGoroutine replaces the run queue's order with a draw. Every runnable goroutine has the same chance
// at every switch, so none waits for long.
func simNextGoroutine(pp *p) *g {
	const size = uint32(len(pp.runq))
	// The scheduler looks at the global queue by itself when this count reaches a multiple of 61.
	pp.schedtick = 1
	for !sched.runq.empty() && pp.runqtail-pp.runqhead < size {
		lock(&sched.lock)
		gp := globrunqget()
		unlock(&sched.lock)
		runqput(pp, gp, false)
	}

	runnable := pp.runqtail - pp.runqhead
	for i := range runnable {
		if pp.runq[(pp.runqhead+i)%size].ptr().sim.system {
			return simDequeue(pp, i)
		}
	}
	now := *simProcess.clock
	if keeper := simTurn.keeper.ptr(); keeper != nil && (runnable == 0 || now-simTurn.began > simLongestTurn) {
		simTurn.keeper = 0
		casgstatus(keeper, _Gwaiting, _Grunnable)
		return keeper
	}
	if runnable == 0 {
		return nil
	}
	if !SimTimeStands {
		*simProcess.clock += simSwitchCost
	}
	gp := simDequeue(pp, uint32(SimHash(simProcess.seed, uint64(now))%uint64(runnable)))
	if !gp.sim.preempted {
		gp.sim.steps = 0
	}
	gp.sim.preempted = false
	return gp
}

// simDequeue takes the goroutine at that place in the run queue, and leaves the others in their order.
func simDequeue(pp *p, place uint32) *g {
	const size = uint32(len(pp.runq))
	gp := pp.runq[(pp.runqhead+place)%size].ptr()
	for i := pp.runqhead + place; i != pp.runqhead; i-- {
		pp.runq[i%size] = pp.runq[(i-1)%size]
	}
	pp.runqhead++
	return gp
}
