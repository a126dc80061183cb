package shrink

import (
	"iter"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
)

const noisy = `[{pause: {node: n3, duration: 215ms}},
	{trigger: {when: after, role: follower, op: send, nth: 17, count: 9}}, {stall: {time: 30ms}}, {partition: {node: leader, duration: 345ms}},
	{trigger: {when: before, role: leader, op: send, nth: 4, count: 50}}, drop, {restart: {node: self}},
	{trigger: {when: before, role: candidate, op: send}}, {netloss: {node: n2, percent: 30, duration: 120ms}}]`

// shrinkNoisy shrinks against a made-up system that fails with the given chance.
func shrinkNoisy(t *testing.T, seed uint64, chance func(fault.Sequence) float64) (fault.Sequence, bool) {
	sequence, err := fault.Parse(noisy)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	valid := func(s fault.Sequence) bool { return s.Validate(5, nil) == nil }
	return Shrink(sequence, valid, func(s fault.Sequence, most int) iter.Seq[bool] {
		if !valid(s) {
			t.Fatalf("ran the invalid %s", s)
		}
		return func(yield func(bool) bool) {
			for i := 0; i < most && yield(random.Float64() < chance(s)); i++ {
			}
		}
	})
}

func needsPartitionAndBurst(rate float64) func(fault.Sequence) float64 {
	return func(s fault.Sequence) float64 {
		if strings.Contains(s.String(), "partition") {
			for i, step := range s[1:] {
				if step.Kind == fault.Drop && s[i].Trigger.Count >= 50 {
					return rate
				}
			}
		}
		return 0
	}
}

func TestKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	const want = "[{partition: {node: leader, duration: 400ms}}, {trigger: {when: before, role: leader, op: send, count: 50}}, {drop: {}}]"
	if got, ok := shrinkNoisy(t, 1, needsPartitionAndBurst(1)); !ok || got.String() != want {
		t.Errorf("got %s", got)
	}
}

func TestAllowsForChance(t *testing.T) {
	chance, minimal := needsPartitionAndBurst(0.4), 0
	for seed := range uint64(20) {
		got, ok := shrinkNoisy(t, seed, chance)
		if !ok || chance(got) == 0 {
			t.Fatalf("seed %d lost the failure: %s", seed, got)
		}
		if got.Faults() == 2 {
			minimal++
		}
	}
	if minimal < 15 {
		t.Errorf("only %d of 20 came down to two faults", minimal)
	}
}

func TestLengthensAFaultThatWasBarelyEnough(t *testing.T) {
	chance := func(s fault.Sequence) float64 {
		for _, step := range s {
			if step.Kind == fault.Partition && step.Duration > 600*time.Millisecond {
				return 1
			} else if step.Kind == fault.Partition {
				return 0.25
			}
		}
		return 0
	}
	if got, _ := shrinkNoisy(t, 1, chance); got.Faults() != 1 || chance(got) != 1 {
		t.Errorf("got %s", got)
	}
}

func TestSaysSoIfNothingFails(t *testing.T) {
	if got, ok := shrinkNoisy(t, 1, func(fault.Sequence) float64 { return 0 }); ok {
		t.Errorf("got %s", got)
	}
}
