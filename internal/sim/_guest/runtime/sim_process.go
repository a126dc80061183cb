package runtime

import "unsafe"

// The sim_*.go files make the runtime run a program on one thread, with time and chance that come from
// the simulation. Since there is one thread and no preemption, their variables need no locks.
// The exported names are for package syscall, which joins the process to the rest of its world.

// simProcess is shared with C code, which has the same layout in runtime/cgo/gcc_sim.c.
var simProcess = struct {
	clock   *int64
	refusal *[512]byte
	seed    uint64
	machine int64
	sleepPC uintptr
	servePC uintptr
	skew    *SimSkew
}{clock: &simEarlyClock, skew: &simNoSkew}

// simEarlyClock is the time until the process has joined its world.
var simEarlyClock int64 = 1

var simNoSkew SimSkew

// simReadIdentity reads CONAN_SIM, which is the machine's number and the process's seed, in 2 and 16 hex digits.
// It runs before there is a heap or a parsed environment.
func simReadIdentity(globalSeed *[32]byte) {
	const prefix = "CONAN_SIM="
	for i := argc + 1; argv_index(argv, i) != nil; i++ {
		entry := gostringnocopy(argv_index(argv, i))
		if len(entry) != len(prefix)+18 || entry[:len(prefix)] != prefix {
			continue
		}
		simProcess.machine = int64(simParseHex(entry[len(prefix):][:2]))
		simProcess.seed = simParseHex(entry[len(prefix)+2:])
		for j := range globalSeed {
			globalSeed[j] = byte(SimHash(simProcess.seed, uint64(j)))
		}
		return
	}
	print("This program was built for Conan's simulation engine, and runs only inside it.\n")
	exit(2)
}

func simParseHex(digits string) (n uint64) {
	for i := range len(digits) {
		if digit := digits[i]; digit >= 'a' {
			n = n<<4 | uint64(digit-'a'+10)
		} else {
			n = n<<4 | uint64(digit-'0')
		}
	}
	return n
}

// SimIdentity returns the number of the process's machine, and the seed of this process.
func SimIdentity() (machine int, seed uint64) { return int(simProcess.machine), simProcess.seed }

// SimJoin puts the process on its world's clock, during its first turn. From then on passTurn is called to
// end each turn, with the time of the next timer (0 for none) and whether any goroutine could still run.
// serveC serves the system calls of C code.
func SimJoin(clock *int64, skew *SimSkew, refusal *[512]byte, passTurn func(wake int64, busy bool), serveC func(*[5]uintptr)) {
	simProcess.clock, simProcess.skew, simProcess.refusal, simServeC = clock, skew, refusal, serveC
	// Nobody reads a profile, and servers outgrow the default stack in nearly every goroutine.
	MemProfileRate = 0
	startingStackSize, debug.adaptivestackstart = 8<<10, 0
	simDrawSwitchRate()
	simTurn.pass, simTurn.began = passTurn, *clock
	go simTakeTurns()
}

// SimRefuse ends the process, and with it the world, because it did something that cannot be simulated.
// The kind is one of those in the host's refusal.go.
func SimRefuse(kind, detail string) {
	if board := simProcess.refusal; board != nil {
		text := board[:len(board)-1]
		n := copy(text, kind)
		n += copy(text[n:], ": ")
		copy(text[n:], detail)
	}
	print("conan: cannot simulate this program: it ", detail, "\n")
	exit(2)
}

// simSignalReceiver is os/signal's goroutine, while it waits.
var simSignalReceiver guintptr

// simAwaitSignal stands in for a wait that would block the thread.
func simAwaitSignal() {
	gopark(func(gp *g, _ unsafe.Pointer) bool {
		simSignalReceiver.set(gp)
		return true
	}, nil, waitReasonIOWait, traceBlockGeneric, 1)
}

// SimSignal hands a signal to os/signal, and reports whether the program has asked for it.
func SimSignal(signal uint32) bool {
	if signal >= _NSIG || !sigsend(signal) {
		return false
	}
	if gp := simSignalReceiver.ptr(); gp != nil {
		simSignalReceiver = 0
		goready(gp, 0)
	}
	return true
}
