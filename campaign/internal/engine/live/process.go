package live

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

const (
	// Logs are kept in memory where they can be, so a node that writes this much is stopped.
	floodBytes = 128 << 20
	// A running node's log, and the machine, are looked at this often.
	lookInterval = 200 * time.Millisecond
)

// A process implements engine.Process.
type process struct {
	*child.Process
	killed atomic.Bool
	// exit is set before ended is closed.
	exit  *record.Exit
	ended chan struct{}

	mu     sync.Mutex
	pauses int
}

func (m *machines) Start(node system.Node, launch system.Launch, logPath string) (engine.Process, error) {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd := m.Command(context.Background(), node.Number, launch.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = node.Dir, log, log
	cmd.Env = slices.Concat(child.Environment(), cmd.Env, m.preload, launch.Env, []string{child.OwnedBy(m.dir)})
	p := &process{ended: make(chan struct{})}
	if p.Process, err = child.Start(cmd); err != nil {
		return nil, err
	}
	m.Started(node.Number, p.PID())
	go func() {
		defer close(p.ended)
		p.exit = m.watch(p, node, logPath)
	}()
	return p, nil
}

// watch returns how a process ends, or nil if Kill ends it.
func (m *machines) watch(p *process, node system.Node, log string) *record.Exit {
	for running := true; running; {
		select {
		case <-p.Done():
			running = false
		case <-time.After(lookInterval):
			m.noteShortage()
			if info, err := os.Stat(log); err == nil && info.Size() > floodBytes {
				p.Signal(syscall.SIGKILL)
				p.Process.Wait()
				return &record.Exit{How: fmt.Sprintf("Conan killed it for writing over %d MiB of log", floodBytes>>20), External: true}
			}
		}
	}
	state := p.Process.Wait()
	status, _ := state.Sys().(syscall.WaitStatus)
	if p.killed.Load() && status.Signaled() && status.Signal() == syscall.SIGKILL {
		return nil
	}
	m.noteShortage()
	m.noteTakenPort(node)
	return &record.Exit{How: state.String(), External: engine.ToldToEnd(status)}
}

func (p *process) Wait() *record.Exit {
	<-p.ended
	return p.exit
}

func (p *process) Kill() {
	p.killed.Store(true)
	p.Signal(syscall.SIGKILL)
}

func (p *process) Terminate() { p.Signal(syscall.SIGTERM) }

func (p *process) Pause() (resume func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pauses++
	p.Signal(syscall.SIGSTOP)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.pauses--; p.pauses == 0 {
			p.Signal(syscall.SIGCONT)
		}
	}
}
