package shrink

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/workload"
)

const noisy = `[{pause: {node: n3, duration: 215ms}},
	{trigger: {when: after, role: follower, op: send, nth: 17, count: 9, peer: n5}}, {stall: {time: 30ms}}, {partition: {node: leader, duration: 345ms}},
	{trigger: {when: before, role: leader, op: send, nth: 4, count: 50}}, drop, {restart: {node: self}},
	{trigger: {point: raftBeforeSave, node: n4}}, {netloss: {node: n2, percent: 30, duration: 120ms}}]`

var plain = workload.Settings{}.WithDefaults(100 * time.Millisecond)

func caseOf(t *testing.T, text string) Case {
	t.Helper()
	sequence, err := fault.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return Case{Sequence: sequence, Nodes: 5, Workload: plain}
}

func valid(c Case) bool { return c.Sequence.Validate(c.Nodes, nil) == nil }

// A coinLab is a made-up system in which every fault fires, on n4, and a case fails with a given chance.
type coinLab struct {
	t        *testing.T
	random   *rand.Rand
	chance   func(Case) float64
	queue    []Case
	runsLeft int
}

func (l *coinLab) Start(c Case) {
	if l.queue = append(l.queue, c); !valid(c) || len(l.queue) > 4 {
		l.t.Fatalf("started %s on %d nodes, as one of %d", c.Sequence, c.Nodes, len(l.queue))
	}
}

func (l *coinLab) Await() (Run, bool) {
	run := Run{Case: l.queue[0], Failed: l.random.Float64() < l.chance(l.queue[0]), Elected: true, Hit: map[int]Hit{}}
	for i, step := range run.Sequence {
		if step.Kind.IsFault() {
			run.Hit[i] = Hit{Node: min(4, run.Nodes)}
		}
	}
	l.queue, l.runsLeft = l.queue[1:], l.runsLeft-1
	return run, l.runsLeft >= 0
}

func shrinkIn(t *testing.T, runs int, seed uint64, chance func(Case) float64, starts ...Run) (Case, bool) {
	problem := task{Starts: starts, Sizes: []int{3, 1}, Kinds: fault.Kinds(), Workload: plain, Election: 100 * time.Millisecond, Valid: valid, Jobs: 4}
	return shrink(problem, &coinLab{t: t, random: rand.New(rand.NewPCG(seed, 0)), chance: chance, runsLeft: runs})
}

func needsPartitionAndBurst(rate float64) func(Case) float64 {
	return func(c Case) float64 {
		if c.Nodes > 1 && strings.Contains(c.Sequence.String(), "partition") {
			for i, step := range c.Sequence[1:] {
				if step.Kind == fault.Drop && c.Sequence[i].Trigger.Count >= 50 {
					return rate
				}
			}
		}
		return 0
	}
}

func TestKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	const want = "[{partition: {node: leader, duration: 400ms}}, {trigger: {when: before, role: leader, op: send, count: 50}}, {drop: {}}]"
	start := caseOf(t, noisy)
	start.Workload.Keys, start.Knobs = 6, map[string]string{"snapshots": "often"}
	got, ok := shrinkIn(t, 200, 1, needsPartitionAndBurst(1), Run{Case: start})
	if !ok || got.Sequence.String() != want || got.Nodes != 3 || len(got.Knobs) > 0 || got.Workload.Keys != plain.Keys {
		t.Errorf("got %+v", got)
	}
}

func TestAllowsForChance(t *testing.T) {
	chance, small := needsPartitionAndBurst(0.4), 0
	for seed := range uint64(20) {
		got, ok := shrinkIn(t, 300, seed, chance, Run{Case: caseOf(t, noisy)})
		if !ok || chance(got) == 0 {
			t.Fatalf("seed %d lost the failure: %s", seed, got.Sequence)
		}
		if got.Sequence.Faults() <= maxFaults {
			small++
		}
	}
	if small < 18 {
		t.Errorf("only %d of 20 came down to %d faults", small, maxFaults)
	}
}

func TestRaisesALowRateInFewRuns(t *testing.T) {
	const start = `[{trigger: {when: before, role: leader, op: send}}, {partition: {node: follower, duration: 345ms}}, {pause: {node: n3, duration: 20ms}}]`
	const another = `[{restart: {node: n1}}, {partition: {node: n5, duration: 100ms}}, {pause: {node: n2, duration: 20ms}}]`
	partitions := func(c Case) (found []fault.Step) {
		return slices.DeleteFunc(slices.Clone(c.Sequence), func(s fault.Step) bool { return s.Kind != fault.Partition })
	}
	for name, helps := range map[string]func(Case, fault.Step) bool{
		"a longer fault":        func(_ Case, s fault.Step) bool { return s.Duration > 600*time.Millisecond },
		"the node that was hit": func(_ Case, s fault.Step) bool { return s.Node == "n4" },
		"a denser load":         func(c Case, _ fault.Step) bool { return c.Workload.Interval < plain.Interval/2 },
		"a smaller cluster":     func(c Case, _ fault.Step) bool { return c.Nodes == 3 },
		"a second pass":         func(c Case, _ fault.Step) bool { return len(partitions(c)) > 1 },
		"a forced election":     func(c Case, _ fault.Step) bool { return c.Sequence[len(c.Sequence)-1].Node == fault.LeaderNode },
		"another sighting":      func(c Case, _ fault.Step) bool { return c.Sequence[0].Kind == fault.Restart },
	} {
		chance := func(c Case) float64 {
			if found := partitions(c); len(found) == 0 || c.Nodes == 1 {
				return 0
			} else if helps(c, found[0]) {
				return 0.95
			}
			return 0.1
		}
		reliable := 0
		for seed := range uint64(20) {
			got, _ := shrinkIn(t, 100, seed, chance,
				Run{Case: caseOf(t, start), Failed: true, Elected: true, Hit: map[int]Hit{1: {Node: 4}, 2: {Node: 3}}}, Run{Case: caseOf(t, another)})
			if chance(got) > 0.9 && got.Sequence.Faults() <= maxFaults {
				reliable++
			}
		}
		if reliable < 16 {
			t.Errorf("%s: only %d of 20 results are reliable", name, reliable)
		}
	}
}

func TestRepeatsAFaultThatFailsOnlyMostTimes(t *testing.T) {
	chance := func(c Case) float64 {
		return 1 - math.Pow(0.3, float64(strings.Count(c.Sequence.String(), "partition")))
	}
	reliable := 0
	for seed := range uint64(50) {
		got, _ := shrinkIn(t, 100, seed, chance, Run{Case: caseOf(t, `[{partition: {node: leader, duration: 345ms}}]`)})
		if chance(got) > 0.8 && got.Sequence.Faults() <= maxFaults {
			reliable++
		}
	}
	if reliable < 40 {
		t.Errorf("only %d of 50 results are reliable", reliable)
	}
}

func TestDropsWhatNeverFiredWithoutARun(t *testing.T) {
	const want = "[{wait: {time: 300ms}}, {trigger: {when: after, role: follower, op: send, message: MsgApp}}, {restart: {node: self}}]"
	seen := Run{Failed: true, Hit: map[int]Hit{5: {Node: 3}}, Case: caseOf(t, `[{wait: {time: 100ms}}, {trigger: {point: a, within: 200ms}}, {restart: {node: self}},
		{trigger: {when: after, role: follower, op: send, message: MsgApp}},
		{stall: {time: 1s}}, {restart: {node: self}}, {trigger: {point: raftBeforeSave}}, {restart: {node: n1}}]`)}
	if got, ok := shrinkIn(t, 0, 1, func(Case) float64 { return 1 }, seen); ok || got.Sequence.String() != want {
		t.Errorf("got %s, %v", got.Sequence, ok)
	}
}

func TestDropsWhatFiredAfterTheFailureWithoutARun(t *testing.T) {
	seen := Run{Failed: true, Seen: 2500 * time.Millisecond, Hit: map[int]Hit{0: {Node: 1}, 2: {Node: 2, At: 3 * time.Second}},
		Case: caseOf(t, "[{restart: {node: n1}}, {wait: {time: 3s}}, {restart: {node: n2}}]")}
	got, _ := shrinkIn(t, 0, 1, func(Case) float64 { return 1 }, seen)
	if got.Sequence.String() != "[{restart: {node: n1}}]" || got.Workload.Duration < seen.Seen {
		t.Errorf("got %s for %s", got.Sequence, got.Workload.Duration)
	}
}

func TestSmallerClusterKeepsItsNodesApart(t *testing.T) {
	start := caseOf(t, `[{trigger: {when: before, role: leader, op: send, node: n1, peer: n5}}, {partition: {node: n4, peers: [n5], duration: 1s}}]`)
	want := caseOf(t, `[{trigger: {when: before, role: leader, op: send, node: n1, peer: n2}}, {partition: {node: n3, peers: [n2], duration: 1s}}]`)
	if got := start.resized(3); got.Sequence.String() != want.Sequence.String() || start.Sequence[1].Peers[0] != "n5" {
		t.Errorf("got %s from %s", got.Sequence, start.Sequence)
	}
}

func TestGivesUpIfNothingFails(t *testing.T) {
	runs := 0
	if got, ok := shrinkIn(t, 1e6, 1, func(Case) float64 { runs++; return 0 }, Run{Case: caseOf(t, noisy)}); ok || runs > 200 {
		t.Errorf("got %s, %v after %d runs", got.Sequence, ok, runs)
	}
}
