package cluster

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"conan.example/conan/campaign/check"
	"conan.example/conan/internal/child"
	"conan.example/conan/targets/system"
)

const (
	// An exit keeps this much of what its process printed last.
	exitOutputBytes = 1 << 20
	// Logs are kept in memory where they can be, so a node that writes this much is stopped.
	floodBytes    = 128 << 20
	floodInterval = 200 * time.Millisecond
)

type node struct {
	system.Node
	log     string
	process *child.Process // nil while it is down
	pauses  int
}

func (c *Cluster) launch(n *node) error {
	launch, err := c.config.System.Launch(n.Node, c.view)
	if err != nil {
		return err
	}
	log, err := os.OpenFile(n.log, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	logStart, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	cmd := c.network.Command(context.Background(), n.Number, launch.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = n.Dir, log, log
	cmd.Env = slices.Concat(child.Environment(), cmd.Env, c.preload, launch.Env, []string{
		child.OwnedBy(c.dir), "CONAN_ADDRESS=unix:" + c.socket(), "CONAN_NODE=" + strconv.Itoa(n.Number),
	})
	if !c.config.GRPCOnly {
		cmd.Env = append(cmd.Env, "CONAN_MAP="+c.Monitor.Path(n.Number))
	}
	c.Monitor.Starting(n.Number)
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	c.network.Started(n.Number, process.PID())
	c.mu.Lock()
	n.process, n.pauses = process, 0
	c.mu.Unlock()
	c.watchers.Go(func() { c.watch(n, process, logStart) })
	return nil
}

// watch records how a process ends, unless Conan killed it. Its output begins at logStart.
func (c *Cluster) watch(n *node, process *child.Process, logStart int64) {
	if c.floods(n, process) {
		c.recordExit(check.Exit{Node: n.Number, How: fmt.Sprintf("Conan killed it for writing over %d MiB of log", floodBytes>>20), External: true})
		c.Kill(n.Number)
	}
	state := process.Wait()
	status, _ := state.Sys().(syscall.WaitStatus)
	c.mu.Lock()
	ours := n.process != process
	c.mu.Unlock()
	if ours && status.Signaled() && status.Signal() == syscall.SIGKILL {
		return
	}
	exit := check.Exit{Node: n.Number, How: state.String(), External: toldToEnd(status)}
	if info, err := os.Stat(n.log); err == nil {
		output, _ := readFrom(n.log, max(logStart, info.Size()-exitOutputBytes)) // an exit counts without it too
		exit.Silence = time.Since(info.ModTime())
		exit.Site, exit.Output = signalSite(string(output))
	}
	c.noteShortage()
	if !ours {
		c.noteTakenPort(n)
	}
	c.mu.Lock()
	if n.process == process {
		n.process = nil
	}
	c.mu.Unlock()
	c.recordExit(exit)
}

// toldToEnd knows the signals that people and memory watchdogs send. A shell or a JVM exits with 128 more than the signal.
func toldToEnd(status syscall.WaitStatus) bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, func(signal syscall.Signal) bool {
		return status.Signal() == signal || status.ExitStatus() == 128+int(signal)
	})
}

// floods returns when the process has ended, or its log is too large. Meanwhile it keeps an eye on the machine.
func (c *Cluster) floods(n *node, process *child.Process) bool {
	for {
		select {
		case <-process.Done():
			return false
		case <-time.After(floodInterval):
		}
		c.noteShortage()
		if info, err := os.Stat(n.log); err == nil && info.Size() > floodBytes {
			return true
		}
	}
}

func (c *Cluster) recordExit(exit check.Exit) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.ContainsFunc(c.exits, func(e check.Exit) bool { return !e.Restarted }) {
		close(c.exited)
	}
	c.exits = append(c.exits, exit)
}

// Exited is closed once a node has ended by itself, until RestartCrashed.
func (c *Cluster) Exited() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.exited
}

// RestartCrashed starts the nodes that have ended by themselves, so that a crash hides nothing else that is
// wrong with the cluster. Call it once the injector is healed.
func (c *Cluster) RestartCrashed() {
	c.mu.Lock()
	if len(c.exits) == 0 || slices.ContainsFunc(c.exits, func(e check.Exit) bool { return e.External }) {
		c.mu.Unlock()
		return
	}
	down := map[*node]bool{}
	for i, exit := range c.exits {
		n := c.nodes[exit.Node-1]
		c.exits[i].Restarted, down[n] = true, n.process == nil
	}
	c.exited = make(chan struct{})
	c.mu.Unlock()
	for _, n := range c.nodes {
		if down[n] {
			c.restart(n)
		}
	}
}

func (c *Cluster) restart(n *node) {
	n.Restarted = true
	if err := c.launch(n); err != nil {
		c.recordExit(check.Exit{Node: n.Number, How: fmt.Sprint("could not be started again: ", err), External: true})
	}
}

// PID returns the id of a node's process, or 0 while it is down.
func (c *Cluster) PID(node int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if process := c.nodes[node-1].process; process != nil {
		return process.PID()
	}
	return 0
}

// Kill sends SIGKILL, and returns what starts the node again on the same data, or nil if it was down.
func (c *Cluster) Kill(node int) (restart func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[node-1]
	process := n.process
	if process == nil {
		return nil
	}
	n.process = nil
	process.Signal(syscall.SIGKILL)
	return func() {
		process.Wait()
		c.restart(n)
	}
}

// Pause sends SIGSTOP, and returns what ends this pause, or nil if the node was down. Pauses may overlap.
func (c *Cluster) Pause(node int) (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[node-1]
	process := n.process
	if process == nil {
		return nil
	}
	n.pauses++
	process.Signal(syscall.SIGSTOP)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if n.process != process {
			return
		}
		if n.pauses--; n.pauses == 0 {
			process.Signal(syscall.SIGCONT)
		}
	}
}

// Stop kills every node, and returns the exits that Conan did not cause.
func (c *Cluster) Stop() []check.Exit {
	for _, n := range c.nodes {
		c.Kill(n.Number)
	}
	c.watchers.Wait()
	if c.network != nil && len(c.exits) == 0 {
		if err := c.network.Err(); err != nil {
			c.recordExit(check.Exit{Node: 1, How: "it lost its network: " + err.Error(), External: true})
		}
	}
	return c.exits
}

// Log returns what a node has printed, over all its restarts.
func (c *Cluster) Log(node int) ([]byte, error) { return os.ReadFile(c.nodes[node-1].log) }

func readFrom(path string, offset int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, offset, exitOutputBytes))
}
