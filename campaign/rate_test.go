package campaign

import (
	"fmt"
	"testing"

	"conan.example/conan/campaign/internal/lab"

	"conan.example/conan/internal/history"
	"conan.example/conan/targets"
)

// BenchmarkRate compares a campaign on five etcd nodes with the least that a round could be: plain
// etcd with the same timers, booted, written to 200 times and killed, one round after another.
func BenchmarkRate(b *testing.B) {
	etcd, err := targets.Resolve("etcd")
	if err != nil {
		b.Fatal(err)
	}
	for name, untuned := range map[string]bool{"plain": true, "plain-with-our-tuning": false} {
		b.Run(name, func(b *testing.B) {
			l, err := lab.Open(b.Context(), lab.Options{System: etcd, Wish: lab.OnlyLive, Plain: true})
			if err != nil {
				b.Fatal(err)
			}
			for l.Untuned = untuned; b.Loop(); {
				writeAndKill(b, l)
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Hours(), "rounds/h")
		})
	}
	b.Run("campaign", func(b *testing.B) {
		summary, err := Run(b.Context(), Options{Source: Source{Target: "etcd"}, Engine: "live", Nodes: 5, Rounds: 150, Out: b.TempDir(), NoShrink: true})
		if err != nil {
			b.Fatal(err)
		}
		rounds, fired := float64(summary.Rounds), 0
		for _, count := range summary.FaultsFired {
			fired += count
		}
		b.ReportMetric(3600*rounds/summary.Seconds, "rounds/h")
		b.ReportMetric(float64(summary.Operations)/rounds, "ok/round")
		b.ReportMetric(float64(fired)/rounds, "faults/round")
		b.ReportMetric(float64(summary.Inconclusive), "inconclusive")
	})
}

func writeAndKill(b *testing.B, l *lab.Lab) {
	c, err := l.Boot(b.Context(), l.Input(5))
	if err != nil {
		b.Fatal(err)
	}
	defer c.Close()
	for i := range 200 {
		if reply := c.Clients[0].Do(b.Context(), history.Call{Kind: history.Put, Key: "k", Value: fmt.Sprint(i)}); reply.Outcome != history.OK {
			b.Fatal(reply.Error)
		}
	}
}
