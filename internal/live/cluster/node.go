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

	"conan.example/conan/internal/child"
	"conan.example/conan/targets/system"
)

const (
	// Of a longer log only the end is read, where a crash would be.
	maxLogBytes = 8 << 20
	// Logs are kept in memory where they can be, so a node that writes this much is stopped.
	floodBytes    = 128 << 20
	floodInterval = 200 * time.Millisecond
)

type node struct {
	system.Node
	log     string
	process *child.Process // nil while it is down
	pauses  int
	starts  int
}

// An Exit is the end of a node's process that Conan did not cause.
type Exit struct {
	Node int
	// How is "exit status 2", "signal: aborted" or the like.
	How string
	// External says that the node is not to blame: it was killed from outside, or could not be started.
	External bool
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
	cmd := c.network.Command(context.Background(), n.Number, launch.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = n.Dir, log, log
	cmd.Env = slices.Concat(child.Environment(), cmd.Env, launch.Env, []string{
		child.OwnedBy(c.dir), "CONAN_ADDRESS=unix:" + c.socket(), "CONAN_NODE=" + strconv.Itoa(n.Number),
	})
	if !c.config.GRPCOnly {
		cmd.Env = append(cmd.Env, "CONAN_MAP="+c.Monitor.Path(n.Number))
	}
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	c.network.Started(n.Number, process.PID())
	c.mu.Lock()
	n.process, n.pauses = process, 0
	n.starts++
	c.mu.Unlock()
	c.watchers.Go(func() { c.watch(n, process) })
	return nil
}

func (c *Cluster) watch(n *node, process *child.Process) {
	if n.floods(process) {
		c.mu.Lock()
		c.recordExit(Exit{Node: n.Number, How: fmt.Sprintf("Conan killed it for writing over %d MiB of log", floodBytes>>20), External: true})
		c.mu.Unlock()
		c.Kill(n.Number)
	}
	state := process.Wait()
	status, _ := state.Sys().(syscall.WaitStatus)
	killed := status.Signaled() && status.Signal() == syscall.SIGKILL
	c.mu.Lock()
	defer c.mu.Unlock()
	ours := n.process != process
	if !ours {
		n.process = nil
	}
	if !ours || !killed {
		exit := Exit{Node: n.Number, How: state.String(), External: toldToEnd(status)}
		// The node may have had no room to log why.
		if child.DiskFull(c.dir) {
			exit.How, exit.External = exit.How+", with no space left in the scratch folder", true
		}
		c.recordExit(exit)
	}
}

// toldToEnd knows the signals that people and memory watchdogs send. A shell or a JVM exits with 128 more than the signal.
func toldToEnd(status syscall.WaitStatus) bool {
	return slices.ContainsFunc([]syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP}, func(signal syscall.Signal) bool {
		return status.Signal() == signal || status.ExitStatus() == 128+int(signal)
	})
}

// floods returns when the process has ended, or its log is too large.
func (n *node) floods(process *child.Process) bool {
	for {
		select {
		case <-process.Done():
			return false
		case <-time.After(floodInterval):
		}
		if info, err := os.Stat(n.log); err == nil && info.Size() > floodBytes {
			return true
		}
	}
}

func (c *Cluster) recordExit(exit Exit) {
	if c.exits = append(c.exits, exit); len(c.exits) == 1 {
		close(c.exited)
	}
}

// Exited is closed at the first Exit.
func (c *Cluster) Exited() <-chan struct{} { return c.exited }

// PID returns the id of a node's process, or 0 while it is down.
func (c *Cluster) PID(node int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if process := c.nodes[node-1].process; process != nil {
		return process.PID()
	}
	return 0
}

// Starts returns how many processes a node has had.
func (c *Cluster) Starts(node int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nodes[node-1].starts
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
		n.Restarted = true
		if err := c.launch(n); err != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.recordExit(Exit{Node: node, How: fmt.Sprint("could not be started again: ", err), External: true})
		}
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
func (c *Cluster) Stop() []Exit {
	for _, n := range c.nodes {
		c.Kill(n.Number)
	}
	c.watchers.Wait()
	if c.network != nil && len(c.exits) == 0 {
		if err := c.network.Err(); err != nil {
			c.recordExit(Exit{Node: 1, How: "it lost its network: " + err.Error(), External: true})
		}
	}
	return c.exits
}

// Log returns what a node has printed, over all its restarts.
func (c *Cluster) Log(node int) ([]byte, error) {
	file, err := os.Open(c.nodes[node-1].log)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	log := make([]byte, min(size, maxLogBytes))
	_, err = file.ReadAt(log, size-int64(len(log)))
	return log, err
}
