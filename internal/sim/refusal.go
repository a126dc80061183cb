package sim

import (
	"fmt"

	"conan.example/conan/internal/sim/wire"
)

// A Kind is a class of things that the simulation cannot serve. The code under _guest uses the same words.
type Kind string

// The kinds of Refusal.
const (
	Spin     Kind = "spin"     // computing without ever blocking
	Busy     Kind = "busy"     // computing far more than the virtual time allows
	Blocked  Kind = "blocked"  // waiting in a real system call
	Child    Kind = "child"    // starting a process
	Thread   Kind = "thread"   // starting a thread
	UDP      Kind = "udp"      // opening a UDP socket
	DNS      Kind = "dns"      // looking up another machine's name
	Socket   Kind = "socket"   // using a socket from C, or in a way that package net's streams do not
	Limit    Kind = "limit"    // too many connections, packets or bytes of log, or too much virtual time
	Deadlock Kind = "deadlock" // nothing in the world can ever happen again
)

// A Refusal says that a process did something that the simulation cannot serve, which ended its world.
type Refusal struct {
	// Machine is the process's machine. The driver's is 0.
	Machine int
	Kind    Kind
	// What completes a sentence that begins with the process: "opened a UDP socket".
	What string
}

func (r *Refusal) Error() string {
	if r.Machine == 0 {
		return "cannot simulate: Conan's own process in the simulation " + r.What
	}
	if r.Machine >= wire.FirstHelper {
		return "cannot simulate: a driver, setup or oracle command " + r.What
	}
	return fmt.Sprintf("cannot simulate: node n%d %s", r.Machine, r.What)
}
