package workload

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A client makes one call at a time, through one node.
type client struct {
	*Workload
	ctx      context.Context
	id, node int
	timeout  time.Duration
	random   *rand.Rand

	// serial counts its turns, and register is the key of this one.
	serial   int
	register string
	leases   []uint64
}

func (c *client) run(readOnly bool) {
	// While writes hang only the readers call, so they use each way to read the keys that the mix has.
	otherReads := slices.DeleteFunc(slices.Clone(c.deck), func(a action) bool { return !slices.Contains(rangeReads, a.name) })
	for c.serial = 1; rest(c.running, c.random, c.settings.restAfter(c.recorded())); c.serial++ {
		c.register = register(c.random.IntN(c.settings.Keys))
		switch {
		case !readOnly:
			pick(c.random, c.deck...).do(c)
		case len(otherReads) > 0 && c.random.IntN(2) == 0:
			pick(c.random, otherReads...).do(c)
		default:
			c.plainCall(history.Get)
		}
	}
}

// rest sleeps for a random time with that mean, and reports false if ctx ended first.
func rest(ctx context.Context, random *rand.Rand, mean time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(time.Duration(random.Int64N(2 * int64(mean)))):
		return ctx.Err() == nil
	}
}

func (c *client) do(call history.Call) history.Reply {
	ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
	defer cancel()
	operation := history.Operation{Client: c.id, Node: c.node, Call: call, Start: time.Since(c.start)}
	if call.Kind == history.Transfer {
		operation.Reply = c.takeLead(ctx)
	} else {
		operation.Reply = c.clients[c.node-1].Do(ctx, c.padding.call(call))
	}
	operation.End = time.Since(c.start)
	c.padding.strip(call.Kind, &operation.Reply)
	if call.Kind == history.Records {
		operation.Read = WithoutProbes(operation.Read)
	}
	// Whatever a client library makes of being cancelled is no fault of the node's.
	operation.Unexpected = operation.Unexpected && !errors.Is(ctx.Err(), context.Canceled)
	c.known.learn(operation)
	c.record(operation)
	return operation.Reply
}

func (c *client) takeLead(ctx context.Context) history.Reply {
	leader := slices.IndexFunc(c.clients, func(other system.Client) bool {
		status, err := other.Status(ctx)
		return err == nil && status.Leader
	})
	if leader < 0 {
		return history.Reply{Outcome: history.Failed, Error: "no node says that it leads"}
	}
	if err := c.clients[leader].(system.Mover).MoveLeader(ctx, c.clients[c.node-1]); err != nil {
		return history.Reply{Outcome: history.Unknown, Error: err.Error()}
	}
	return history.Reply{Outcome: history.OK}
}
