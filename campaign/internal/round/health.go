package round

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

const (
	// Some timers do not scale with the election timeout: a restarted etcd node may wait over five
	// seconds to repeat a request that a fault lost.
	minPatience      = 15 * time.Second
	patienceTimeouts = 50
	// An impatient round waits for this many election timeouts, which is enough for most clusters.
	impatientTimeouts = 15
)

// AwaitHealth looks at the cluster until it is healthy, a node exits or patience ends. It records
// the best state seen, so that one unlucky last look cannot name the finding.
func (c *Cluster) AwaitHealth(ctx context.Context) bool {
	c.Record.Recovery = c.watch(ctx, false)
	return c.Record.Recovery.Stage() == record.Healthy
}

// awaitRecovery is AwaitHealth that stops writing once every node has served. A follower must catch up
// by itself, and more writes could bring a newer snapshot that frees one that is stuck.
func (c *Cluster) awaitRecovery(ctx context.Context) {
	if c.input.Impatient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, impatientTimeouts*c.input.Timing.Election)
		defer cancel()
	}
	defer c.calmStorms(ctx)()
	c.Record.Recovery = c.watch(ctx, true)
	c.Record.Abandoned = ctx.Err() != nil
}

func (c *Cluster) recoveryTime() time.Duration {
	return max(minPatience, patienceTimeouts*c.input.Timing.Election)
}

// watch looks at the cluster again and again. If it is recovering, it first gets only reads, for up to half of its time.
func (c *Cluster) watch(ctx context.Context, recovering bool) record.Recovery {
	election := c.input.Timing.Election
	patience := c.recoveryTime()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-c.Exited():
			cancel()
		case <-ctx.Done():
		}
	}()
	starved := c.WatchStarvation(ctx)

	defer c.guess.frozen.Store(false)

	began := time.Now()
	var best record.Recovery
	var refused string
	// lowest is the position of the replica that is furthest behind, and rose when that last rose.
	lowest, rose := uint64(0), began
	// Reads cannot come first if finding the leader takes writes, or if there is nothing to read from yet.
	if recovering && slices.Contains(c.target.System.Operations, history.Get) && !c.guess.made.Load() && !c.awaitsSetup() {
		refused = c.awaitReads(ctx, patience/2)
	}
	for {
		// Later looks wait longer, so that a slow answer is not taken for none.
		waited := time.Since(began)
		served := recovering && best.Stage() >= record.Serving
		c.guess.frozen.Store(served)
		if now := c.look(ctx, served, min(patience/5, 3*election+waited/2)); now.Stage() >= best.Stage() {
			best = now
		}
		// Only a cluster that serves the very first write at once was waiting for one, and is not just slow.
		if refused != "" && best.Stage() >= record.Serving && best.Latency() < election && !starved() {
			c.Record.ReadNeededWrite = refused
		}
		refused = ""
		if best.Waited = time.Since(began); best.Settled() || ctx.Err() != nil || c.BrokenClient() != nil {
			return best
		}
		if position := best.LowestPosition(); position > lowest {
			lowest, rose = position, time.Now()
		}
		// A replica that is catching up, however slowly, gets more time.
		catchingUp := best.Stage() == record.Serving && time.Since(rose) < patience/4 && best.Waited < workload.MostPatience*patience
		if best.Waited > patience && !catchingUp {
			best.Starved = starved()
			if best.Stage() < record.Serving {
				// A cluster that does not serve may have diverged as well.
				c.readReplicas(ctx, best, patience/5)
			}
			return best
		}
		time.Sleep(min(election, election/10+waited/20))
	}
}

// awaitReads returns once every node has served a read. If a cluster with a leader refuses them for most
// of the time, it returns what the nodes said last.
func (c *Cluster) awaitReads(ctx context.Context, patience time.Duration) (refused string) {
	election := c.input.Timing.Election
	began := time.Now()
	for ledSince := began; ctx.Err() == nil && c.BrokenClient() == nil; {
		timeout := min(patience/3, 3*election+time.Since(began)/2)
		seen := c.askStatus(ctx, timeout)
		if seen.Stage() < record.Led {
			ledSince = time.Now()
		} else {
			askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *record.NodeState) {
				if c.Serves(state.Leader) {
					state.ReadError = workload.ProbeRead(ctx, c.Clients[node-1], c.target.System.Operations).Error
				}
			})
			if seen.Count(func(n record.NodeState) bool { return n.ReadError != "" }) == 0 {
				return ""
			}
		}
		if time.Since(began) > patience {
			if time.Since(ledSince) > patience*3/4 {
				refused = seen.String()
			}
			break
		}
		time.Sleep(min(election, election/10+time.Since(began)/20))
	}
	return refused
}

func (c *Cluster) askStatus(ctx context.Context, timeout time.Duration) record.Recovery {
	absent := c.absent()
	seen := record.Recovery{Nodes: make([]record.NodeState, len(c.Clients)-len(absent)), Absent: absent}
	var guessedLeader atomic.Bool
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *record.NodeState) {
		status, guessed, err := c.Status(ctx, node)
		// A follower may pass a write on, so a second node that takes one is no second leader.
		if guessed && status.Leader && guessedLeader.Swap(true) {
			status.Leader = false
		}
		state.Leader, state.Term, state.StatusError = status.Leader, status.Term, errorText(err)
	})
	return seen
}

// look asks each node for its status, has it serve a write and a read unless all have served, and reads its replica.
func (c *Cluster) look(ctx context.Context, served bool, timeout time.Duration) record.Recovery {
	seen := c.askStatus(ctx, timeout)
	if seen.Stage() < record.Led && !c.target.System.SetupFirst {
		return seen
	}
	if err := c.runSetup(ctx); err != nil {
		seen.Nodes[0].WriteError = err.Error()
		return seen
	}
	if seen.Stage() < record.Led {
		return seen
	}
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *record.NodeState) {
		if state.Served = served || !c.Serves(state.Leader); state.Served {
			return
		}
		began := time.Now()
		reply := workload.Probe(ctx, c.Clients[node-1], c.target.System.Operations)
		state.Served, state.WriteError, state.Latency = reply.Outcome == history.OK, reply.Error, time.Since(began)
		if state.Served {
			reply = workload.ProbeRead(ctx, c.Clients[node-1], c.target.System.Operations)
			state.Served, state.ReadError = reply.Outcome == history.OK, reply.Error
			state.Latency = max(state.Latency, time.Since(began)-state.Latency)
		}
	})
	// Followers apply the last of those writes a moment after the leader, and another look would write again.
	for try := 0; seen.Stage() >= record.Serving && try < 5; try++ {
		c.readReplicas(ctx, seen, timeout)
		if seen.Settled() || ctx.Err() != nil {
			break
		}
		time.Sleep(timeout / 100 << try)
	}
	return seen
}

// askAll asks every node at once, and lets each answer fill in that node's state.
func askAll(ctx context.Context, seen record.Recovery, timeout time.Duration, ask func(ctx context.Context, node int, state *record.NodeState)) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var all sync.WaitGroup
	for i := range seen.Nodes {
		all.Go(func() { ask(ctx, seen.Number(i), &seen.Nodes[i]) })
	}
	all.Wait()
}

func (c *Cluster) readReplicas(ctx context.Context, seen record.Recovery, timeout time.Duration) {
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *record.NodeState) {
		if replica, err := c.Clients[node-1].Replica(ctx); !errors.Is(err, errors.ErrUnsupported) {
			state.HasReplica, state.ReplicaError = true, errorText(err)
			state.Position, state.Data, state.Metadata = replica.Position, replica.Data, replica.Metadata
		}
	})
}

// latency returns how long the slowest node of a healthy cluster takes over a call. A call just after an
// election may be slow by chance, so a slow one is measured again.
func (c *Cluster) latency(ctx context.Context) time.Duration {
	least := c.Record.Recovery.Latency()
	for try := 0; try < 2 && least > c.input.Timing.Election; try++ {
		again := c.look(ctx, false, minPatience)
		if again.Stage() >= record.Serving {
			least = min(least, again.Latency())
		}
	}
	return least
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
