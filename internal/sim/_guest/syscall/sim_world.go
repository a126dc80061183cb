package syscall

import (
	"runtime"
	"sync/atomic"
	"unsafe"
)

// The sim_*.go files are a small kernel that every process of a simulated world carries. Its state is in
// memory that they all share, and only the holder of the turn touches it. Whoever ends a turn moves the
// clock, delivers the packets that are due, and wakes the next process, so no coordinator is in the way.

const simNever = 1<<63 - 1

// simMemory is the layout of the shared file. It holds no pointers, and starts as zeros.
type simMemory struct {
	Board
	machines [Seats]simMachine
	// used is the highest machine number so far.
	used int
	simNetwork
}

// This does not compile if the layout outgrows the file.
const _ = uint64(MemorySize) - uint64(unsafe.Sizeof(simMemory{}))

type simMachine struct {
	running bool
	pauses  int
	// wake is when the process next has something to do.
	wake int64
	// terminated is set while a SIGTERM waits for the process's next turn.
	terminated bool
	log        simLog
	disk       Disk
	skew       runtime.SimSkew
	// ready lists the sockets on which something has happened since the process's last turn.
	readyCount int
	ready      [2 * runtime.SimMaxFiles]simReadiness
}

type simReadiness struct {
	fd   int32
	mode int32
}

var (
	simWorld *simMemory
	simSelf  int
	simSeed  uint64
)

// A variable's initializer runs before the package's init functions, which already make system calls.
var _ = simJoin()

func simJoin() bool {
	simSelf, simSeed = runtime.SimIdentity()
	address, errno := simReal(SYS_MMAP, 0, uintptr(MemorySize), PROT_READ|PROT_WRITE, MAP_SHARED|MAP_NORESERVE, MemoryFD, 0)
	if errno != 0 {
		print("conan: cannot map the simulation's shared memory: errno ", errno, "\n")
		Exit(2)
	}
	simWorld = (*simMemory)(unsafe.Pointer(address))
	simResetInheritance()
	simAwaitTurn()
	simHaltIfAsked()
	simWorld.machines[simSelf].running = true
	simWorld.machines[simSelf].log.open()
	simTakeSignal()
	runtime.SimJoin(&simWorld.Now, &simWorld.machines[simSelf].skew, &simWorld.Refusal, simPassTurn, simServeC)
	if simSelf >= FirstHelper {
		simConnectStandardStreams()
	}
	return true
}

// simPassTurn returns when it is this process's turn again, with its sockets' goroutines woken.
func simPassTurn(timer int64, busy bool) {
	me := &simWorld.machines[simSelf]
	switch {
	case busy || me.readyCount > 0:
		me.wake = simWorld.Now
	case timer == 0:
		me.wake = simNever
	default:
		me.wake = timer
	}
	if !busy {
		simWorld.Seats[simSelf].Rests++
	}
	for next := HostSeat; next == HostSeat; {
		if next = simAdvance(); next != simSelf {
			simHandTo(next)
			simAwaitTurn()
		}
	}
	simHaltIfAsked()
	if simSelf == 0 {
		simTakeAmendment()
		SimReap()
	}
	for _, r := range me.ready[:me.readyCount] {
		runtime.SimReady(int(r.fd), r.mode)
	}
	me.readyCount = 0
	simTakeSignal()
}

// simFreeze lets that many nanoseconds pass for the other machines, while none of this process's goroutines runs.
func simFreeze(ns int64) {
	for until := simWorld.Now + ns; simWorld.Now < until; {
		simPassTurn(until, false)
	}
}

func simTakeSignal() {
	if me := &simWorld.machines[simSelf]; me.terminated {
		me.terminated = false
		simKill(0, int(SIGTERM))
	}
}

// simAdvance runs the network until some process has something to do, and returns its machine. At a stop it returns HostSeat.
func simAdvance() int {
	stop := &simWorld.Stop
	if stop.Amended {
		return 0
	}
	for {
		next, wake := 0, int64(simNever)
		for number := range simWorld.used + 1 {
			if m := &simWorld.machines[number]; m.running && m.pauses == 0 && m.wake < wake {
				next, wake = number, m.wake
			}
		}
		at := simWorld.events.earliest()
		if stop.Origin != 0 && stop.After != 0 && max(simWorld.Now, min(at, wake)) >= stop.Origin+stop.After {
			stop.Machine = uint32(simSelf)
			return HostSeat
		}
		if at != simNever && at <= max(wake, simWorld.Now) {
			simWorld.Now = max(simWorld.Now, at)
			simWorld.events.pop().happen()
			continue
		}
		if wake == simNever {
			runtime.SimRefuse("deadlock", "was the last to run: every process is blocked or paused, with no timer set")
		}
		simWorld.Now = max(simWorld.Now, wake)
		return next
	}
}

func simHandTo(next int) {
	if next != HostSeat {
		simWorld.Turns++
	}
	atomic.StoreUint32(&simWorld.Seats[simSelf].Waiting, 1)
	atomic.StoreUint32(&simWorld.Holder, uint32(next))
	if next == HostSeat {
		simRingHost()
		return
	}
	// The turn of a process that has ended goes to the driver. The host sets Gone and then looks at Holder,
	// and we do the reverse, so at least one of us notices.
	if atomic.LoadUint32(&simWorld.Seats[next].Gone) != 0 && atomic.CompareAndSwapUint32(&simWorld.Holder, uint32(next), 0) {
		next = 0
	}
	const futexWake = 1
	bell := &simWorld.Seats[next].Bell
	atomic.AddUint32(bell, 1)
	simReal(SYS_FUTEX, uintptr(unsafe.Pointer(bell)), futexWake, Seats, 0, 0, 0)
}

func simAwaitTurn() {
	const futexWait = 0
	seat := &simWorld.Seats[simSelf]
	atomic.StoreUint32(&seat.Waiting, 1)
	for {
		rung := atomic.LoadUint32(&seat.Bell)
		if atomic.LoadUint32(&simWorld.Holder) == uint32(simSelf) {
			break
		}
		if atomic.CompareAndSwapUint32(&simWorld.Keeping.Wanted, uint32(simSelf+1), 0) {
			simBeKept()
			continue
		}
		simReal(SYS_FUTEX, uintptr(unsafe.Pointer(&seat.Bell)), futexWait, uintptr(rung), 0, 0, 0)
	}
	atomic.StoreUint32(&seat.Waiting, 0)
}

var simHasHalted bool

// simHaltIfAsked keeps the turn until the host has attached a debugger. Nothing in the world can tell.
func simHaltIfAsked() {
	const futexWait, allowTracer = 0, 0x59616d61 // PR_SET_PTRACER
	halt, seat := &simWorld.Halt, &simWorld.Seats[simSelf]
	if simSelf == 0 || atomic.LoadUint32(&halt.Machine) != uint32(simSelf) || simHasHalted || simWorld.Now < halt.From {
		return
	}
	simHasHalted = true
	// Many kernels let only a process's ancestors trace it, unless it names another. The debugger is a child of the host's too.
	host, _ := simReal(SYS_GETPPID, 0, 0, 0, 0, 0, 0)
	simReal(SYS_PRCTL, allowTracer, host, 0, 0, 0, 0)
	atomic.StoreUint32(&seat.Waiting, 1)
	atomic.StoreUint32(&halt.Waiting, 1)
	for atomic.LoadUint32(&halt.Waiting) != 0 {
		simReal(SYS_FUTEX, uintptr(unsafe.Pointer(&halt.Waiting)), futexWait, 1, 0, 0, 0)
	}
	atomic.StoreUint32(&seat.Waiting, 0)
}

// A simWaiter is a socket's reader or writer, which is woken only if its last try would have blocked.
type simWaiter struct {
	waiting bool
	machine int
	simReadiness
}

func (w *simWaiter) wait(fd int, mode int32) {
	*w = simWaiter{true, simSelf, simReadiness{int32(fd), mode}}
}

func (w *simWaiter) wake() {
	if !w.waiting {
		return
	}
	w.waiting = false
	m := &simWorld.machines[w.machine]
	m.ready[m.readyCount] = w.simReadiness
	m.readyCount++
	m.wake = min(m.wake, simWorld.Now)
}

// A simStream is a sequence of random numbers.
type simStream struct{ key, draws uint64 }

// below draws a number from 0 to n-1.
func (s *simStream) below(n int64) int64 {
	s.draws++
	return int64(runtime.SimHash(s.key, s.draws) % uint64(n))
}

// A simLatency is a range of nanoseconds, with a longer tail for one draw in tailOdds.
type simLatency struct{ least, most, tail, tailOdds int64 }

func (l simLatency) draw(s *simStream) int64 {
	most := l.most
	if s.below(l.tailOdds) == 0 {
		most = l.tail
	}
	return l.least + s.below(most-l.least)
}
