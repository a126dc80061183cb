package search

import (
	"errors"
	"slices"
	"testing"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

func TestBruteForceFinishesEachLevelWithoutRepeats(t *testing.T) {
	space := testSpace(fault.Drop, fault.Restart)
	space.MaxSteps = 3
	strategy, seen, perLevel := BruteForce(3), map[string]bool{}, map[int]int{}
	for level := 1; ; {
		proposal, err := strategy.Next(space)
		if errors.Is(err, fuzz.ErrExhausted) {
			break
		}
		if text := proposal.Sequence.String(); err != nil || seen[text] || proposal.Sequence.Faults() < level {
			t.Fatalf("at level %d: %s, %v", level, text, err)
		}
		level, seen[proposal.Sequence.String()] = proposal.Sequence.Faults(), true
		perLevel[level]++
	}
	// Sixteen triggers with two restarts each, and the eight "before" ones with a drop and a burst of drops.
	if perLevel[1] != 16*2+8*2 || perLevel[2] == 0 {
		t.Errorf("sequences by level: %v", perLevel)
	}
}

func TestJepsenStyleNeverLooksInsideAMessage(t *testing.T) {
	for nodes := 1; nodes <= 7; nodes++ {
		space, used := testSpace(fault.Kinds()...), map[fault.Kind]bool{}
		space.Nodes = nodes
		for _, proposal := range play(t, JepsenStyle(1), space, 100, restarts) {
			for _, step := range proposal.Sequence {
				used[step.Kind] = true
			}
			if proposal.Sequence.Faults() == 0 {
				t.Fatalf("a round of %d nodes has no fault", nodes)
			}
		}
		want := []fault.Kind{fault.Wait, fault.Restart, fault.Pause, fault.Partition}[:min(4, 2+nodes)]
		if len(used) != len(want) || slices.ContainsFunc(want, func(k fault.Kind) bool { return !used[k] }) {
			t.Errorf("%d nodes: used %v", nodes, used)
		}
	}
}

func TestJepsenStyleMakesARingOfMajorities(t *testing.T) {
	j := &jepsen{random: newRandom(1)}
	for range 50 {
		cuts := map[fault.Node]int{}
		for _, step := range j.partition(5, 1) {
			for _, peer := range step.Peers {
				cuts[step.Node]++
				cuts[peer]++
			}
		}
		if cuts["n1"] == 2 && cuts["n2"] == 2 && cuts["n3"] == 2 && cuts["n4"] == 2 && cuts["n5"] == 2 {
			return
		}
	}
	t.Error("in no partition did every node see exactly three of five")
}
