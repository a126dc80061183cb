package round

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// An exit keeps this much of what its process printed last.
const exitOutputBytes = 1 << 20

type node struct {
	system.Node
	process engine.Process // nil while it is down
	// started is when its last process did, and lives how many it has had.
	started time.Time
	lives   int
	// terminated is the last process that was asked to shut down.
	terminated engine.Process
	// written names the files that each start writes anew in its folder.
	written []string
	disk
	membership
}

// LogPath returns the file in a round's folder that has what a node printed, over all its restarts.
func LogPath(dir string, node int) string { return filepath.Join(dir, fmt.Sprintf("n%d.log", node)) }

// DataPath returns a node's own folder in a round's folder.
func DataPath(dir string, node int) string { return filepath.Join(dir, fmt.Sprint("n", node)) }

// launchUnlessUp is safe for all the faults that may want a node started at the same time.
func (c *Cluster) launchUnlessUp(n *node) error {
	c.starting.Lock()
	defer c.starting.Unlock()
	c.mu.Lock()
	wanted := !c.ended && n.process == nil && !n.lost && n.stage != leaving
	// A node that is struck in the boot may not have joined yet, so it gets its first command again.
	n.Restarted = n.lives > 0 && (c.served || !c.input.Sequence.BeginsInBoot())
	c.mu.Unlock()
	if !wanted {
		return nil
	}
	return c.launch(n)
}

func (c *Cluster) launch(n *node) error {
	launch, err := c.target.System.Launch(n.Node, c.view)
	if err != nil {
		return err
	}
	launch.Env = append(launch.Env, "CONAN_ADDRESS="+c.injectorAddress, "CONAN_NODE="+strconv.Itoa(n.Number))
	if !c.target.GRPCOnly {
		launch.Env = append(launch.Env, "CONAN_MAP="+c.Monitor.Path(n.Number), "CONAN_TRACE="+c.trace)
	}
	if first := slices.Index(c.target.Points, fault.DiskMarkers()[0]); first >= 0 {
		launch.Env = append(launch.Env, "CONAN_DISK_MARKERS="+strconv.Itoa(first))
	}
	if c.target.HooksWrites {
		launch.Env = append(launch.Env, "CONAN_HOOK_WRITES=1")
	}
	log, logStart := LogPath(c.Dir(), n.Number), int64(0)
	if info, err := os.Stat(log); err == nil {
		logStart = info.Size()
	}
	c.Monitor.Starting(n.Number)
	// Read the clock first: by the time Start returns, the process may already have met a failing disk.
	started := time.Now()
	process, err := c.Start(n.Node, launch, log)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	n.process, n.started, n.lives, n.written = process, started, n.lives+1, launch.Written
	if n.lives > 1 {
		c.Record.Restarts = append(c.Record.Restarts, record.Restart{Node: n.Number, At: started})
	}
	c.watchers.Go(func() {
		if exit := process.Wait(); exit != nil {
			exit.Output, exit.Silence = lastOutput(log, logStart)
			if c.recordExit(n, process, started, *exit) {
				c.restart(n)
			}
		}
	})
	return nil
}

// lastOutput returns the end of what was written to a log from an offset on, and how long ago. An exit counts without them too.
func lastOutput(log string, from int64) (output string, silence time.Duration) {
	file, err := os.Open(log)
	if err != nil {
		return "", 0
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0
	}
	text, _ := io.ReadAll(io.NewSectionReader(file, max(from, info.Size()-exitOutputBytes), exitOutputBytes))
	return string(text), time.Since(info.ModTime())
}

// recordExit reports whether the node is to start again at once. A fault may have started its next process already.
func (c *Cluster) recordExit(n *node, process engine.Process, started time.Time, exit record.Exit) (restart bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if n.process == process {
		n.process = nil
	}
	exit.Node, exit.At = n.Number, time.Now()
	if process != nil && (process == n.terminated || n.stage == leaving) {
		exit.Requested, exit.Leaving, exit.External = true, n.stage == leaving, false
	}
	if !exit.External {
		exit.BadDisk, restart = c.blameDisk(n, started, exit)
	}
	if n.stage == joining && !exit.Requested && !exit.BadDisk && !exit.External {
		exit.Joining, n.gaveUp = true, true
	}
	exit.Restarted = exit.Requested || exit.BadDisk || exit.Joining
	if !exit.Restarted && !slices.ContainsFunc(c.Record.Exits, func(e record.Exit) bool { return !e.Restarted }) {
		close(c.exited)
	}
	c.Record.Exits = append(c.Record.Exits, exit)
	return restart && !exit.Requested
}

// Exited is closed once a node has ended by itself, until it is started again.
func (c *Cluster) Exited() <-chan struct{} {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.exited
}

// restartCrashed starts the nodes that have ended by themselves, so that a crash hides nothing else that is
// wrong with the cluster. The injector must be healed.
func (c *Cluster) restartCrashed() {
	c.mu.Lock()
	exits := c.Record.Exits
	if len(exits) == 0 || slices.ContainsFunc(exits, func(e record.Exit) bool { return e.External }) {
		c.mu.Unlock()
		return
	}
	for i := range exits {
		exits[i].Restarted = true
	}
	c.exited = make(chan struct{})
	down := slices.DeleteFunc(slices.Clone(c.nodes), func(n *node) bool { return n.process != nil })
	c.mu.Unlock()
	for _, n := range down {
		c.restart(n)
	}
}

func (c *Cluster) restart(n *node) {
	if err := c.launchUnlessUp(n); err != nil {
		c.recordExit(n, nil, time.Now(), record.Exit{How: fmt.Sprint("could not be started again: ", err), External: true})
	}
}

// Process returns a node's process, or nil while it is down.
func (c *Cluster) Process(node int) engine.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.nodes[node-1].process
}

// Kill sends SIGKILL, and returns what starts the node again on the same data, or nil if it was down.
func (c *Cluster) Kill(node int) (restart func()) {
	c.mu.Lock()
	n := c.nodes[node-1]
	process := n.process
	n.process = nil
	c.mu.Unlock()
	if process == nil {
		return nil
	}
	process.Kill()
	return func() {
		process.Wait()
		c.restart(n)
	}
}

// A node that has not shut down after so many election timeouts is killed, as a service manager would do.
const shutdownTimeouts = 20

// Terminate sends SIGTERM, and returns what waits for the node to end and starts it again, or nil if it was down or ending.
func (c *Cluster) Terminate(node int) (restart func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[node-1]
	process := n.process
	if process == nil || process == n.terminated {
		return nil
	}
	n.terminated = process
	process.Terminate()
	var overdue atomic.Bool
	deadline := time.AfterFunc(shutdownTimeouts*c.input.Timing.Election, func() {
		overdue.Store(true)
		process.Kill()
	})
	return func() {
		defer deadline.Stop()
		// A fault that has killed it meanwhile also starts it.
		if process.Wait() == nil && !overdue.Load() {
			return
		}
		c.mu.Lock()
		if n.process == process {
			n.process = nil
		}
		c.mu.Unlock()
		c.restart(n)
	}
}

// Recovering reports whether a node has been started again within the last election timeout.
func (c *Cluster) Recovering(node int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[node-1]
	return n.lives > 1 && time.Since(n.started) < c.input.Timing.Election
}

// Pause sends SIGSTOP, and returns what ends this pause, or nil if the node was down.
func (c *Cluster) Pause(node int) (resume func()) {
	if process := c.Process(node); process != nil {
		return process.Pause()
	}
	return nil
}

func (c *Cluster) killAll() {
	c.starting.Lock()
	c.ended = true
	c.starting.Unlock()
	for _, n := range c.nodes {
		c.Kill(n.Number)
	}
	c.watchers.Wait()
}
