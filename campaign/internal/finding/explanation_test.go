package finding

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/explain"
	"conan.example/conan/campaign/internal/seqfile"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/version"
)

// lostWrite is a made-up round in which a cut-off leader acknowledges a write, and later panics.
func lostWrite(t *testing.T) *lab.Result {
	start := time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC)
	at := func(ms time.Duration) time.Duration { return ms * time.Millisecond }
	sequence, err := fault.Parse("[{trigger: {point: p1, nth: 3}}, {partition: {node: self, duration: 300ms}}, {wait: {time: 400ms}}, {restart: {node: n3}}]")
	if err != nil {
		t.Fatal(err)
	}
	timing := system.Timing{Heartbeat: 20 * time.Millisecond, Election: 100 * time.Millisecond}
	l := &lab.Lab{
		Target: engine.Target{System: &system.System{Target: "etcd@v3.7.4"}}, Source: lab.Source{Replace: map[string]string{"go.etcd.io/raft/v3": "/my raft"}},
		Build: &artifact.Build{Library: "go.etcd.io/raft/v3@v3.7.0", GoVersion: "go1.26.0", Points: []artifact.Point{{ID: "p1", Function: "appendEntry", File: "raft.go", Line: 812}}},
	}
	input := engine.Input{
		Sequence: sequence, Seed: 7, Nodes: 3, Profile: engine.DefaultProfile, Timing: timing,
		Knobs: map[string]string{"snapshots": "often"}, Workload: workload.Settings{}.WithDefaults(timing.Election),
	}
	return l.Judge(input, &record.Round{
		Began: start, Duration: 2 * time.Second, StepsReached: len(sequence),
		Fired:  []record.Fired{{Step: 1, Node: 1, Start: at(100), End: at(400)}, {Step: 3, Node: 3, Start: at(500), End: at(500)}},
		Booted: true, Exits: []record.Exit{{Node: 1, At: start.Add(at(450)), How: "exit status 2", Output: "panic: x"}},
		Events: record.Events{Group: record.Group{
			Roles:   []record.RoleChange{{Node: 1, Time: at(-200), Role: record.Leader, Term: 2}, {Node: 2, Time: at(250), Role: record.Leader, Term: 3}},
			Commits: []record.Commit{{Node: 1, Index: 9, Term: 2, Checksum: 1}, {Node: 2, Index: 9, Term: 3, Checksum: 2}},
		}},
		History: history.History{
			{Node: 1, Call: history.Call{Kind: history.Put, Key: "k1", Value: "c0-1"}, Reply: history.Reply{Outcome: history.OK}, Start: 110e6, End: 120e6},
			{Client: 2, Node: 2, Call: history.Call{Kind: history.Get, Key: "k1"}, Reply: history.Reply{Outcome: history.OK}, Start: 420e6, End: 430e6},
		},
		Logs: [][]byte{[]byte(`2026-01-02T03:04:04.800Z INFO became leader at term 2
2026-01-02T03:04:05.200Z ` + "\x1b[33mWARN\x1b[0m" + ` peer 2 is slow
2026-01-02T03:04:05.300Z WARN peer 3 is slow` + "\x00\x07\xff" + `
2026-01-02T03:04:05.410Z INFO found conflict at index 9 </system-out> ]]>
panic: entry 9 conflicts with <committed> entry

goroutine 1 [running]:
x/raft.(*log).append(0x1)
`), []byte("2026-01-02T04:04:05.250+0100 became leader at term 3\n2026-01-02T04:04:06.000+0100 too late\n"), []byte("no clock here\n")},
	})
}

func compareWithGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if os.Getenv("UPDATE") != "" {
		writeTestFile(t, path, got)
	}
	if want, err := os.ReadFile(path); err != nil || got != string(want) {
		t.Errorf("%s differs, which UPDATE=1 accepts (%v):\n%s", path, err, got)
	}
}

func TestExplanation(t *testing.T) {
	result := lostWrite(t)
	for name, signature := range map[string]string{"explanation-root.md": signatureOf["commits"], "explanation-crash.md": result.Violations[0].Signature()} {
		file := seqfile.Of(result, signature)
		file.Replays = seqfile.Replays{Reproduced: 9, Runs: 10}
		text := strings.Replace(explain.New(result, file, "out/sequence.yaml").Markdown(), "Conan      "+version.String(), "Conan      VERSION", 1)
		compareWithGolden(t, name, text)
	}
}

func TestJUnit(t *testing.T) {
	result, out := lostWrite(t), t.TempDir()
	tally := NewTally(out, 0, Known{{Signature: signatureOf["silent"], Note: "reported"}, {Signature: signatureOf["leaders"]}})
	silent, forged := *result, *result
	silent.Violations = []check.Violation{{Cause: check.CauseOfVersion1(signatureOf["silent"])}}
	forged.Violations, forged.Round = []check.Violation{{Cause: check.CauseOfVersion1(signatureOf["panic"])}}, &record.Round{Fired: []record.Fired{{}}}
	forged.Sequence = fault.Sequence{{Kind: fault.Term, By: 1}}
	for i, shown := range []*lab.Result{result, &silent, &forged} {
		saved := rows.Of(i+1, shown)
		if err := tally.Save(&saved, shown); err != nil {
			t.Fatal(err)
		}
		tally.Add(saved)
	}
	for _, c := range []struct {
		report                    JUnit
		failures, errors, skipped int
	}{{JUnit{}, 1, 0, 2}, {JUnit{Strict: true, Failure: errors.New("no\x00\nleader")}, 2, 1, 1}} {
		path := filepath.Join(out, "reports", "junit.xml")
		c.report.Tally = tally
		err := c.report.Write(path)
		text, _ := os.ReadFile(path)
		var read junitSuites
		if err := errors.Join(err, xml.Unmarshal(text, &read)); err != nil {
			t.Fatal(err)
		}
		s := read.Suite
		if s.Tests != 4 || s.Failures != c.failures || s.Errors != c.errors || s.Skipped != c.skipped ||
			!strings.Contains(s.Cases[0].Output, "not seen: "+signatureOf["leaders"]) ||
			!strings.Contains(s.Cases[1].Failure.Text, "index 9 </system-out> ]]>") || s.Cases[3].Skipped.Message != "known: reported" {
			t.Errorf("got\n%s", text)
		}
	}
}
