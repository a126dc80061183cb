package live

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	pulse = 50 * time.Millisecond
	// The machine is starved if it slept through this share of the pulses,
	maxMissedShare = 0.2
	// or if a busy thread gets less than this share of a core. A campaign's own clusters can leave it a tenth.
	minCoreShare = 0.03
)

func (*machines) WatchStarvation(ctx context.Context) (starved func() bool) {
	began := time.Now()
	var pulses atomic.Int64
	go func() {
		ticker := time.NewTicker(pulse)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				pulses.Add(1)
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() bool {
		return float64(pulses.Load()) < (1-maxMissedShare)*float64(time.Since(began)/pulse) || coreShare() < minCoreShare
	}
}

// coreShare spins for a moment, and counts the time in which the clock did not jump.
func coreShare() float64 {
	const spin, jump = 500 * time.Millisecond, 200 * time.Microsecond
	var running time.Duration
	began := time.Now()
	for last := began; last.Sub(began) < spin; {
		now := time.Now()
		if gap := now.Sub(last); gap < jump {
			running += gap
		}
		last = now
	}
	return float64(running) / float64(time.Since(began))
}
