package campaign

import (
	"fmt"
	"testing"

	cluster "conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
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
	for name, stock := range map[string]bool{"plain": true, "plain-with-our-tuning": false} {
		b.Run(name, func(b *testing.B) {
			build, err := instrument.Compile(b.Context(), etcd.Recipe, artifact.Options{Plain: true})
			if err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				writeAndKill(b, cluster.Config{System: etcd, Build: build, Nodes: 5, Timing: etcd.Timing, Stock: stock, Network: network.Detect().Backend})
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Hours(), "rounds/h")
		})
	}
	b.Run("campaign", func(b *testing.B) {
		summary, err := Run(b.Context(), Options{Source: Source{Target: "etcd"}, Nodes: 5, Rounds: 150, Out: b.TempDir(), NoShrink: true})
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

func writeAndKill(b *testing.B, config cluster.Config) {
	c, err := round.Boot(b.Context(), config)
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
