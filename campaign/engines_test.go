package campaign

import (
	"context"
	"sync"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets"
)

// A noting engine keeps the inputs that it is given.
type noting struct {
	engine.Engine
	mu     sync.Mutex
	inputs []engine.Input
}

func (n *noting) Run(ctx context.Context, input engine.Input) *record.Round {
	n.mu.Lock()
	n.inputs = append(n.inputs, input)
	n.mu.Unlock()
	return n.Engine.Run(ctx, input)
}

// BenchmarkEngines runs a live campaign on etcd, and then its very rounds in the simulation: as they are, and
// stretched to etcd's stock timers.
func BenchmarkEngines(b *testing.B) {
	var live noting
	b.Run("live", func(b *testing.B) {
		options := Options{Source: Source{Target: "etcd"}, Engine: "live", Seed: new(int64(1)), Rounds: 150, Strict: true, Out: b.TempDir(), NoShrink: true}
		summary, err := run(b.Context(), options, func(ctx context.Context, o lab.Options) (*lab.Lab, error) {
			l, err := lab.Open(ctx, o)
			if err == nil {
				live.Engine, l.Engine = l.Engine, &live
			}
			return l, err
		})
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(3600*float64(len(live.inputs))/summary.Seconds, "rounds/h")
		b.ReportMetric(float64(summary.Operations)/float64(summary.Rounds), "ok/round")
	})
	l := simulatedEtcd(b)
	for _, timing := range []system.Timing{l.System.Timing, l.System.StockTiming} {
		b.Run("sim-"+timing.Election.String(), func(b *testing.B) {
			ok := int64(0)
			for _, result := range l.NewPool(b.Context()).Each(func(i int) (engine.Input, bool) {
				return live.inputs[i%len(live.inputs)].At(timing), i < len(live.inputs)
			}) {
				ok += rows.Of(0, result).Round.OK
			}
			b.ReportMetric(float64(len(live.inputs))/b.Elapsed().Hours(), "rounds/h")
			b.ReportMetric(float64(ok)/float64(len(live.inputs)), "ok/round")
		})
	}
}

// BenchmarkIdle simulates ten minutes of five etcd nodes with hardly a call.
func BenchmarkIdle(b *testing.B) {
	l := simulatedEtcd(b)
	input := l.Input(5)
	input.Workload.Duration, input.Workload.Interval = 10*time.Minute, 5*time.Minute
	for b.Loop() {
		if played := l.Engine.Run(b.Context(), input); played.Duration < 10*time.Minute {
			b.Fatalf("it lasted %s: %s", played.Duration, played.Failure)
		}
	}
}

func simulatedEtcd(b *testing.B) *lab.Lab {
	etcd, err := targets.Resolve("etcd")
	if err != nil {
		b.Fatal(err)
	}
	l, err := lab.Open(b.Context(), lab.Options{System: etcd, Wish: lab.Wish{Engine: "sim"}})
	if err != nil {
		b.Fatal(err)
	}
	return l
}
