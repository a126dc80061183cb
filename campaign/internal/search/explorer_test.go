package search

import (
	"fmt"
	"slices"
	"testing"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

func shapedSpace(kinds ...fault.Kind) fault.Space {
	space := testSpace(kinds...)
	space.Shapes, space.MaxSteps, space.Sizes = true, 24, []int{5, 3, 1}
	for i := range 20 {
		for _, alone := range []bool{false, true} {
			space.Points = append(space.Points, fault.Reach{Point: fmt.Sprint("marker", i), Alone: alone, Calm: true, Share: 1, PerRound: 20})
		}
	}
	return space
}

// explore plays rounds in which every fault fires.
func explore(t *testing.T, space fault.Space, rounds int, judge func(fault.Sequence, *fuzz.Outcome)) []fuzz.Proposal {
	t.Helper()
	strategy, random := Explorer(1), newRandom(2)
	var proposals []fuzz.Proposal
	for range rounds {
		drawn := space.In(space.DrawSetting(random))
		proposal, err := strategy.Next(drawn)
		if err != nil || !within(drawn, proposal).Contains(proposal.Sequence) {
			t.Fatalf("%s on %d nodes: %v", proposal.Sequence, within(drawn, proposal).Nodes, err)
		}
		proposal.Setting = within(drawn, proposal).Setting
		var outcome fuzz.Outcome
		for i, step := range proposal.Sequence {
			if step.Kind.IsFault() && !slices.Contains(space.Kinds, step.Kind) {
				t.Fatalf("%s is not allowed", step)
			} else if step.Kind.IsFault() {
				outcome.Fired = append(outcome.Fired, i)
			}
		}
		judge(proposal.Sequence, &outcome)
		if _, err := strategy.Report(proposal, outcome); err != nil {
			t.Fatal(err)
		}
		proposals = append(proposals, proposal)
	}
	return proposals
}

func count(proposals []fuzz.Proposal, holds func(fault.Step) bool) (sequences int) {
	for _, proposal := range proposals {
		if slices.ContainsFunc(proposal.Sequence, holds) {
			sequences++
		}
	}
	return sequences
}

func TestExplorerStaysInsideAnySpace(t *testing.T) {
	for _, kind := range fault.Kinds() {
		explore(t, shapedSpace(kind), 60, func(_ fault.Sequence, o *fuzz.Outcome) { o.Novelty = 1 })
	}
	explore(t, shapedSpace(fault.Kinds()...), 500, func(_ fault.Sequence, o *fuzz.Outcome) {
		o.Novelty, o.Openings = 1, []fuzz.Opening{{Point: "marker3", First: o.Fired[0], Last: o.Fired[0], Matches: 2}}
	})
}

func TestExplorerCrashesEveryMarker(t *testing.T) {
	proposals := explore(t, shapedSpace(fault.Restart), 60, func(fault.Sequence, *fuzz.Outcome) {})
	for i := range 20 {
		if count(proposals, func(s fault.Step) bool { return s.Trigger.Point == fmt.Sprint("marker", i) }) == 0 {
			t.Errorf("marker%d was never a trigger", i)
		}
	}
}

func TestExplorerReturnsToWhatOnlyOneSeedReached(t *testing.T) {
	space := shapedSpace(fault.Restart, fault.Stall)
	space.Sizes = []int{5}
	space.Points = append(space.Points, fault.Reach{Point: "rare", Share: 0.001, PerRound: 1})
	var first fault.Sequence
	proposals := explore(t, space, 40, func(sequence fault.Sequence, o *fuzz.Outcome) {
		if first == nil {
			first, o.Novelty = sequence.Episodes()[0], 1
			o.Openings = []fuzz.Opening{{Point: "marker1", First: -1, Last: -1, Matches: 9}, {Point: "rare", First: o.Fired[0], Last: o.Fired[0], Matches: 1}}
		}
	})
	if !slices.ContainsFunc(proposals, func(p fuzz.Proposal) bool {
		episodes := p.Sequence.Episodes()
		return len(episodes) > 1 && episodes[0].String() == first.String() && episodes[1][0].Trigger.Point == "rare"
	}) {
		t.Errorf("no sequence went on from %s to the rare point", first)
	}
}

func TestExplorerSteersAwayFromAKnownFailure(t *testing.T) {
	pauses := func(s fault.Step) bool { return s.Kind == fault.Pause }
	space := shapedSpace(fault.Pause, fault.Restart, fault.Partition, fault.Drop)
	sound := explore(t, space, 400, func(fault.Sequence, *fuzz.Outcome) {})
	buggy := explore(t, space, 400, func(sequence fault.Sequence, o *fuzz.Outcome) {
		if slices.ContainsFunc(sequence, pauses) {
			o.Signatures = []string{"the same again"}
		}
	})
	if before, after := count(sound[100:], pauses), count(buggy[100:], pauses); after == 0 || 2*after > before {
		t.Errorf("%d sequences pause a sound system, and %d one that always fails of it", before, after)
	}
}

func TestSomeSequencesReplaceEveryNodeInTurnWithRestsBetween(t *testing.T) {
	space := shapedSpace(fault.Kinds()...)
	space.Sizes = []int{3}
	rolling := 0
	for _, p := range explore(t, space, 300, func(fault.Sequence, *fuzz.Outcome) {}) {
		replaced := map[fault.Node]bool{}
		for i, step := range p.Sequence {
			if step.Kind == fault.Replace && (len(replaced) == 0 || p.Sequence[i-1].Kind == fault.Wait && p.Sequence[i-1].Time >= 3*space.Election) {
				replaced[step.Node] = true
			}
		}
		if replaced["n1"] && replaced["n2"] && replaced["n3"] && p.Sequence[len(p.Sequence)-1].Kind == fault.Restart {
			rolling++
		}
	}
	if rolling < 10 || rolling > 30 {
		t.Errorf("%d of 300 sequences do", rolling)
	}
}
