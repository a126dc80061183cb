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
