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

// Each kind of change to the disk is a marker, and the variable has the number of the first.
func init() {
	if first, err := strconv.Atoi(os.Getenv("CONAN_DISK_MARKERS")); err == nil {
		syscall.ConanOnDisk = func(kind int) { count(first + kind) }
	}
}
