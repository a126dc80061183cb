// Package overhead measures Table VI on a system at its stock timing: what instrumentation adds to a write, and the
// smallest delay that makes requests fail. It imports lab, the live engine and the packages under internal.
package overhead

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/system"
)

const (
	// About how long a boot takes, in election timeouts.
	bootTimeouts = 3
	keys         = 100
)

// A Bench is a system to measure.
type Bench struct {
	System *system.System
	Nodes  int
	// Target and Run label the rows.
	Target, Run string
	Progress    *progress.Display
}

func (b Bench) open(ctx context.Context, plain bool) (*lab.Lab, error) {
	l, err := lab.Open(ctx, lab.Options{System: b.System, Timing: b.System.StockTiming, Wish: lab.OnlyLive, Plain: plain, Display: b.Progress})
	if err == nil {
		l.Untuned = true
	}
	return l, err
}

// leaderOf asks the nodes, since a plain build has no hook to report it.
func (b Bench) leaderOf(ctx context.Context, c *live.Cluster) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*b.System.StockTiming.Election)
	defer cancel()
	for node := 1; node <= b.Nodes; node++ {
		if status, _, err := c.Status(ctx, node); err == nil && status.Leader {
			return node, nil
		}
	}
	return 0, errors.New("the cluster lost its leader without any fault; measure on an idle machine")
}

func write(ctx context.Context, client system.Client, serial int) history.Reply {
	return client.Do(ctx, history.Call{Kind: history.Put, Key: fmt.Sprint("k", serial%keys), Value: fmt.Sprint("v", serial)})
}

// machine names the network too, since a write costs more through one back end than the other.
func machine() string {
	return fmt.Sprintf("%s/%s, %d cores, %s network", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), network.Detect().Backend)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
