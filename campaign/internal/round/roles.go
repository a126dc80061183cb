package round

import (
	"context"
	"sync"
	"time"

	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// A node is asked for its status this often in an election timeout.
const statusRequestsPerTimeout = 4

// followRoles asks each node for its role until stop is called, unless hooks report it. Faults on the leader,
// triggers on a role and the timeline all need to know who leads. It starts from what the boot has seen.
func (c *Cluster) followRoles(ctx context.Context) (stop func()) {
	if len(c.Monitor.Roles()) > 0 {
		return func() {}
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
		request, cancel := context.WithTimeout(ctx, election)
		if status, err := c.Clients[node-1].Status(request); err == nil && status != known {
			known = status
			c.noteStatus(node, status)
		}
		cancel()
	}
}

func (c *Cluster) noteStatus(node int, status system.Status) {
	role := record.Follower
	if status.Leader {
		role = record.Leader
	}
	c.Monitor.NoteStatus(node, role, status.Term)
}
