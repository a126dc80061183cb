package overhead

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"conan.example/conan/campaign/cluster"
	"conan.example/conan/campaign/history"
	"conan.example/conan/campaign/round"
	"conan.example/conan/results"
	"conan.example/conan/targets/system"
)

const (
	blockTime    = 500 * time.Millisecond
	writeTimeout = time.Minute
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
		for place := range modes {
			// Six turns go through all six orders, so that no mode always follows the same other.
			i := (turn + place*(1+turn%2)) % len(modes)
			times, err := b.block(ctx, clusters[i])
			if err != nil {
				return nil, fmt.Errorf("timing %s (%s): %w", b.Target, modes[i], err)
			}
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

// block returns the milliseconds that each write took.
func (b Bench) block(ctx context.Context, c *cluster.Cluster) ([]float64, error) {
	leader, err := b.leaderOf(ctx, c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	var times []float64
	for began := time.Now(); len(times) == 0 || time.Since(began) < blockTime; {
		sent := time.Now()
		if reply := write(ctx, c.Clients[leader-1], len(times)); reply.Outcome != history.OK {
			return nil, fmt.Errorf("a write failed without any fault: %s", reply.Error)
		}
		times = append(times, milliseconds(time.Since(sent)))
	}
	// Followers that are still catching up would slow the next block, which is another mode's.
	for _, client := range c.Clients {
		write(ctx, client, 0)
	}
	return times, nil
}
