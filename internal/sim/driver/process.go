package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"conan.example/conan/internal/sim/wire"
)

// A Command describes a machine's process. Starting it again after it has ended is a restart on the same data.
type Command struct {
	Machine int
	// Program is a name in sim.World.Programs, and becomes the process's argv[0]. Args follow it.
	Program string
	Args    []string
	// Env is the whole environment, apart from defaults for TZ, HOME and TMPDIR.
	Env []string
	// Dir is the working directory, which must exist. Log is the file to which standard output and error are
	// appended, or empty to discard them. Both are under Root, or relative to it.
	Dir, Log string
}

// A Process is one run of a Command.
type Process struct {
	machine int
	killed  atomic.Bool
	exit    atomic.Pointer[Exit]
	done    chan struct{}
}

// An Exit says how a process ended.
type Exit struct {
	Status syscall.WaitStatus
	// Killed says that Kill ended it.
	Killed bool
	At     time.Time
}

// String returns "exit status 2", "signal: killed" or the like, as os.ProcessState does.
func (e Exit) String() string {
	if e.Status.Signaled() {
		return "signal: " + e.Status.Signal().String()
	}
	return fmt.Sprint("exit status ", e.Status.ExitStatus())
}

var (
	// hostMu keeps a request to the host together with the change to the world that goes with it.
	hostMu   sync.Mutex
	latest   = map[int]*Process{} // by machine
	hostFile = sync.OnceValue(func() *os.File { return os.NewFile(wire.HostFD, "host") })
)

// ask waits for the host in real time. The whole world stands still meanwhile.
func ask(request wire.Request) (reply wire.Reply, err error) {
	if err = json.NewEncoder(hostFile()).Encode(request); err == nil {
		err = json.NewDecoder(hostFile()).Decode(&reply)
	}
	if reply.Error != "" {
		err = errors.New(reply.Error)
	}
	return reply, err
}

// Start starts a process, which begins to run a few virtual milliseconds later. A machine has one process at a time.
func Start(c Command) (*Process, error) {
	if theKernel == nil {
		return nil, errNotSimulated
	}
	hostMu.Lock()
	defer hostMu.Unlock()
	if p := latest[c.Machine]; p != nil && p.running() {
		return nil, fmt.Errorf("starting %s: machine %d already has a process", c.Program, c.Machine)
	}
	if _, err := ask(wire.Request{Machine: c.Machine, Program: c.Program, Args: c.Args, Env: c.Env, Dir: c.Dir, Log: c.Log}); err != nil {
		return nil, fmt.Errorf("starting %s on machine %d: %w", c.Program, c.Machine, err)
	}
	p := &Process{machine: c.Machine, done: make(chan struct{})}
	latest[c.Machine] = p
	theKernel.admit(c.Machine, p.ended)
	return p, nil
}

// ended is called between turns, and so must not wait for a lock.
func (p *Process) ended(status syscall.WaitStatus) {
	p.exit.Store(&Exit{Status: status, Killed: p.killed.Load(), At: time.Now()})
	close(p.done)
}

func (p *Process) running() bool { return p.exit.Load() == nil }

// Kill sends SIGKILL, and returns when the process is gone. What it had written to its sockets still arrives,
// and then its peers see the connections closed or reset. Killing a process that has ended does nothing.
func (p *Process) Kill() {
	hostMu.Lock()
	defer hostMu.Unlock()
	if !p.running() {
		return
	}
	p.killed.Store(true)
	if _, err := ask(wire.Request{Machine: p.machine, Kill: true}); err != nil {
		panic(fmt.Sprint("the simulation's host is gone: ", err))
	}
	theKernel.reap()
}

// Terminate sends SIGTERM and returns at once. The signal goes to the program's os/signal handlers, or ends
// it if it has none. A paused process gets it when it resumes. Terminating a process that has ended does nothing.
func (p *Process) Terminate() {
	if p.running() {
		theKernel.terminate(p.machine)
	}
}

// Pause stops the process as SIGSTOP would, until resume is called. Its clock goes on, and its machine
// still accepts connections and buffers data. Pauses may overlap.
func (p *Process) Pause() (resume func()) {
	change := func(by int) {
		if p.running() {
			theKernel.pause(p.machine, by)
		}
	}
	change(+1)
	return sync.OnceFunc(func() { change(-1) })
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns how the process ended, once it has.
func (p *Process) Wait() Exit {
	<-p.done
	return *p.exit.Load()
}
