package driver

import (
	"syscall"

	"conan.example/conan/internal/sim/wire"
)

// A kernel has the controls that the overlay adds to package syscall. They are described in _guest/syscall/sim_control.go.
type kernel struct {
	admit     func(machine int, onExit func(syscall.WaitStatus))
	reap      func()
	pause     func(machine, change int)
	terminate func(machine int)
	setLink   func(from, to int, loss float64, delay int64)
	disk      func(machine int) *wire.Disk
	skewClock func(machine int, jump int64, rate float64)

	expectAmendments func(origin int64, onAmendment func())
	stopIsAhead      func() bool
}

// theKernel is nil in a program that was built without the overlay.
var theKernel *kernel
