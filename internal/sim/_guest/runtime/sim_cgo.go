package runtime

import (
	"internal/abi"
	"unsafe"
)

// SimForC returns the address of what C code needs to know about the simulation.
func SimForC() uintptr {
	simProcess.sleepPC = abi.FuncPCABIInternal(simSleepForC)
	simProcess.servePC = abi.FuncPCABIInternal(simServeForC)
	return uintptr(unsafe.Pointer(&simProcess))
}

func simSleepForC(ns *int64) { timeSleep(*ns) }

// simServeC is nil until package syscall has joined the world, and always in a program that lacks that package.
var simServeC func(*[5]uintptr)

// simServeForC leaves the call's last word alone if it cannot serve it.
func simServeForC(call *struct {
	words  [5]uintptr
	served uintptr
}) {
	if simServeC != nil {
		simServeC(&call.words)
		call.served = 1
	}
}

// simCallbacks is how many calls from C into Go are under way, in all goroutines.
var simCallbacks int

// simCallback runs a call from C into Go. If it blocks, other goroutines run, and their C frames go below this
// one's on the only thread's stack. So it may return to C only after all later callbacks have.
func simCallback(fn, frame unsafe.Pointer, ctxt uintptr) {
	const retryAfter = 100_000
	gp := getg()
	gp.sim.callbacks++
	simCallbacks++
	depth := simCallbacks
	defer func() {
		for simCallbacks != depth {
			timeSleep(retryAfter)
		}
		simCallbacks--
		gp.sim.callbacks--
	}()
	cgocallbackg1(fn, frame, ctxt)
}
