package live_test

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/record"
)

func TestRaftRsIsHooked(t *testing.T) {
	needs.Programs(t, "cargo")
	checkHooks(t, "raft-rs", "MsgHeartbeat")
}

func TestRatisIsHooked(t *testing.T) {
	needs.Programs(t, "java", "javac", "jar", "mvn")
	checkHooks(t, "ratis", "Heartbeat")
}

// checkHooks boots an example, and judges a fault by what the nodes themselves say. A slow machine
// can only make it wait longer.
func checkHooks(t *testing.T, example, heartbeat string) {
	if testing.Short() {
		t.Skip("builds the library and boots a cluster")
	}
	l, err := open("../../../../examples/" + example + "/conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	c, err := l.Boot(t.Context(), l.Input(3))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	// Whoever leads sends to n1 or to n2, and the match needs their ids to be those that they reported.
	sequence, err := fault.Parse(fmt.Sprintf(`[
		{trigger: {when: before, role: leader, op: send, message: %[1]s, peer: n1, within: 5s}}, {term: {by: 1000}},
		{trigger: {when: before, role: leader, op: send, message: %[1]s, peer: n2, within: 5s}}, {term: {by: 1000}}]`, heartbeat))
	if err != nil {
		t.Fatal(err)
	}
	c.Inject(sequence)
	defer c.Injector.Heal()

	for deadline := time.Now().Add(2 * time.Minute); !writesAfterTerm(t.Context(), c, 1000); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no write in a term past the forged one; the roles were %v", c.Monitor.Roles())
		}
	}
	if !slices.ContainsFunc(c.Monitor.Roles(), func(r record.RoleChange) bool { return r.Role == record.Leader && r.Term > 1000 }) {
		t.Errorf("the new leader was not reported: %v", c.Monitor.Roles())
	}
	if len(c.Monitor.Events(c.Record.Began).Commits) == 0 || slices.Max(c.Monitor.Counts().Points) == 0 {
		t.Error("the nodes reported no commit, or reached no point")
	}
}

func writesAfterTerm(ctx context.Context, c *live.Cluster, term uint64) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, client := range c.Clients {
		if status, err := client.Status(ctx); err == nil && status.Leader && status.Term > term {
			return client.Do(ctx, history.Call{Kind: history.Put, Key: "k", Value: "v"}).Outcome == history.OK
		}
	}
	return false
}
