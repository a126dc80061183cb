package coverage

import (
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

func TestALineKeepsItsShapeWhateverItsNumbersAndNames(t *testing.T) {
	line := shapeOf([]byte("08:00:01.5 [S-R3F-kQzTwb] 8e9e05c5 became leader at term 3"))
	if shapeOf([]byte("09:13:44.0 [S-R3F-PmAxyr] 91bc3c39 became leader at term 17")) != line || shapeOf([]byte("8e9e05c5 became follower at term 3")) == line {
		t.Error("the shape follows the wrong words")
	}
}

func TestASituationNamesNoNode(t *testing.T) {
	situation := func(leader, rival, cut int, at time.Duration) uint64 {
		input := engine.Input{Nodes: 3, Sequence: fault.Sequence{{Kind: fault.Partition}}}
		c := newCluster(&lab.Result{Input: input, Round: &record.Round{Fired: []record.Fired{{Node: cut, End: time.Second}}}})
		c.follow(&record.Traced{Kind: record.TracedRole, Node: leader, Role: record.Leader, Term: 2})
		c.follow(&record.Traced{Kind: record.TracedRole, Node: rival, Role: record.Leader, Term: 3, Time: at})
		situation, _ := c.situation(leader)
		return situation
	}
	const none = 0
	deposed := situation(1, 2, 1, 0)
	if situation(3, 1, 3, 0) != deposed {
		t.Error("other nodes in the same roles make another situation")
	}
	for name, other := range map[string]uint64{"no rival": situation(1, none, 1, 0), "another is cut off": situation(1, 2, 3, 0), "healed": situation(1, 2, 1, time.Minute)} {
		if other == deposed {
			t.Errorf("%s makes no difference", name)
		}
	}
}

func TestAMomentKnowsTheMatchesJustBeforeIt(t *testing.T) {
	recent, trigger := matches{}, &fault.Trigger{Point: fault.DiskSync}
	for _, step := range []struct {
		at         time.Duration
		node, want int
	}{{0, 1, 0}, {fuzz.Lead / 2, 2, 0}, {fuzz.Lead / 2, 1, 1}, {fuzz.Lead, 1, 2}, {3 * fuzz.Lead, 1, 0}} {
		if got := recent.add(fuzz.Moment{Time: step.at, Node: step.node, Trigger: trigger}); got != step.want {
			t.Errorf("at %s on n%d there are %d, want %d", step.at, step.node, got, step.want)
		}
	}
}
