package round

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/live/cluster"
	"conan.example/conan/internal/live/workload"
	"conan.example/conan/targets/system"
)

const (
	// Some timers do not scale with the election timeout: a restarted etcd node may wait over five
	// seconds to repeat a request that a fault lost.
	minPatience      = 15 * time.Second
	patienceTimeouts = 50
)

// awaitHealth looks at the cluster until it is healthy, a node exits or patience ends. It returns
// the best state seen, so that one unlucky last look cannot name the finding.
func awaitHealth(ctx context.Context, c *cluster.Cluster, config cluster.Config) check.Recovery {
	return watch(ctx, c, config, false)
}

// awaitRecovery is awaitHealth that stops writing once every node has served. A follower must catch up
// by itself, and more writes could bring a newer snapshot that frees one that is stuck.
func awaitRecovery(ctx context.Context, c *cluster.Cluster, config cluster.Config) check.Recovery {
	return watch(ctx, c, config, true)
}

func watch(ctx context.Context, c *cluster.Cluster, config cluster.Config, serveOnce bool) check.Recovery {
	election := config.Timing.Election
	patience := max(minPatience, patienceTimeouts*election)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		select {
		case <-c.Exited():
			cancel()
		case <-ctx.Done():
		}
	}()
	starved := watchStarvation(ctx)
	reads := slices.Contains(config.System.Operations, history.Get)

	var best check.Recovery
	for began := time.Now(); ; {
		// Later looks wait longer, so that a slow answer is not taken for none.
		waited := time.Since(began)
		served := serveOnce && best.Stage() >= check.Serving
		if now := look(ctx, c, reads, served, min(patience/5, 3*election+waited/2)); now.Stage() >= best.Stage() {
			best = now
		}
		if best.Waited = time.Since(began); best.Settled() || ctx.Err() != nil || c.BrokenClient() != nil {
			return best
		}
		if best.Waited > patience {
			best.Starved = starved()
			if best.Stage() < check.Serving {
				// A cluster that does not serve may have diverged as well.
				readReplicas(ctx, c, best, patience/5)
			}
			return best
		}
		time.Sleep(min(election, election/10+waited/20))
	}
}

func look(ctx context.Context, c *cluster.Cluster, reads, served bool, timeout time.Duration) check.Recovery {
	seen := check.Recovery{Nodes: make([]check.NodeState, len(c.Clients))}
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *check.NodeState) {
		status, err := c.Status(ctx, node)
		state.Leader, state.Term, state.StatusError = status.Leader, status.Term, errorText(err)
	})
	if seen.Stage() < check.Led {
		return seen
	}
	if err := c.SetUp(ctx); err != nil {
		seen.Nodes[0].WriteError = err.Error()
		return seen
	}
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *check.NodeState) {
		if state.Served = served || !c.Serves(state.Leader); state.Served {
			return
		}
		began := time.Now()
		reply := workload.Probe(ctx, c.Clients[node-1])
		state.Served, state.WriteError, state.Latency = reply.Outcome == history.OK, reply.Error, time.Since(began)
		if state.Served && reads {
			reply = workload.ProbeRead(ctx, c.Clients[node-1])
			state.Served, state.ReadError = reply.Outcome == history.OK, reply.Error
			state.Latency = max(state.Latency, time.Since(began)-state.Latency)
		}
	})
	// Followers apply the last of those writes a moment after the leader, and another look would write again.
	for try := 0; seen.Stage() >= check.Serving && try < 5; try++ {
		readReplicas(ctx, c, seen, timeout)
		if seen.Settled() || ctx.Err() != nil {
			break
		}
		time.Sleep(timeout / 100 << try)
	}
	return seen
}

// askAll asks every node at once, and lets each answer fill in that node's state.
func askAll(ctx context.Context, seen check.Recovery, timeout time.Duration, ask func(ctx context.Context, node int, state *check.NodeState)) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var all sync.WaitGroup
	for i := range seen.Nodes {
		all.Go(func() { ask(ctx, i+1, &seen.Nodes[i]) })
	}
	all.Wait()
}

func readReplicas(ctx context.Context, c *cluster.Cluster, seen check.Recovery, timeout time.Duration) {
	askAll(ctx, seen, timeout, func(ctx context.Context, node int, state *check.NodeState) {
		if replica, err := c.Clients[node-1].Replica(ctx); !errors.Is(err, errors.ErrUnsupported) {
			state.HasReplica, state.ReplicaError = true, errorText(err)
			state.Position, state.Data, state.Metadata = replica.Position, replica.Data, replica.Metadata
		}
	})
}

// latency returns how long the slowest node of a healthy cluster takes over a call. A call just after an
// election may be slow by chance, so a slow one is measured again.
func latency(ctx context.Context, c *cluster.Cluster, config cluster.Config, seen check.Recovery) time.Duration {
	least := seen.Latency()
	for try := 0; try < 2 && least > config.Timing.Election; try++ {
		again := look(ctx, c, slices.Contains(config.System.Operations, history.Get), false, minPatience)
		if again.Stage() >= check.Serving {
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

// leadFromFirstNode reports whether it had to ask for a change of leader.
func leadFromFirstNode(ctx context.Context, c *cluster.Cluster, seen check.Recovery, election time.Duration) bool {
	leader := slices.IndexFunc(seen.Nodes, func(n check.NodeState) bool { return n.Leader })
	mover, ok := c.Clients[leader].(system.Mover)
	if !ok || leader == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, 3*election)
	defer cancel()
	// If it fails, the round is as good with another leader.
	_ = mover.MoveLeader(ctx, c.Clients[0])
	return true
}
