package shrink

import (
	"hash/crc32"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"conan.example/conan/campaign/fault"
)

func TestExactShrinkingEndsWhereNoStepCanGo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		start := Case{Nodes: 3}
		for _, kind := range rapid.SliceOfN(rapid.SampledFrom([]fault.Kind{fault.Pause, fault.Partition}), 0, 12).Draw(t, "others") {
			start.Sequence = append(start.Sequence, fault.Step{Kind: kind, Node: "n2", Duration: 123 * time.Millisecond})
		}
		start.Sequence = slices.Insert(start.Sequence, len(start.Sequence)/2, fault.Step{Kind: fault.Restart, Node: "n1"})
		oneIn := rapid.Uint32Range(1, 4).Draw(t, "one in")
		// The failure needs the restart, and then luck that any change draws afresh.
		play := func(c Case) Run {
			lucky := c.key() == start.key() || crc32.ChecksumIEEE([]byte(c.key()))%oneIn == 0
			run := Run{Case: c, Hit: map[int]Hit{}}
			for i, step := range c.Sequence {
				run.Hit[i], run.Failed = Hit{Node: 1}, run.Failed || lucky && step.Kind == fault.Restart
			}
			return run
		}
		best, failed := shrinkExactly(task{Starts: []Run{play(start)}, Valid: func(Case) bool { return true }}, func(cases []Case) (Run, bool) {
			if i := slices.IndexFunc(cases, func(c Case) bool { return play(c).Failed }); i >= 0 {
				return play(cases[i]), true
			}
			return Run{}, false
		})
		if !failed || !play(best).Failed || oneIn == 1 && len(best.Sequence) != 1 {
			t.Fatalf("got %s", best.Sequence)
		}
		for _, c := range withoutOneStep(best) {
			if play(c).Failed {
				t.Fatalf("%s fails too, and is shorter than %s", c.Sequence, best.Sequence)
			}
		}
	})
}

func TestShrinkingFreesALateStageFromItsTime(t *testing.T) {
	sequence, err := fault.Parse(`[{pause: {node: n2, duration: 1s}}, {wait: {time: 1m}}, {pause: {node: n3, duration: 1s}},
		{at: {time: 31.2345s}}, {trigger: {point: p, node: n3, within: 1s}}, {restart: {node: self}}]`)
	if err != nil {
		t.Fatal(err)
	}
	// Once the steps before it change, the point is reached by another node, at another time.
	play := func(c Case) Run {
		run := Run{Case: c, Hit: map[int]Hit{}}
		for i, step := range c.Sequence {
			if step.Kind == fault.Restart && i > 0 && c.Sequence[i-1].Kind == fault.OnTrigger && (c.Sequence[i-1].Node == "" || c.Sequence[0].Kind == fault.Pause) {
				run.Hit[i], run.Failed = Hit{Node: 3}, true
			} else if step.Node == "n2" {
				run.Hit[i] = Hit{Node: 2}
			}
		}
		return run
	}
	problem := task{Starts: []Run{play(Case{Nodes: 3, Sequence: sequence})}, Election: time.Second, Valid: func(Case) bool { return true }}
	best, _ := shrinkExactly(problem, func(cases []Case) (Run, bool) {
		if i := slices.IndexFunc(cases, func(c Case) bool { return play(c).Failed }); i >= 0 {
			return play(cases[i]), true
		}
		return Run{}, false
	})
	if len(best.Sequence) != 2 || !play(best).Failed {
		t.Errorf("got %s", best.Sequence)
	}
}
