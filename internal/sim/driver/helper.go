package driver

import (
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"conan.example/conan/internal/sim/wire"
)

// A Helper is a process that is no node, such as a client. It has a machine of its own, whose traffic is never disturbed.
type Helper struct {
	*Process
	// Input and Output are the other ends of its standard input and output.
	Input, Output net.Conn
}

const connectPatience = 5 * time.Second

var helperMu sync.Mutex

// StartHelper starts a command on a free machine. Only its standard error goes to the command's Log.
func StartHelper(c Command) (helper Helper, err error) {
	helperMu.Lock()
	defer helperMu.Unlock()
	if c.Machine = freeHelperMachine(); c.Machine == 0 {
		return helper, fmt.Errorf("starting %s: a world has room for %d helpers at a time", c.Program, wire.Seats-wire.FirstHelper)
	}
	var listeners [2]net.Listener
	for fd := range listeners {
		if listeners[fd], err = net.Listen("tcp", fmt.Sprint(Host(0), ":", wire.HelperPorts+2*(c.Machine-wire.FirstHelper)+fd)); err != nil {
			return helper, err
		}
		defer listeners[fd].Close()
	}
	if helper.Process, err = Start(c); err != nil {
		return helper, err
	}
	// The process connects before any of the program's own code runs.
	var outputErr error
	helper.Input, err = acceptStream(listeners[0], helper.Process)
	helper.Output, outputErr = acceptStream(listeners[1], helper.Process)
	return helper, errors.Join(err, outputErr)
}

// acceptStream gives an empty stream for a helper that has ended before its connection was made.
func acceptStream(listener net.Listener, helper *Process) (net.Conn, error) {
	if err := listener.(*net.TCPListener).SetDeadline(time.Now().Add(connectPatience)); err != nil {
		return nil, err
	}
	stream, err := listener.Accept()
	if errors.Is(err, os.ErrDeadlineExceeded) && !helper.running() {
		ours, theirs := net.Pipe()
		return ours, theirs.Close()
	}
	return stream, err
}

func freeHelperMachine() int {
	hostMu.Lock()
	defer hostMu.Unlock()
	for machine := wire.FirstHelper; machine < wire.Seats; machine++ {
		if p := latest[machine]; p == nil || !p.running() {
			return machine
		}
	}
	return 0
}
