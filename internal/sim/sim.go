// Package sim runs real Go programs in lockstep on a virtual clock, so that the same seed gives the same run.
//
// Prepare says how to build a program for it. Run hosts one world, whose first process is a driver that
// starts and disturbs the others through package driver. docs/simulation.md has the design and its limits.
// A Trunk runs many worlds that begin alike for less.
// It imports wire, snapshot and the helpers under internal.
package sim

import (
	"errors"
	"fmt"
	"time"
)

// A World is the whole input of one simulated run.
type World struct {
	// Driver is the path of the first program. It calls driver.Main.
	Driver string
	// Programs has the paths of the programs that the driver may start, by the names that it uses for them.
	Programs map[string]string
	Seed     uint64
	// Dir is the world's folder, which its processes know as driver.Root. Where it is does not affect the
	// run, but what is in it does. The caller creates and removes it.
	Dir   string
	Input []byte
	// Amendments are further inputs, in the order of their times. Until it gets one, the world runs as it would without.
	Amendments []Amendment

	// Retransmit is how long TCP waits before it first sends lost data again. Zero means Linux's 200 ms.
	Retransmit time.Duration
	// SpinLimit is the processor time that a process may use without all its goroutines blocking once. Zero means 20 s.
	SpinLimit time.Duration
	// BlockLimit is the real time that a process may sleep in the kernel during its turn. Zero means 3 s.
	BlockLimit time.Duration
	// TimeLimit is the virtual time that the world may run for. Zero means no limit.
	TimeLimit time.Duration

	// Debugger, if set, gets to stop one machine's processes.
	Debugger *Debugger
}

// An Amendment reaches the driver a time After the origin that it gave driver.ExpectAmendments. That time is above 0.
type Amendment struct {
	After time.Duration
	Input []byte
}

// ErrNoBranch says that a world could not be kept or put back. The same run from the start is not affected.
var ErrNoBranch = errors.New("the world cannot branch")

// A Debugger is called for each process of its machine. While it keeps that process stopped, the whole world waits.
type Debugger struct {
	Machine int
	// From is a time by the world's wall clock. A process waits in its first turn at or after that.
	From time.Time
	// Attach runs on a goroutine of its own. The process waits until it calls release. If it returns false, no later process waits.
	Attach func(pid int, release func()) (again bool)
}

// A Result is what a world left when its driver returned.
type Result struct {
	Output []byte
	// Digest sums up every packet: its bytes, its machines and its virtual time.
	Digest  uint64
	Packets uint64
	// Turns counts the handovers from one process to another.
	Turns uint64
}

// A DriverError says that the driver failed or crashed.
type DriverError struct {
	// How is "exit status 2" or the like.
	How string
	// Log is the end of what the driver printed.
	Log []byte
}

func (e *DriverError) Error() string {
	return fmt.Sprintf("the simulation's driver ended with %s:\n%s", e.How, e.Log)
}
