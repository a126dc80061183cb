package campaign

import (
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/targets"
)

func openKV(t *testing.T, kind engine.Kind) *lab.Lab {
	t.Helper()
	kv, err := targets.Resolve("hashicorp-raft")
	if err != nil {
		t.Fatal(err)
	}
	l, err := lab.Open(t.Context(), lab.Options{System: kv, Wish: lab.Wish{Engine: string(kind)}})
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func staged(t *testing.T, l *lab.Lab, sequence string) engine.Input {
	t.Helper()
	input := l.Input(3)
	var err error
	if input.Sequence, err = fault.Parse(sequence); err != nil {
		t.Fatal(err)
	}
	return input
}

func TestABranchHasTheDigestOfItsRoundFromTheStart(t *testing.T) {
	t.Parallel()
	l := openKV(t, engine.Sim)
	const stem = "[{wait: {time: 1s}}, {powerloss: {node: leader, down: 1s}}, {wait: {time: 9s}}, {pause: {node: n2, duration: 1s}}, "
	var family []engine.Input
	for _, stage := range []string{
		"{at: {time: 1.5s}}, {partition: {node: n2, duration: 2s}}]",
		"{at: {time: 4s}}, {trigger: {point: disk-sync}}, {powerloss: {node: all}}]",
		"{at: {time: 4s}}, {trigger: {point: appendEntries}}, {stall: {time: 1s}}, {restart: {node: self}}]",
		"{at: {time: 4s}}, {diskfull: {node: n3, duration: 1s}}, {at: {time: 30s}}, {restart: {node: n1}}]",
	} {
		input := staged(t, l, stem+stage)
		input.Family = 1
		family = append(family, input)
	}
	digests := map[string]bool{}
	for i, branch := range l.NewPool(t.Context()).Each(func(i int) (engine.Input, bool) { return family[i%len(family)], i < len(family) }) {
		whole := l.Engine.Run(t.Context(), family[i])
		if !branch.Branched || branch.Digest != whole.Digest || digests[whole.Digest] {
			t.Errorf("branch %d (%t) has the digest %s, and its round %s: %s", i, branch.Branched, branch.Digest, whole.Digest, whole.Failure)
		}
		digests[whole.Digest] = true
	}
}

func TestAtGivesUpTheEarlierStepsOnEitherEngine(t *testing.T) {
	t.Parallel()
	for _, kind := range []engine.Kind{engine.Sim, engine.Live} {
		l := openKV(t, kind)
		// The first pause would come after 20 election timeouts, the load ends after 10, and the last stage begins after 30.
		input := staged(t, l, "[{wait: {time: 20s}}, {pause: {node: n2, duration: 1s}}, {at: {time: 2s}}, {pause: {node: n3, duration: 1s}}, {at: {time: 30s}}, {pause: {node: n1, duration: 1s}}]")
		for i := range input.Sequence {
			step := &input.Sequence[i]
			step.Time, step.Duration = step.Time/time.Second*l.Timing.Election, step.Duration/time.Second*l.Timing.Election
		}
		fired := l.Engine.Run(t.Context(), input).Fired
		if len(fired) != 2 || fired[0].Step != 3 || fired[1].Step != 5 || fired[1].Start < 30*l.Timing.Election {
			t.Errorf("%s: %+v", kind, fired)
		}
	}
}
