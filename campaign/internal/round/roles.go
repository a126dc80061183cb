package round

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// A node is asked for its status this often in an election timeout.
const statusRequestsPerTimeout = 4

// Status asks a node for its role and term. If its system cannot tell, its hooks' last report does. With no such hook either, a
// node leads if it takes a write, or else the first node stands in for the leader.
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
	status.Leader, err = c.seemsToLead(ctx, node)
	return status, true, err
}

// A guess is what is known of the leader where only a write can tell.
type guess struct {
	// made says that writes have been used so, and leader is the node that last took one.
	made   atomic.Bool
	leader atomic.Int64
	// frozen says that no more are to be made, since they could free a follower that is stuck.
	frozen atomic.Bool
}

func (c *Cluster) seemsToLead(ctx context.Context, node int) (bool, error) {
	if !c.target.System.LeaderOnly {
		return node == record.Recovery{Absent: c.absent()}.Number(0), nil
	}
	if c.guess.frozen.Load() {
		return c.guess.leader.Load() == int64(node), nil
	}
	c.guess.made.Store(true)
	reply := workload.Probe(ctx, c.Clients[node-1], c.target.System.Operations)
	if reply.Outcome == history.OK {
		c.guess.leader.Store(int64(node))
		return true, nil
	}
	// A refusal is an answer, and silence is none.
	return false, ctx.Err()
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
