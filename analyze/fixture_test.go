package analyze

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"conan.example/conan/internal/results"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A madeUp campaign has ten points, and reaches one more each round, up to reach, once each.
type madeUp struct {
	results.Campaign
	rounds, reach int64
	cpu           float64 // seconds a round
	unfinished    bool
	verdict       string        // of every round, if not "pass"
	finding       *results.Rows // of its last round
}

func (m madeUp) save(t testing.TB, root string) string {
	t.Helper()
	dir := filepath.Join(root, m.ID)
	must(t, os.MkdirAll(dir, 0o777))
	c := m.Campaign
	c.System, c.Target, c.Nodes, c.Jobs, c.HookLines, c.Library = "etcd", "etcd@v0", 3, 1, 3, "raft v0"
	c.Strategy, c.Profile, c.PointsFrom = cmp.Or(c.Strategy, "conan"), cmp.Or(c.Profile, "default"), cmp.Or(c.PointsFrom, "static")
	var points []results.Point
	for i := range int64(10) {
		points = append(points, results.Point{Point: i, ID: fmt.Sprint(c.PointsFrom, i), File: "raft.go", Line: 100 + i})
	}
	w, err := results.Create(dir, c, points)
	must(t, err)
	for round := int64(1); round <= m.rounds; round++ {
		var record results.Rows
		if round == m.rounds && m.finding != nil {
			record = *m.finding
		}
		record.Round = results.Round{Round: round, Elapsed: 30 * float64(round), CPU: m.cpu * float64(round), Verdict: cmp.Or(m.verdict, "pass"), Operator: "insert", Fitness: float64(round), Kept: round%2 == 0, Sequence: "[drop]"}
		for point := range min(round, m.reach) {
			record.Hits = append(record.Hits, results.Hit{Point: point, Count: 1})
		}
		must(t, w.Add(record))
	}
	must(t, w.Close(30*float64(m.rounds), 1, !m.unfinished))
	return dir
}

func showing(signature string, byzantine bool) *results.Rows {
	return &results.Rows{
		Findings: []results.Finding{{Signature: signature, Title: signature, Byzantine: byzantine, Circumstances: "nodes=1"}},
		Faults:   []results.Fault{{Kind: "drop"}, {Kind: "pause"}, {Kind: "drop"}},
	}
}

// madeUpStudy saves results that feed every table.
func madeUpStudy(t testing.TB) string {
	root := t.TempDir()
	add := func(m madeUp, id, experiment, bug string) {
		m.ID, m.Labels = id, results.Labels{Plan: "test", Experiment: experiment, Bug: bug}
		m.save(t, root)
	}
	as := func(strategy string) results.Campaign { return results.Campaign{Strategy: strategy} }
	for i := range int64(3) {
		add(madeUp{rounds: 12, reach: 7 + i}, fmt.Sprint("c", i), "coverage", "")
		add(madeUp{Campaign: as("jepsen"), rounds: 12, reach: 3 + i}, fmt.Sprint("j", i), "coverage", "")
		add(madeUp{rounds: 2 + i, finding: showing("stale read", false)}, fmt.Sprint("bc", i), "bugs", "stale")
	}
	add(madeUp{rounds: 2, reach: 1, unfinished: true}, "cut", "coverage", "")
	add(madeUp{Campaign: results.Campaign{Profile: "paper"}, rounds: 5, reach: 2}, "paper", "coverage", "")
	add(madeUp{Campaign: as("bruteforce"), rounds: 5, finding: showing("stale read", false)}, "bb0", "bugs", "stale")
	add(madeUp{Campaign: as("bruteforce"), rounds: 20, finding: showing("a panic", false)}, "bb1", "bugs", "stale")
	add(madeUp{Campaign: as("bruteforce"), rounds: 20, finding: showing("stale read", true)}, "bb2", "bugs", "stale")
	add(madeUp{Campaign: as("=mine_1"), rounds: 1, finding: showing("stale read", false)}, "own", "bugs", "stale")
	for i, circumstances := range []string{"nodes=1", "nodes=3"} {
		lost := showing("lost write", false)
		lost.Findings[0].Circumstances = circumstances
		add(madeUp{rounds: 4, finding: lost}, fmt.Sprint("lc", i), "bugs", "lost")
	}
	add(madeUp{rounds: 1, finding: showing("lost write", false)}, "lc2", "bugs", "lost")
	add(madeUp{Campaign: as("paper-algorithm"), rounds: 9, finding: showing("lost write", false)}, "lp", "bugs", "lost")
	add(madeUp{Campaign: as("paper-algorithm"), rounds: 12, finding: showing("stale read", false)}, "sp", "bugs", "stale")
	add(madeUp{rounds: 6, reach: 5, finding: showing("stale read", false)}, "ps", "points", "stale")
	add(madeUp{Campaign: results.Campaign{PointsFrom: "llm:m"}, rounds: 6, reach: 3}, "pl", "points", "stale")

	must(t, results.Bugs.Write(root, []results.Bug{
		{ID: "stale", System: "etcd", Seeded: true, Description: "50% of <reads> | stale", SequenceLength: 2, Faults: "partition,drop", Signatures: "^never\n^stale", IgnoreByzantine: true},
		{ID: "lost", System: "etcd", Depth: 2, HeldOut: true, Oracles: "o", SequenceLength: 1, Faults: "restart", Signatures: "^lost", With: "nodes=1", IgnoreByzantine: true},
		{ID: "term", System: "rqlite", PaperNumber: 4, Source: "#1712", SequenceLength: 3, Faults: "term,restart", Signatures: "x"},
	}))
	must(t, results.Systems.Write(root, []results.System{{System: "etcd", Language: "Go", Protocol: "Raft"}}))
	var blocks []results.Overhead
	for block := range int64(3) {
		for i, mode := range []string{results.Plain, results.GRPC} {
			blocks = append(blocks, results.Overhead{Target: "etcd@v0", Mode: mode, Block: block, Writes: 10, MeanMS: float64(1+block) + 0.5*float64(i)})
		}
	}
	must(t, results.Overheads.Write(root, blocks))
	must(t, results.Delays.Write(root, []results.Delay{
		{Target: "etcd@v0", DelayMS: 2000, Requests: 5, Failures: 5}, {Target: "etcd@v0", DelayMS: 500, Requests: 5}, {Target: "etcd@v0", DelayMS: 1000, Requests: 5, Failures: 1},
	}))
	return root
}
