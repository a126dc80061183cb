package inject_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"conan.example/conan/internal/record"
)

// TestConformance holds each client to conan.proto and the mapped file, against the real injector.
// A client's driver in testdata makes one call for each line that it reads, and answers with a line.
func TestConformance(t *testing.T) {
	t.Run("go", func(t *testing.T) { conform(t, buildGo(t)) })
	t.Run("c", func(t *testing.T) {
		driver := buildC(t)
		conform(t, driver)
		t.Run("a forked child calls for itself", func(t *testing.T) {
			n := attach(t, driver, false)
			n.expect("hit 1", "ok")
			n.expect("fork 1", "ok")
			n.expectPoints(0, 201, 0)
		})
		t.Run("the checksum is FNV-1a", func(t *testing.T) { run(t, driver).expect("checksum 6", "85944171f73967e8") })
	})
	t.Run("java", func(t *testing.T) { conform(t, buildJava(t)) })
	t.Run("rust", func(t *testing.T) { conform(t, buildRust(t)) })
}

const passes = "false 0 0 0"

func conform(t *testing.T, driver []string) {
	for _, mapped := range []bool{true, false} {
		t.Run(fmt.Sprint("mapped=", mapped), func(t *testing.T) {
			t.Run("reports survive a kill", func(t *testing.T) { reportsSurviveAKill(t, attach(t, driver, mapped)) })
			t.Run("faults reach the caller", func(t *testing.T) { faultsReachTheCaller(t, attach(t, driver, mapped)) })
			t.Run("points and peers trigger", func(t *testing.T) { pointsAndPeersTrigger(t, attach(t, driver, mapped)) })
			t.Run("a held call holds no other, and a dead Conan is harmless", func(t *testing.T) { conanDies(t, attach(t, driver, mapped)) })
		})
	}
	t.Run("only a match connects", func(t *testing.T) { onlyAMatchConnects(t, attach(t, driver, true)) })
	t.Run("a foreign file leaves gRPC", func(t *testing.T) {
		n := listen(t, driver, true)
		foreign := must[[]byte](t)(os.ReadFile(n.monitor.Path(2)))
		foreign[6]++ // the version
		for i, content := range [][]byte{foreign, []byte("CONANv1\x00")} {
			path := filepath.Join(t.TempDir(), "map")
			if err := os.WriteFile(path, content, 0o600); err != nil {
				t.Fatal(err)
			}
			n.launch("CONAN_MAP=" + path)
			n.expect("hit 0", "ok")
			n.expectPoints(uint64(i+1), 0, 0)
		}
	})
	t.Run("inert without Conan", func(t *testing.T) {
		for _, env := range [][]string{nil, {"CONAN_NODE=2", "CONAN_ADDRESS=unix:" + filepath.Join(t.TempDir(), "absent")}} {
			n := run(t, driver, env...)
			for _, line := range []string{"hit 0", "identify 7", "became 1 1", "committed 1 1 1"} {
				n.expect(line, "ok")
			}
			n.expect("trigger 0 1 0 0", passes)
			n.expectCleanExit()
		}
	})
}

func reportsSurviveAKill(t *testing.T, n *node) {
	for _, line := range []string{"hit 2", "hit 2", "hit 99", "hit -1", "storm 0", "became 1 18446744073709551615", "committed 5 3 77"} {
		n.expect(line, "ok")
	}
	for _, line := range []string{"identify 9", "granted 9 4", "granted 8 4", "truncated 2", "restored 6 1"} {
		n.expect(line, "ok")
	}
	n.expect("trigger 1 2 1 63", passes)
	n.expect("trigger 1 2 1 64", passes)
	if err := n.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	counts := n.monitor.Counts()
	if !reflect.DeepEqual(counts.Points, []uint64{8 * 100, 0, 2}) || counts.Messages[11][63] != 1 {
		t.Errorf("points %v, messages %v", counts.Points, counts.Messages[11])
	}
	events := n.monitor.Events(time.Now())
	if roles := events.Roles; len(roles) != 1 || roles[0].Node != 2 || roles[0].Role != record.Leader || roles[0].Term != 1<<64-1 || roles[0].Time.Abs() > time.Hour {
		t.Errorf("roles %v", roles)
	}
	if commits := events.Commits; !reflect.DeepEqual(commits, []record.Commit{{Node: 2, Index: 5, Term: 3, Checksum: 77}}) {
		t.Errorf("commits %v", commits)
	}
	if votes := events.Votes; len(votes) != 1 || votes[0] != (record.Vote{Voter: 2, Candidate: 2, Term: 4, Time: votes[0].Time}) {
		t.Fatalf("votes %v, though only one voter is known", votes)
	}
	if starts := events.Restores; len(starts) != 1 || starts[0].Node != 2 || starts[0].Term != 6 || !starts[0].Voted || starts[0].Time < events.Votes[0].Time {
		t.Errorf("restores %v", starts)
	}
	if cuts := events.Truncations; len(cuts) != 1 || cuts[0] != (record.Truncation{Node: 2, Time: cuts[0].Time, Last: 2, Committed: 5}) {
		t.Errorf("truncations %v", events.Truncations)
	}
}

func faultsReachTheCaller(t *testing.T, n *node) {
	n.start(`[{trigger: {when: before, role: leader, op: send, message: B, nth: 2, count: 2}}, drop,
		{trigger: {when: before, role: follower, op: receive}}, {term: {by: -3}}, {delay: {time: 5ns}}, {duplicate: {time: 7ns}},
		{trigger: {when: after, role: candidate, op: send}}, {delay: {time: 50ms}}]`)
	n.expect("trigger 0 0 1 1", passes) // a later trigger's site
	n.expect("trigger 0 1 0 0", passes) // another message
	n.expect("trigger 0 1 0 1", passes) // the first match
	n.expect("trigger 0 1 0 1", "true 0 0 0")
	n.expect("trigger 0 1 0 1", "true 0 0 0")
	n.expect("trigger 0 1 0 1", passes)
	n.expect("trigger 0 0 1 0", "false 0 5 0") // A has no term, and may not be repeated
	began := time.Now()
	n.expect("trigger 1 2 0 1", passes)
	if blocked := time.Since(began); blocked < 50*time.Millisecond {
		t.Errorf("a delay after the message had gone blocked for only %s", blocked)
	}
	if fired, reached := n.injector.Heal(); len(fired) != 3 || fired[0].Messages != 2 || reached != 8 {
		t.Errorf("fired %v, reached %d", fired, reached)
	}

	n = attach(t, n.driver, n.mapped)
	n.start("[{trigger: {when: before, role: follower, op: receive}}, {term: {by: -3}}, {duplicate: {time: 7ns}}]")
	n.expect("trigger 0 0 1 0", passes) // neither fault could touch A, so it is no match
	n.expect("trigger 0 0 1 1", "false -3 0 7")
}

func pointsAndPeersTrigger(t *testing.T, n *node) {
	const id = "18446744073709551557"
	n.expect("identify "+id, "ok")
	n.start(`[{trigger: {point: second, nth: 2}}, {stall: {time: 50ms}},
		{trigger: {when: before, role: leader, op: send, peer: n2}}, drop]`)
	n.expect("hit 0", "ok")
	n.expect("hit 1", "ok")
	n.expect("trigger 0 1 0 0 "+id, passes) // the point has matched only once
	began := time.Now()
	n.expect("hit 1", "ok")
	if blocked := time.Since(began); blocked < 50*time.Millisecond {
		t.Errorf("a stall at a point blocked for only %s", blocked)
	}
	n.expect("trigger 0 1 0 0 0", passes)
	n.expect("trigger 0 1 0 0 7", passes)
	n.expect("trigger 0 1 0 0 "+id, "true 0 0 0")

	// A match is counted once, by the client or by Conan.
	n.expectPoints(1, 2, 0)
	if sent := n.monitor.Counts().Messages[2][0]; sent != 4 {
		t.Errorf("counted %d messages, want 4", sent)
	}
}

func conanDies(t *testing.T, n *node) {
	n.start("[{trigger: {point: first}}, {stall: {time: 1m}}, {restart: {node: self}}]")
	n.expect("background 0", "ok")
	for deadline := time.Now().Add(patience); !n.injector.BusyUntil().After(time.Now()); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the point did not trigger")
		}
	}
	// The injector is sitting on that thread's call. Arm another point, so that these are calls too.
	n.monitor.ArmPoint(2, 1)
	n.expect("storm 1", "ok")
	n.expectPoints(1, 8*100, 0)

	n.injector.Heal()
	n.stop()
	n.monitor.ArmPoint(2, 1)
	n.monitor.Arm(2, 2, 1)
	for range 3 {
		n.expect("trigger 0 1 0 0", passes)
		n.expect("hit 1", "ok")
	}
	n.expectCleanExit()
}

func onlyAMatchConnects(t *testing.T, n *node) {
	n.start("[{trigger: {when: before, role: leader, op: send, message: B, count: 3}}, drop]")
	for _, line := range []string{"hit 0", "identify 7", "became 1 1", "committed 1 1 1"} {
		n.expect(line, "ok")
	}
	n.expect("trigger 0 1 0 0", passes)
	if accepted := n.accepted.Load(); accepted != 0 {
		t.Errorf("%d connections before any match", accepted)
	}
	for range 3 {
		n.expect("trigger 0 1 0 1", "true 0 0 0")
	}
	if accepted := n.accepted.Load(); accepted != 1 {
		t.Errorf("%d connections for three matches in a row", accepted)
	}
	n.expectCleanExit()
}
