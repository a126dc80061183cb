package examples_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	cluster "conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/record"
	"conan.example/conan/targets"
)

func TestRaftRsIsHooked(t *testing.T) {
	needs.Programs(t, "cargo")
	checkHooks(t, "raft-rs", "MsgHeartbeat")
}

func TestRaftRsAddsNothingToAHeldAppend(t *testing.T) {
	needs.Programs(t, "cargo")
	if testing.Short() {
		t.Skip("builds the library")
	}
	system, err := targets.Resolve("raft-rs/conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// The example's build, with another program that may call the rule's helper.
	recipe := system.Recipe
	recipe.Dir = t.TempDir()
	helper := &recipe.Copy.Rule.Helpers[0].Is
	helper.Code = strings.Replace(helper.Code, "pub(crate) fn conan_hold", "pub fn conan_hold", 1)
	for _, name := range []string{"Cargo.toml", "Cargo.lock"} {
		text, readErr := os.ReadFile(filepath.Join("raft-rs", name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(recipe.Dir, name), text, 0o600))
	}
	if err := errors.Join(err, os.CopyFS(filepath.Join(recipe.Dir, "src"), os.DirFS("testdata/held-append"))); err != nil {
		t.Fatal(err)
	}
	build, err := instrument.Compile(t.Context(), recipe, artifact.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = "ready: true\nappends: [[2], [3]]\n"
	if output, err := exec.Command(build.Binary).CombinedOutput(); err != nil || string(output) != want {
		t.Errorf("got %q, %v; want %q", output, err, want)
	}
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
	system, err := targets.Resolve(example + "/conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	build, err := instrument.Compile(t.Context(), system.Recipe, artifact.Options{})
	if err != nil {
		t.Fatal(err)
	}
	setup := round.Setup{Config: cluster.Config{System: system, Build: build, Nodes: 3, Timing: system.Timing}}
	c, err := round.Boot(t.Context(), setup.Config)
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
	c.Injector.Start(setup.Plan(sequence, 1), c)
	defer c.Injector.Heal()

	for deadline := time.Now().Add(2 * time.Minute); !writesAfterTerm(t.Context(), c, 1000); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no write in a term past the forged one; the roles were %v", c.Monitor.Roles())
		}
	}
	if !slices.ContainsFunc(c.Monitor.Roles(), func(r record.RoleChange) bool { return r.Role == fault.Leader && r.Term > 1000 }) {
		t.Errorf("the new leader was not reported: %v", c.Monitor.Roles())
	}
	if len(c.Monitor.Events().Commits) == 0 || slices.Max(c.Monitor.Counts().Points) == 0 {
		t.Error("the nodes reported no commit, or reached no point")
	}
}

func writesAfterTerm(ctx context.Context, c *cluster.Cluster, term uint64) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, client := range c.Clients {
		if status, err := client.Status(ctx); err == nil && status.Leader && status.Term > term {
			return client.Do(ctx, history.Call{Kind: history.Put, Key: "k", Value: "v"}).Outcome == history.OK
		}
	}
	return false
}
