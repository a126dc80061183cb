package round

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

const readyPatience = 15 * time.Second

// Boot waits for a cluster that has just started to serve, with n1 as its leader if the system can arrange that.
func (c *Cluster) Boot(ctx context.Context) bool {
	if c.AwaitHealth(ctx) && c.leadFromFirstNode(ctx) {
		c.AwaitHealth(ctx)
	}
	// A fault in the boot may outlast the time that a boot gets.
	if c.Injector.HasFired() && !c.Record.Recovery.Settled() && c.sleepUntil(ctx, c.Injector.BusyUntil()) {
		c.AwaitHealth(ctx)
	}
	c.mu.Lock()
	c.served = true
	c.mu.Unlock()
	// If a fault has struck the boot, then what went wrong is for the oracles to judge.
	c.Record.Booted = c.Injector.HasFired() || c.Record.Recovery.Stage() == record.Healthy
	c.Record.NeverServed = c.Record.Booted && c.Record.Recovery.Stage() < record.Serving
	return c.Record.Booted
}

// leadFromFirstNode reports whether it had to ask for a change of leader.
func (c *Cluster) leadFromFirstNode(ctx context.Context) bool {
	if len(c.Record.Recovery.Absent) > 0 {
		return false
	}
	leader := slices.IndexFunc(c.Record.Recovery.Nodes, func(n record.NodeState) bool { return n.Leader })
	mover, ok := c.Clients[leader].(system.Mover)
	if !ok || leader == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*c.input.Timing.Election)
	defer cancel()
	// If it fails, the round is as good with another leader.
	_ = mover.MoveLeader(ctx, c.Clients[0])
	return true
}

// awaitReady waits until the next node may start. A node that exits is left for the oracles to explain.
func (c *Cluster) awaitReady(ctx context.Context, n *node) error {
	if c.target.System.Ready == nil {
		return nil
	}
	election := c.input.Timing.Election
	for began := time.Now(); ; {
		log, err := os.ReadFile(LogPath(c.Dir(), n.Number))
		if err != nil {
			return err
		}
		look, cancel := context.WithTimeout(ctx, readyPatience/3)
		err = c.target.System.Ready(look, n.Node, c.view, log)
		cancel()
		waited := time.Since(began)
		if err == nil {
			return nil
		} else if waited > max(readyPatience, 20*election) {
			return fmt.Errorf("%s was not ready after %s: %w", n.Name, waited.Round(time.Second), err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-c.Exited():
			return nil
		case <-time.After(election/10 + waited/20):
		}
	}
}

// runSetup runs the system's setup, unless it has succeeded before.
func (c *Cluster) runSetup(ctx context.Context) error {
	if !c.awaitsSetup() {
		return nil
	}
	if err := c.target.System.Setup(ctx, c.view); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	c.setUp = true
	return nil
}

// awaitsSetup can be true after the boot, if a fault in it has kept a node from answering.
func (c *Cluster) awaitsSetup() bool { return c.target.System.Setup != nil && !c.setUp }

// AskOracle returns what the system's own oracle finds wrong, or "".
func (c *Cluster) AskOracle(ctx context.Context, h history.History) (complaint string, err error) {
	if c.target.System.Oracle == nil {
		return "", nil
	}
	return c.target.System.Oracle(ctx, c.view, h)
}

// BrokenClient returns why a client no longer works, if one does not.
func (c *Cluster) BrokenClient() error {
	for i, client := range c.Clients {
		if breakable, ok := client.(system.Breakable); ok && breakable.Broken() != nil {
			return fmt.Errorf("the client of %s broke: %w", c.nodes[i].Name, breakable.Broken())
		}
	}
	return nil
}

// Serves reports whether a healthy node in this role must take calls.
func (c *Cluster) Serves(leader bool) bool { return leader || !c.target.System.LeaderOnly }
