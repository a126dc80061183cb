package overhead

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
)

const (
	// A trial spreads its writes over three election timeouts.
	writesPerTimeout = 10
	trialWrites      = 3 * writesPerTimeout
	// The client waits this long, and ten delays more, so that the system gives up first.
	minDeadline = time.Minute
	// About how long a trial takes after its boot, in election timeouts.
	trialTimeouts = 8
)

// DelaysTime is about how long Delays takes if requests start to fail near the election timeout.
func (b Bench) DelaysTime(bisections int) time.Duration {
	return time.Duration(3+bisections) * (bootTimeouts + trialTimeouts) * b.System.StockTiming.Election
}

// Delays looks for the smallest delay, up to limit, that makes a request fail. It returns every trial.
func (b Bench) Delays(ctx context.Context, limit time.Duration, bisections int) ([]results.Delay, error) {
	l, err := b.open(ctx, false)
	if err != nil {
		return nil, err
	}
	var rows []results.Delay
	err = search(l.Timing.Election/2, limit, bisections, func(delay time.Duration) (bool, error) {
		row, err := b.trial(ctx, l, delay)
		if err != nil {
			return false, fmt.Errorf("delaying %s by %s: %w", b.Target, delay, err)
		}
		b.Progress.Logf("Delay %s: %d of %d requests failed", delay, row.Failures, row.Requests)
		rows = append(rows, row)
		return anyFailed(row)
	})
	return rows, err
}

// anyFailed does not let a delay pass as tolerated when no request was answered at all.
func anyFailed(trial results.Delay) (bool, error) {
	if trial.Requests == 0 {
		return false, fmt.Errorf("delaying %s by %g ms: no request was answered, so the trial measured nothing", trial.Target, trial.DelayMS)
	}
	return trial.Failures > 0, nil
}

// search doubles the delay until it fails or reaches limit, and then halves the gap below the failure.
func search(first, limit time.Duration, bisections int, fails func(time.Duration) (bool, error)) error {
	var passed, failed time.Duration
	try := func(delay time.Duration) error {
		bad, err := fails(delay)
		if bad {
			failed = delay
		} else {
			passed = delay
		}
		return err
	}
	for failed == 0 && passed < limit {
		if err := try(min(limit, max(first, 2*passed))); err != nil {
			return err
		}
	}
	for i := 0; failed > 0 && i < bisections; i++ {
		if err := try((passed + failed) / 2); err != nil {
			return err
		}
	}
	return nil
}

// trial delays all that the leader of a fresh cluster sends to its peers, until every write has ended.
// A write that only the client's deadline ends says nothing of the system's limit, and is not counted.
func (b Bench) trial(ctx context.Context, l *lab.Lab, delay time.Duration) (row results.Delay, err error) {
	c, err := l.Boot(ctx, l.Input(b.Nodes))
	if err != nil {
		return row, err
	}
	defer c.Close()
	leader, err := b.leaderOf(ctx, c)
	if err != nil {
		return row, err
	}
	heal := c.Disturb(engine.Disturbance{Node: leader, OnlyOut: true, Delay: delay})
	defer heal()

	deadline := minDeadline + 10*delay
	pace := time.NewTicker(l.Timing.Election / writesPerTimeout)
	defer pace.Stop()
	var requests, failures atomic.Int64
	var writers sync.WaitGroup
	for i := 0; i < trialWrites && ctx.Err() == nil; i++ {
		writers.Go(func() {
			sent := time.Now()
			ctx, cancel := context.WithTimeout(ctx, deadline)
			defer cancel()
			reply := write(ctx, c.Clients[i%b.Nodes], i)
			// A server that is told the deadline may give up a moment before it.
			if time.Since(sent) > deadline-time.Second {
				return
			}
			if requests.Add(1); reply.Outcome != history.OK {
				failures.Add(1)
			}
		})
		<-pace.C
	}
	writers.Wait()
	if hung := trialWrites - requests.Load(); hung > 0 && ctx.Err() == nil {
		b.Progress.Logf("Delay %s: %d requests had no answer in %s, and are not counted", delay, hung, deadline)
	}
	return results.Delay{
		Run: b.Run, System: b.System.Name, Target: b.Target, Machine: machine(),
		DelayMS: milliseconds(delay), Requests: requests.Load(), Failures: failures.Load(),
	}, ctx.Err()
}
