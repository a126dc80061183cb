package search

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
)

// grow plays simulated rounds in which every fault fires, and which have the given moments.
func grow(t *testing.T, strategy fuzz.Strategy, space fault.Space, rounds int, moments func(round int, from time.Duration) []fuzz.Moment) (proposals []fuzz.Proposal) {
	t.Helper()
	space.Simulated = true
	random, bySeed := newRandom(2), map[uint64]fuzz.Proposal{}
	for round := range rounds {
		drawn := space.In(space.DrawSetting(random))
		p, err := strategy.Next(drawn)
		if err == nil {
			err = p.Sequence.Validate(p.Setting.Nodes, space.Messages)
		}
		if err != nil {
			t.Fatalf("%s: %v", p.Sequence, err)
		}
		// Every round goes on for a few election timeouts after its last "at", and its work follows its length.
		lasts := p.Sequence.LastAt() + 5*space.Election
		outcome := fuzz.Outcome{Seed: uint64(round + 1), Work: lasts.Seconds(), Moments: append(moments(round, p.Sequence.LastAt()), fuzz.Moment{Time: lasts, Node: 1, Event: 1})}
		if root, isBranch := bySeed[p.Setting.Seed]; !isBranch {
			bySeed[outcome.Seed] = p
		} else if outcome.Seed = p.Setting.Seed; !beginsAlike(root, p) {
			t.Fatalf("%+v does not begin as %+v did", p, root)
		}
		for i, step := range p.Sequence {
			if step.Kind.IsFault() {
				outcome.Fired = append(outcome.Fired, i)
			}
		}
		if _, err := strategy.Report(p, outcome); err != nil {
			t.Fatal(err)
		}
		proposals = append(proposals, p)
	}
	return proposals
}

func beginsAlike(root, branch fuzz.Proposal) bool {
	branch.Setting.Seed = 0
	return root.Setting == branch.Setting && reflect.DeepEqual(root.Sequence, branch.Sequence.Stages()[0]) && engine.NeedsOf(root.Sequence) == engine.NeedsOf(branch.Sequence)
}

// commonMoments are those of every round: each marker, a message and a line of the log.
func commonMoments(space fault.Space, from time.Duration) (moments []fuzz.Moment) {
	triggers := []*fault.Trigger{nil, {Site: space.Traffic[0].Site, Message: space.Traffic[0].Message}}
	for i := range 19 {
		triggers = append(triggers, &fault.Trigger{Point: fmt.Sprint("marker", i)})
	}
	for i, trigger := range triggers {
		moments = append(moments, fuzz.Moment{Time: from + time.Duration(i+1)*time.Millisecond, Node: 1, Event: uint64(i + 1), Trigger: trigger})
	}
	return moments
}

func TestBranchesAreValidAndComeInTheOrderOfTheirTimes(t *testing.T) {
	spaces := []fault.Space{shapedSpace(fault.Kinds()...)}
	for _, kind := range fault.Kinds() {
		spaces = append(spaces, shapedSpace(kind))
	}
	for i, space := range spaces {
		var last fuzz.Proposal
		branches := 0
		for _, p := range grow(t, Explorer(1), space, 150, func(_ int, from time.Duration) []fuzz.Moment { return commonMoments(space, from) }) {
			if p.Family != 0 && p.Family == last.Family && p.Sequence.LastAt() < last.Sequence.LastAt() {
				t.Fatalf("%s comes after %s", p.Sequence, last.Sequence)
			}
			if p.Sequence.Has(func(kind fault.Kind) bool { return kind.IsFault() && i > 0 && kind != space.Kinds[0] }) {
				t.Fatalf("%s has another fault than %s", p.Sequence, space.Kinds[0])
			}
			if last = p; p.Family != 0 {
				branches++
			}
		}
		if i == 0 && branches < 100 {
			t.Errorf("only %d rounds are branches", branches)
		}
	}
}

func TestTheTreeReturnsToWhatOneRoundShowed(t *testing.T) {
	space := shapedSpace(fault.Restart, fault.Stall)
	space.Sizes = []int{3}
	tries := func(strategy fuzz.Strategy) int {
		return count(grow(t, strategy, space, 400, func(round int, from time.Duration) []fuzz.Moment {
			moments := commonMoments(space, from)
			if round == 200 {
				moments = append(moments, fuzz.Moment{Time: from + space.Election/2, Node: 2, Event: 99, Trigger: &fault.Trigger{Point: "rare"}})
			}
			return moments
		}), func(s fault.Step) bool { return s.Trigger.Point == "rare" && s.Node == "n2" })
	}
	if aimed, blind := tries(Explorer(1)), tries(explorerWithout(aim, 1)); aimed < 8 || blind > aimed/4 {
		t.Errorf("it had %d faults, and %d without aim", aimed, blind)
	}
}

func TestAnEventOfTheCalmClusterGetsItsShare(t *testing.T) {
	space := shapedSpace(fault.Restart, fault.Stall)
	space.Sizes = []int{3}
	proposals := grow(t, Explorer(1), space, 1000, func(round int, from time.Duration) []fuzz.Moment {
		moments := commonMoments(space, from)
		// Only marker0 is always in the same situation.
		for i := 3; i < len(moments); i++ {
			moments[i].Situation = uint64(i + round)
		}
		return moments
	})
	tries := func(point string) (n int) {
		for _, p := range proposals {
			if p.Family != 0 && lastStage(p.Sequence)[1].Trigger.Point == point {
				n++
			}
		}
		return n
	}
	if calm, varied := tries("marker0"), tries("marker1"); calm < varied/3 || calm >= varied {
		t.Errorf("it had %d faults, and one in ever new situations had %d", calm, varied)
	}
}

func TestEachPartChangesTheSearch(t *testing.T) {
	space := shapedSpace(fault.Kinds()...)
	sequences := func(name string) string {
		return fmt.Sprint(grow(t, New(name, engine.DefaultProfile, 1, fuzz.Settings{}), space, 80, func(round int, from time.Duration) []fuzz.Moment {
			moments := commonMoments(space, from)
			for i := range moments {
				moments[i].Situation = uint64(i * round % 7)
			}
			if round%5 == 0 {
				moments[10].Event += uint64(100 * round)
			}
			return moments
		}))
	}
	whole := sequences(Default)
	for _, name := range Ablations() {
		if sequences(name) == whole {
			t.Errorf("%s proposes what the whole search does", name)
		}
	}
	if sequences(Default) != whole {
		t.Error("one seed gave two searches")
	}
}

func TestARareMarkerIsWorthMoreThanACommonOne(t *testing.T) {
	tree := newTree("")
	common := fuzz.Moment{Event: 1, Trigger: &fault.Trigger{Point: "common"}}
	rare := fuzz.Moment{Event: 2, Trigger: &fault.Trigger{Point: "rare"}}
	for range 100 {
		tree.forksAt([]fuzz.Moment{common})
	}
	if ratio := tree.forkAt(rare).worth / tree.forkAt(common).worth; ratio != maxRarity {
		t.Errorf("it is worth %v times as much", ratio)
	}
}
