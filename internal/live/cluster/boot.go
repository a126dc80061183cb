package cluster

import (
	"context"
	"fmt"
	"time"

	"conan.example/conan/campaign/history"
	"conan.example/conan/targets/system"
)

const readyPatience = 15 * time.Second

// awaitReady waits until the next node may start. A node that exits is left for the oracles to explain.
func (c *Cluster) awaitReady(ctx context.Context, n *node) error {
	if c.config.System.Ready == nil {
		return nil
	}
	election := c.config.Timing.Election
	for began := time.Now(); ; {
		log, err := c.Log(n.Number)
		if err != nil {
			return err
		}
		look, cancel := context.WithTimeout(ctx, readyPatience/3)
		err = c.config.System.Ready(look, n.Node, c.view, log)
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

// SetUp runs the system's setup, unless it has succeeded before.
func (c *Cluster) SetUp(ctx context.Context) error {
	if c.config.System.Setup == nil || c.setUp {
		return nil
	}
	if err := c.config.System.Setup(ctx, c.view); err != nil {
		return fmt.Errorf("setup: %w", err)
	}
	c.setUp = true
	return nil
}

// AskOracle returns what the system's own oracle finds wrong, or "".
func (c *Cluster) AskOracle(ctx context.Context, h history.History) (complaint string, err error) {
	if c.config.System.Oracle == nil {
		return "", nil
	}
	return c.config.System.Oracle(ctx, c.view, h)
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
func (c *Cluster) Serves(leader bool) bool { return leader || !c.config.System.LeaderOnly }
