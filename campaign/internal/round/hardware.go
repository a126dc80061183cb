package round

import (
	"fmt"
	"slices"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/record"
)

// The faults in this file need simulated machines.

// A node that ends within so many election timeouts of a failed call to its disk is taken to have ended for that.
// Time for which another fault held it up does not count, since it could not have stopped sooner.
const diskGraceTimeouts = 10

// disk is a node's, with what its faults have done. The cluster's mutex guards it.
type disk struct {
	device engine.Disk
	// failing counts the faults that now make it fail, and awaited says that the node has stopped until they are over.
	failing int
	awaited bool
	// corrupt says that a file has been damaged, and lost that the node has since stopped for good.
	corrupt, lost bool
}

func (c *Cluster) mount(n *node) (err error) {
	if c.hardware != nil {
		n.device, err = c.hardware.Mount(n.Node, c.needs.PowerLoss)
	}
	return err
}

// SkewClock implements inject.Machines.
func (c *Cluster) SkewClock(node int, jump time.Duration, rate float64) (heal func()) {
	c.Record.ClockSkewed = true
	return c.hardware.SkewClock(node, jump, rate)
}

// SlowDisk implements inject.Machines.
func (c *Cluster) SlowDisk(node int, by time.Duration) (heal func()) {
	return c.nodes[node-1].device.Slow(by)
}

// FailDisk makes a node's disk full, or broken. If the node stops for that, heal starts it again.
func (c *Cluster) FailDisk(node int, full bool) (heal func()) {
	n := c.nodes[node-1]
	fail := n.device.Break
	if full {
		fail = n.device.Fill
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	mend := fail()
	n.failing, c.Record.BadDisks = n.failing+1, append(c.Record.BadDisks, node)
	return func() {
		mend()
		c.mu.Lock()
		n.failing--
		start := n.failing == 0 && n.awaited
		n.awaited = n.awaited && !start
		c.mu.Unlock()
		if start {
			c.restart(n)
		}
	}
}

// blameDisk reports whether the disk explains why a node has just ended, and whether the node is to start again at once.
func (c *Cluster) blameDisk(n *node, started time.Time, exit record.Exit) (blamed, restart bool) {
	switch {
	case n.failedSince(started) && c.endedForFailure(n, exit):
		n.awaited = n.failing > 0
		return true, !n.awaited
	case n.corrupt && !exit.Requested:
		n.lost = true
		return true, false
	}
	return false, false
}

// endedForFailure reports whether a process ended soon after its disk failed a call, or ended with that call's error.
// The second can come at any time: a program that prepares a file in the background meets the error when it needs the file.
func (c *Cluster) endedForFailure(n *node, exit record.Exit) bool {
	soon := c.Injector.FreeSince(n.Number, n.device.LastFailure()) < diskGraceTimeouts*c.input.Timing.Election
	return soon || record.NamesDiskError(exit.LastWords())
}

// failedSince reports whether the disk has failed a call since then.
func (d *disk) failedSince(then time.Time) bool {
	return d.device != nil && d.device.LastFailure().After(then)
}

// restartAfterDiskFailure restarts the nodes that have outlived a failure of their disk, and reports whether there are
// any. Some systems turn read-only after one, on purpose, and promise to serve only after a restart.
func (c *Cluster) restartAfterDiskFailure() (restarted bool) {
	for _, n := range c.nodes {
		c.mu.Lock()
		failed := n.failedSince(n.started)
		c.mu.Unlock()
		if !failed {
			continue
		}
		if restart := c.Kill(n.Number); restart != nil {
			restart()
			restarted = true
		}
	}
	return restarted
}

// absent lists the nodes that have stopped for good on a corrupt file. The others must recover without them.
func (c *Cluster) absent() (nodes []int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range c.nodes {
		if n.lost {
			nodes = append(nodes, n.Number)
		}
	}
	return nodes
}

// CutPower kills nodes together, and loses some of what they had not synced, even those that were down already.
func (c *Cluster) CutPower(nodes []int) (restart func(), damage []string) {
	return c.damage(nodes, engine.Disk.LosePower)
}

// securePower says that no power cut is to come.
func (c *Cluster) securePower() {
	c.starting.Lock()
	defer c.starting.Unlock()
	for _, n := range c.nodes {
		if n.device != nil {
			n.device.SecurePower()
		}
	}
}

// Corrupt kills a node and damages one of its files. It leaves a majority whole, since no system could survive less,
// and so does nothing in a round that replaces members.
func (c *Cluster) Corrupt(number int) (restart func(), damage []string) {
	c.mu.Lock()
	n, members := c.nodes[number-1], len(c.nodes)
	others := len(slices.DeleteFunc(slices.Clone(c.nodes), func(other *node) bool { return other == n || !other.corrupt }))
	if c.input.Workload.AddsMembers() {
		// A voter that is never started is as good as lost, but also raises the count of members.
		others++
		members++
	}
	allowed := !n.lost && !c.needs.Replace && 2*(others+1) < members
	if allowed {
		n.corrupt, c.Record.BadDisks = true, append(c.Record.BadDisks, number)
	}
	c.mu.Unlock()
	if !allowed {
		return nil, nil
	}
	return c.damage([]int{number}, func(device engine.Disk) ([]string, error) {
		how, err := device.Corrupt(n.written)
		return slices.DeleteFunc([]string{how}, func(line string) bool { return line == "" }), err
	})
}

// damage kills nodes, and lets none start until their files have been dealt with.
func (c *Cluster) damage(nodes []int, do func(engine.Disk) ([]string, error)) (restart func(), damage []string) {
	c.starting.Lock()
	defer c.starting.Unlock()
	var restarts []func()
	for _, node := range nodes {
		if restart := c.Kill(node); restart != nil {
			restarts = append(restarts, restart)
		}
	}
	for _, node := range nodes {
		lines, err := do(c.nodes[node-1].device)
		if err != nil {
			// Files that are half dealt with could make a sound node look wrong.
			c.Record.Failure, c.ended = fmt.Sprintf("damaging the files of n%d: %v", node, err), true
		}
		for _, line := range lines {
			damage = append(damage, fmt.Sprintf("n%d: %s", node, line))
		}
	}
	return func() {
		for _, restart := range restarts {
			restart()
		}
	}, damage
}
