package overhead

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/live/cluster"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/results"
	"conan.example/conan/targets/system"
)

const (
	blockTime      = 500 * time.Millisecond
	slicesPerBlock = 20
	writeTimeout   = time.Minute
)

var modes = []string{results.Plain, results.FastPath, results.GRPC}

// LatencyTime is about how long Latency takes, building aside.
func LatencyTime(s *system.System, writing time.Duration) time.Duration {
	return writing + time.Duration(len(modes))*(bootTimeouts*s.StockTiming.Election+blockTime)
}

// Latency boots a cluster in each mode, and has them take turns at a block of writes, so that a change
// in the machine's speed falls on all alike. One client writes to the leader, one write at a time.
func (b Bench) Latency(ctx context.Context, writing time.Duration) ([]results.Overhead, error) {
	plain, err := b.config(ctx, true)
	if err != nil {
		return nil, err
	}
	instrumented, err := b.config(ctx, false)
	if err != nil {
		return nil, err
	}
	return b.compare(ctx, plain, instrumented, writing)
}

func (b Bench) compare(ctx context.Context, plain, instrumented cluster.Config, writing time.Duration) (rows []results.Overhead, err error) {
	clusters := make([]*cluster.Cluster, len(modes))
	for i, mode := range modes {
		config := instrumented
		if mode == results.Plain {
			config = plain
		}
		config.GRPCOnly = mode == results.GRPC
		if clusters[i], err = round.Boot(ctx, config); err != nil {
			return nil, fmt.Errorf("booting %s (%s): %w", b.Target, mode, err)
		}
		defer clusters[i].Close()
	}
	defer b.Progress.Done()
	turns := max(1, int(writing/blockTime)/len(modes))
	// Turn 0 warms up, and is not kept.
	for turn := 0; turn <= turns; turn++ {
		blocks, err := b.turn(ctx, clusters)
		if err != nil {
			return nil, fmt.Errorf("timing %s: %w", b.Target, err)
		}
		for i, times := range blocks {
			if slices.Sort(times); turn > 0 {
				rows = append(rows, results.Overhead{
					Run: b.Run, System: b.System.Name, Target: b.Target, Machine: machine(), Mode: modes[i], Block: int64(turn),
					Writes: int64(len(times)), MeanMS: stat.Mean(times, nil),
					MedianMS: stat.Quantile(0.5, stat.Empirical, times, nil), P99MS: stat.Quantile(0.99, stat.Empirical, times, nil),
				})
			}
		}
		b.Progress.Update(turn, turns, fmt.Sprintf("turn %d/%d", turn, turns))
	}
	return rows, nil
}

// turn returns a block for each mode. The plain build and the fast path differ by less than the machine's
// speed drifts in half a second, so their blocks are dealt out in slices, in the order ABBA.
func (b Bench) turn(ctx context.Context, clusters []*cluster.Cluster) (blocks [][]float64, err error) {
	blocks = make([][]float64, len(clusters))
	const slowMode = 2
	leaders := make([]system.Client, len(clusters))
	for i, c := range clusters {
		leader, err := b.leaderOf(ctx, c)
		if err != nil {
			return nil, err
		}
		leaders[i] = c.Clients[leader-1]
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	for slice := 0; slice < 2*slicesPerBlock && err == nil; slice++ {
		i := (slice + 1) / 2 % 2
		blocks[i], err = timeWrites(ctx, leaders[i], blockTime/slicesPerBlock, blocks[i])
	}
	if err == nil {
		blocks[slowMode], err = timeWrites(ctx, leaders[slowMode], blockTime, nil)
	}
	// Followers that are still catching up would slow the next turn.
	for _, client := range clusters[slowMode].Clients {
		write(ctx, client, 0)
	}
	return blocks, err
}

// timeWrites appends the milliseconds that each write took.
func timeWrites(ctx context.Context, leader system.Client, lasts time.Duration, times []float64) ([]float64, error) {
	for began := time.Now(); ; {
		sent := time.Now()
		if reply := write(ctx, leader, len(times)); reply.Outcome != history.OK {
			return nil, fmt.Errorf("a write failed without any fault: %s", reply.Error)
		}
		if times = append(times, milliseconds(time.Since(sent))); time.Since(began) >= lasts {
			return times, nil
		}
	}
}
