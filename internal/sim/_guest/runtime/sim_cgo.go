package runtime

import (
	"internal/abi"
	"unsafe"
)

// SimForC returns the address of what C code needs to know about the simulation.
func SimForC() uintptr {
	simProcess.sleepPC = abi.FuncPCABIInternal(simSleepForC)
	return uintptr(unsafe.Pointer(&simProcess))
}

func simSleepForC(ns *int64) { timeSleep(*ns) }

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
