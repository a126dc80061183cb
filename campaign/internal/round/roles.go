package round

import (
	"context"
	"errors"
	"sync"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// A node is asked for its status this often in an election timeout.
const statusRequestsPerTimeout = 4

// Status asks a node for its role and term. If its system cannot tell, its hooks' last report does. With no such hook either, a
// node leads if it takes a write, or else n1 stands in for the leader.
func (c *Cluster) Status(ctx context.Context, node int) (status system.Status, guessed bool, err error) {
	if status, err = c.Clients[node-1].Status(ctx); !errors.Is(err, errors.ErrUnsupported) {
		return status, false, err
	}
	if events := c.Monitor.Events(time.Now()); c.target.RuleReportsRoles || len(events.Roles) > 0 && !events.RolesFromStatus {
		for _, change := range events.Roles {
			if change.Node == node {
				status = system.Status{Leader: change.Role == record.Leader, Term: change.Term}
			}
		}
		return status, false, nil
	}
	if c.target.System.LeaderOnly {
		return system.Status{Leader: workload.Probe(ctx, c.Clients[node-1], c.target.System.Operations).Outcome == history.OK}, true, nil
	}
	return system.Status{Leader: node == 1}, true, nil
}

// followRoles asks each node for its role until stop is called, unless hooks report it. Faults on the leader,
// triggers on a role and the timeline all need to know who leads. It starts from what the boot has seen.
func (c *Cluster) followRoles(ctx context.Context) (stop func()) {
	if len(c.Monitor.Roles()) > 0 {
		return func() {}
	}
	if _, guessed, _ := c.statusWithin(ctx, 1); guessed && !c.target.System.LeaderOnly {
		return func() {} // the timeline is not to show a leader that nobody has seen
	}
	ctx, cancel := context.WithCancel(ctx)
	var asking sync.WaitGroup
	for i, state := range c.Record.Recovery.Nodes {
		node, known := c.Record.Recovery.Number(i), system.Status{Leader: state.Leader, Term: state.Term}
		c.noteStatus(node, known)
		asking.Go(func() { c.followRole(ctx, node, known) })
	}
	return func() {
		cancel()
		asking.Wait()
	}
}

func (c *Cluster) followRole(ctx context.Context, node int, known system.Status) {
	election := c.input.Timing.Election
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(election / statusRequestsPerTimeout):
		}
		if status, _, err := c.statusWithin(ctx, node); err == nil && status != known {
			known = status
			c.noteStatus(node, status)
		}
	}
}

func (c *Cluster) statusWithin(ctx context.Context, node int) (status system.Status, guessed bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.input.Timing.Election)
	defer cancel()
	return c.Status(ctx, node)
}

func (c *Cluster) noteStatus(node int, status system.Status) {
	role := record.Follower
	if status.Leader {
		role = record.Leader
	}
	c.Monitor.NoteStatus(node, role, status.Term)
}
