//go:build conansim

package conan

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
)

// yield lets the simulation switch to another goroutine here.
func yield() { runtime.ConanYield() }

// clockError is what faults have added to this node's clock. Events from several nodes are compared by their times.
func clockError() int64 { return runtime.ConanClockError() }

func init() {
	// Each kind of change to the disk is a marker, and the variable has the number of the first.
	if first, err := strconv.Atoi(os.Getenv("CONAN_DISK_MARKERS")); err == nil {
		syscall.ConanOnDisk = func(kind int) { count(first + kind) }
	}
	if os.Getenv("CONAN_HOOK_WRITES") != "" && shared != nil {
		Identify(server.node)
		syscall.ConanOnPeerWrite = triggerOnWrite
	}
}

// triggerOnWrite stands in for a hook rule. Its one type of message is a write to another node.
func triggerOnWrite(peer int, done bool) (lost bool, delay int64) {
	when := Before
	if done {
		when = After
	}
	action := Trigger(when, shared.role(), Send, 0, uint64(peer))
	return action.Drop, int64(action.Delay)
}
