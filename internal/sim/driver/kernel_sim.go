//go:build conansim

package driver

import (
	"syscall"

	"conan.example/conan/internal/sim/wire"
)

func init() {
	theKernel = &kernel{
		admit: syscall.SimAdmit, reap: syscall.SimReap, pause: syscall.SimPause, terminate: syscall.SimTerminate,
		setLink: syscall.SimSetLink, skewClock: syscall.SimSkewClock,
		expectAmendments: syscall.SimExpectAmendments, stopIsAhead: syscall.SimStopIsAhead,
		disk: func(machine int) *wire.Disk { return (*wire.Disk)(syscall.SimDisk(machine)) },
	}
}
