package engine

import (
	"context"
	"net"
	"slices"
	"syscall"
	"time"

	"conan.example/conan/internal/child"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// Machines are what one round runs on. They are all that the round's own code knows of an engine.
// Nodes are numbered from 1.
type Machines interface {
	// Dir is an empty folder that lasts as long as the round.
	Dir() string
	Addresses(node int) system.Addresses
	// Start starts a node's process in its folder, and appends its output to the file log.
	Start(node system.Node, launch system.Launch, log string) (Process, error)
	// Listen returns where the nodes' hooks reach the injector, with the address that they are told.
	Listen() (listener net.Listener, address string, err error)
	// Dial and StartCommand give a connection and a process from the clients' side, which no fault touches.
	Dial(ctx context.Context, address string) (net.Conn, error)
	StartCommand(system.Command) (*child.Piped, error)
	// Disturb applies d, on top of any others, until heal is called.
	Disturb(d Disturbance) (heal func())
	// WatchStarvation returns a test of whether, from now on, the nodes have had too little processor time for
	// their timers to mean anything.
	WatchStarvation(context.Context) (starved func() bool)
}

// Hardware is what simulated Machines offer besides.
type Hardware interface {
	// Mount makes a node's folder its disk, before the node first starts.
	Mount(node system.Node, mayLosePower bool) (Disk, error)
	// SkewClock moves a node's wall clock, and multiplies the rate of its clocks, until heal is called.
	SkewClock(node int, jump time.Duration, rate float64) (heal func())
}

// A Disk is where a node keeps its data. Its faults may overlap, and outlast a restart.
type Disk interface {
	// Slow adds to the time of each sync. Break fails every change and sync, and Fill those that need room.
	Slow(by time.Duration) (heal func())
	Break() (heal func())
	Fill() (heal func())
	// LastFailure is when a call of the node's last failed for Break or Fill.
	LastFailure() time.Time
	// LosePower and Corrupt are for a node that is down. They say what they have done to its files.
	LosePower() (lost []string, err error)
	Corrupt(except []string) (how string, err error)
	// SecurePower says that LosePower will not be called again.
	SecurePower()
}

// A Process is one life of a node.
type Process interface {
	Kill()
	// Terminate sends SIGTERM, and does not wait.
	Terminate()
	// Pause stops it until resume is called. Pauses may overlap.
	Pause() (resume func())
	// Wait returns when it has ended: with How and External, or with nil if Kill ended it.
	Wait() *record.Exit
}

// ToldToEnd knows the signals that people and memory watchdogs send. A shell or a JVM exits with 128 more than the signal.
func ToldToEnd(status syscall.WaitStatus) bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, func(signal syscall.Signal) bool {
		return status.Signal() == signal || status.ExitStatus() == 128+int(signal)
	})
}

// Retransmit returns how long TCP is to wait before it sends lost data again. Linux waits 200 ms, beside the usual
// election timeout of a second, so a loss would weigh more under shorter timers if this did not shrink with them.
func Retransmit(election time.Duration) time.Duration { return min(election/5, 200*time.Millisecond) }

// A Disturbance is loss or delay on a node's links.
type Disturbance struct {
	Node int
	// Peers are the other ends of the links. Empty means all.
	Peers           []int
	OnlyIn, OnlyOut bool
	Loss            float64 // the share of packets; 1 cuts the links
	Delay           time.Duration
}
