package overhead

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/system"
)

const (
	blockTime      = 500 * time.Millisecond
	slicesPerBlock = 20
	writeTimeout   = time.Minute
)

var modes = []string{results.Plain, results.FastPath, results.GRPC}

// LatencyTime is about how long Latency takes, building aside.
func (b Bench) LatencyTime(writing time.Duration) time.Duration {
	return writing + time.Duration(len(modes))*(bootTimeouts*b.System.StockTiming.Election+blockTime)
}

// Latency boots a cluster in each mode, and has them take turns at a block of writes, so that a change
// in the machine's speed falls on all alike. One client writes to the leader, one write at a time.
func (b Bench) Latency(ctx context.Context, writing time.Duration) ([]results.Overhead, error) {
	plain, err := b.open(ctx, true)
	if err != nil {
		return nil, err
	}
	instrumented, err := b.open(ctx, false)
	if err != nil {
		return nil, err
	}
	return b.compare(ctx, plain, instrumented, writing)
}

func (b Bench) compare(ctx context.Context, plain, instrumented *lab.Lab, writing time.Duration) (rows []results.Overhead, err error) {
	clusters := make([]*live.Cluster, len(modes))
	for i, mode := range modes {
		l := instrumented
		if mode == results.Plain {
			l = plain
		}
		l.GRPCOnly = mode == results.GRPC
		if clusters[i], err = l.Boot(ctx, l.Input(b.Nodes)); err != nil {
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
func (b Bench) turn(ctx context.Context, clusters []*live.Cluster) (blocks [][]float64, err error) {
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
