// Package child starts processes, and hands out scratch folders, that do not outlive Conan, even
// when it is killed. It imports nothing of Conan's.
package child

import (
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"
)

// A Process leads a process group of its own, which a Ctrl-C at the terminal does not reach.
type Process struct {
	cmd  *exec.Cmd
	done chan struct{}
}

// The parent-death signal comes when the thread that forked ends, so one thread forks, and never does.
var forker = sync.OnceValue(func() chan<- func() {
	requests := make(chan func())
	go func() {
		runtime.LockOSThread()
		for fork := range requests {
			fork()
		}
	}()
	return requests
})

// Start starts cmd. Whatever it leaves in its group is killed when it ends.
func Start(cmd *exec.Cmd) (*Process, error) {
	watcher, err := theJanitor()
	if err != nil {
		return nil, err
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	// First, so that an owner that the caller names wins.
	cmd.Env = append([]string{OwnedBy(watcher.scratch)}, cmd.Environ()...)
	dieWithParent(cmd.SysProcAttr)
	started := make(chan error)
	forker() <- func() { started <- cmd.Start() }
	if err := <-started; err != nil {
		return nil, err
	}
	p := &Process{cmd: cmd, done: make(chan struct{})}
	watcher.tell(p.PID())
	go func() {
		_ = cmd.Wait()
		p.Signal(syscall.SIGKILL)
		watcher.tell(-p.PID())
		close(p.done)
	}()
	return p, nil
}

// PID returns the id of the process and of its group.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal signals the whole group, unless the process has ended.
func (p *Process) Signal(signal syscall.Signal) {
	select {
	case <-p.done:
	default:
		_ = syscall.Kill(-p.PID(), signal)
	}
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait returns how the process ended, once it has.
func (p *Process) Wait() *os.ProcessState {
	<-p.done
	return p.cmd.ProcessState
}

// Environment returns the part of Conan's environment that a target's processes get. The rest could
// hold keys, or settings meant for the user's own servers.
func Environment() []string {
	var env []string
	for _, name := range []string{"PATH", "HOME", "USER", "LANG", "TZ", "TMPDIR", "LD_LIBRARY_PATH", "JAVA_HOME"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
