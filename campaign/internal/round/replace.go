package round

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// A replacementStage is how far a node is in being replaced.
type replacementStage int

const (
	settled replacementStage = iota
	leaving
	joining
)

// membership is a node's, which the cluster's mutex guards.
type membership struct {
	stage replacementStage
	// replaced is when the first member with this number was erased, and gaveUp says that a new one has exited unadmitted.
	replaced time.Time
	gaveUp   bool
}

var errGaveUp = errors.New("the new member exited")

// Replace returns what takes a member out and brings a new one in, as an operator would: one at a time, only where
// the others are a majority, and trying each step until it works.
func (c *Cluster) Replace(number int) (replace func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n := c.nodes[number-1]
	if len(c.nodes) < 3 || !c.served || slices.ContainsFunc(c.nodes, func(other *node) bool { return other.stage != settled }) {
		return nil
	}
	n.stage = leaving
	return func() {
		err := c.replace(n)
		// A new member may find no peer that answers, and then it is thrown away too.
		for errors.Is(err, errGaveUp) && c.patience.Err() == nil {
			err = c.replace(n)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil {
			c.Record.Unreplaced = fmt.Sprintf("n%d: %v", number, err)
		} else {
			n.stage = settled
		}
	}
}

func (c *Cluster) replace(n *node) error {
	members := c.target.System.Membership
	c.setStage(n, leaving)
	if err := c.insist(n, "removing it", members.Remove); err != nil {
		return err
	}
	if err := c.erase(n); err != nil {
		return err
	}
	if err := c.insist(n, "announcing its successor", members.Announce); err != nil {
		return err
	}
	c.setStage(n, joining)
	c.restart(n)
	if err := c.insist(n, "admitting its successor", members.Admit); err != nil {
		return err
	}
	return c.insist(n, "asking its successor", func(ctx context.Context, _ system.Node, clients []system.Client) error {
		// A request that a fault has left hanging must not use up all the time.
		ctx, cancel := context.WithTimeout(ctx, c.recoveryTime()/5)
		defer cancel()
		if c.target.System.LeaderOnly || !slices.Contains(c.target.System.Operations, history.Get) {
			_, _, err := c.Status(ctx, n.Number)
			return err
		}
		if reply := workload.ProbeRead(ctx, clients[n.Number-1], c.target.System.Operations); reply.Outcome != history.OK {
			return errors.New(reply.Error)
		}
		return nil
	})
}

func (c *Cluster) setStage(n *node, to replacementStage) {
	c.mu.Lock()
	defer c.mu.Unlock()
	n.stage, n.gaveUp = to, false
}

// insist repeats a step until it works, the new member exits, or the cluster has had its time to recover.
func (c *Cluster) insist(n *node, doing string, step func(context.Context, system.Node, []system.Client) error) error {
	election := c.input.Timing.Election
	for {
		c.mu.Lock()
		member, gaveUp := n.Node, n.gaveUp
		c.mu.Unlock()
		if gaveUp {
			time.Sleep(election)
			return errGaveUp
		}
		err := step(c.patience, member, c.Clients)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(election / 3):
			continue
		case <-c.patience.Done():
		case <-c.Exited():
		}
		return fmt.Errorf("%s: %w", doing, err)
	}
}

// erase ends a member that has been removed, and gives its node an empty folder and a new name.
func (c *Cluster) erase(n *node) error {
	c.starting.Lock()
	defer c.starting.Unlock()
	if process := c.Process(n.Number); c.Kill(n.Number) != nil && process != nil {
		process.Wait()
	}
	var err error
	if c.needs.PowerLoss {
		// This empties the journal, which must not outlast the files.
		_, err = n.device.LosePower()
	}
	if err = errors.Join(err, os.RemoveAll(n.Dir), os.Mkdir(n.Dir, 0o700)); err != nil {
		c.Record.Failure = fmt.Sprintf("erasing n%d: %v", n.Number, err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if n.replaced.IsZero() {
		n.replaced = time.Now()
	}
	n.Replacements++
	n.Name, n.lives = fmt.Sprintf("n%d-%d", n.Number, n.Replacements+1), 0
	c.view.Nodes = slices.Clone(c.view.Nodes)
	c.view.Nodes[n.Number-1] = n.Node
	return err
}

// forgetSuccessors drops the events that would hold a new member to the votes and commits of the one that it replaced.
func (c *Cluster) forgetSuccessors(events *record.Events) {
	isSuccessor := func(node int, at time.Duration) bool {
		replaced := c.nodes[node-1].replaced
		return !replaced.IsZero() && at >= replaced.Sub(c.Record.Began)
	}
	events.Votes = slices.DeleteFunc(events.Votes, func(v record.Vote) bool { return isSuccessor(v.Voter, v.Time) })
	events.Restores = slices.DeleteFunc(events.Restores, func(r record.Restore) bool { return isSuccessor(r.Node, r.Time) })
	events.Truncations = slices.DeleteFunc(events.Truncations, func(t record.Truncation) bool { return isSuccessor(t.Node, t.Time) })
}
