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
			return best
		}
		time.Sleep(min(election, election/10+waited/20))
	}
}

func look(ctx context.Context, c *cluster.Cluster, reads, served bool, timeout time.Duration) check.Recovery {
	seen := check.Recovery{Nodes: make([]check.NodeState, len(c.Clients))}
	askAll := func(ask func(ctx context.Context, node int, state *check.NodeState)) {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		var all sync.WaitGroup
		for i := range seen.Nodes {
			all.Go(func() { ask(ctx, i+1, &seen.Nodes[i]) })
		}
		all.Wait()
	}
	askAll(func(ctx context.Context, node int, state *check.NodeState) {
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
	askAll(func(ctx context.Context, node int, state *check.NodeState) {
		if state.Served = served || !c.Serves(state.Leader); state.Served {
			return
		}
		reply := workload.Probe(ctx, c.Clients[node-1])
		state.Served, state.WriteError = reply.Outcome == history.OK, reply.Error
		if state.Served && reads {
			reply = workload.ProbeRead(ctx, c.Clients[node-1])
			state.Served, state.ReadError = reply.Outcome == history.OK, reply.Error
		}
	})
	// Followers apply the last of those writes a moment after the leader, and another look would write again.
	for try := 0; seen.Stage() >= check.Serving && try < 5; try++ {
		askAll(func(ctx context.Context, node int, state *check.NodeState) {
			if replica, err := c.Clients[node-1].Replica(ctx); !errors.Is(err, errors.ErrUnsupported) {
				state.Position, state.Data, state.ReplicaError = replica.Position, replica.Data, errorText(err)
				state.Metadata = replica.Metadata
			}
		})
		if seen.Settled() || ctx.Err() != nil {
			break
		}
		time.Sleep(timeout / 100 << try)
	}
	return seen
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
