package sim

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func amendment(milliseconds time.Duration, fault string) Amendment {
	return Amendment{milliseconds * time.Millisecond, []byte(fault)}
}

func runAmended(t *testing.T, amendments ...Amendment) *Result {
	t.Helper()
	world := newWorld(t, 1, "amended")
	world.Amendments = amendments
	return run(t, world)
}

func TestABranchIsTheRunFromTheStart(t *testing.T) {
	stash := filepath.Join(t.TempDir(), "stash")
	trunk := NewTrunk(newWorld(t, 1, "amended"), stash)
	early := amendment(400, "restart")
	outputs := map[string]bool{}
	for _, amendments := range [][]Amendment{
		{amendment(100, "erase")}, {amendment(100, "pause")}, {amendment(100, "restart")}, {amendment(333, "erase")},
		// At the first of these stops the restarted process has not had a turn yet.
		{early, {early.After + time.Microsecond, []byte("pause")}}, {early, amendment(600, "restart")}, {early, amendment(1500, "pause")},
	} {
		if !trunk.Reaches(amendments) {
			t.Fatalf("the trunk does not reach %v", amendments)
		}
		branch, err := trunk.Branch(t.Context(), amendments)
		if err != nil {
			t.Fatal(err)
		}
		expectSame(t, branch, runAmended(t, amendments...))
		if outputs[string(branch.Output)] = true; bytes.Count(branch.Output, []byte("amended at")) != len(amendments) || bytes.Contains(branch.Output, []byte("panic")) {
			t.Errorf("%v gave:\n%s", amendments, branch.Output)
		}
	}
	if len(outputs) != 7 {
		t.Errorf("only %d branches differ", len(outputs))
	}
	for _, passed := range [][]Amendment{nil, {amendment(2000, "pause")}, {early, amendment(600, "pause")}} {
		if trunk.Reaches(passed) {
			t.Errorf("the trunk reaches %v", passed)
		}
	}
	kept := trunk.host.keptPids()
	trunk.Close()
	for _, pid := range kept {
		if _, alive := readProcessState(pid); alive {
			t.Errorf("process %d is left", pid)
		}
	}
	if _, err := os.Stat(stash); len(kept) != 5 || !os.IsNotExist(err) {
		t.Errorf("%d processes were kept, and the stash gives %v", len(kept), err)
	}
}

func TestAnAmendmentByItselfDisturbsNoNode(t *testing.T) {
	plain, amended := runAmended(t), runAmended(t, amendment(500, "nothing"))
	_, logs, _ := bytes.Cut(amended.Output, []byte("\n"))
	if plain.Digest != amended.Digest || !bytes.Equal(logs, plain.Output) {
		t.Errorf("the digests are %x and %x", plain.Digest, amended.Digest)
	}
}
