package search

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

func testSpace(kinds ...fault.Kind) fault.Space {
	space := fault.Space{
		Nodes: 5, Kinds: kinds, Election: 100 * time.Millisecond, Workload: time.Second, MaxSteps: 12,
		Messages: []fault.MessageType{{Name: "Append", Duplicable: true, HasTerm: true}},
	}
	for _, site := range fault.Sites() {
		if site.Role != fault.Candidate {
			space.Traffic = append(space.Traffic, fault.Traffic{Site: site, Message: "Append", Calm: true, Share: 1, PerRound: 100})
		}
	}
	return space
}

// play runs a strategy against a made-up score, and returns its proposals.
func play(t *testing.T, strategy fuzz.Strategy, space fault.Space, rounds int, score func(fuzz.Proposal) float64) []fuzz.Proposal {
	t.Helper()
	var proposals []fuzz.Proposal
	for range rounds {
		proposal, err := strategy.Next(space)
		if err == nil {
			err = proposal.Sequence.Validate(space.Nodes, space.Messages)
		}
		if err == nil {
			_, err = strategy.Report(proposal, fuzz.Outcome{Fitness: score(proposal)})
		}
		if err != nil {
			t.Fatalf("%s: %v", proposal.Sequence, err)
		}
		proposals = append(proposals, proposal)
	}
	return proposals
}

func restarts(p fuzz.Proposal) float64 { return float64(strings.Count(p.Sequence.String(), "restart")) }

func TestOnlyFeedbackClimbs(t *testing.T) {
	late := func(strategy fuzz.Strategy) (mean float64) {
		noise := newRandom(2)
		noisy := func(p fuzz.Proposal) float64 { return restarts(p) + noise.Float64() }
		for _, proposal := range play(t, strategy, testSpace(fault.PaperKinds()...), 600, noisy)[100:] {
			mean += restarts(proposal) / 500
		}
		return mean
	}
	guided, blind, random := late(Guided(1, fuzz.Settings{})), late(NoFeedback(1, fuzz.Settings{})), late(Random(1))
	if guided < 3*blind || guided < 3*random {
		t.Errorf("mean score: guided %.1f, no feedback %.1f, random %.1f", guided, blind, random)
	}
}

func TestThompsonSamplingFavoursTheOperatorThatSucceeds(t *testing.T) {
	chosen := map[string]int{}
	for _, proposal := range play(t, Guided(1, fuzz.Settings{Threshold: 0.5}), testSpace(fault.PaperKinds()...), 300, func(p fuzz.Proposal) float64 {
		if p.Operator == string(modify) {
			return 1
		}
		return 0
	}) {
		chosen[proposal.Operator]++
	}
	if chosen[string(modify)] < 250 {
		t.Errorf("chosen: %v", chosen)
	}
}

func TestThresholdDecidesWhatIsKept(t *testing.T) {
	strategy := Guided(1, fuzz.Settings{Threshold: 10})
	for _, c := range []struct {
		outcome fuzz.Outcome
		kept    bool
	}{{fuzz.Outcome{Fitness: 10}, false}, {fuzz.Outcome{Fitness: 11}, true}, {fuzz.Outcome{Fitness: 99, Inconclusive: true}, false}} {
		if got, _ := strategy.Report(fuzz.Proposal{Operator: "insert"}, c.outcome); got.Kept != c.kept {
			t.Errorf("%+v: kept is %v", c.outcome, got.Kept)
		}
	}
}

func TestBankPrefersFitSeedsAndRetiresThem(t *testing.T) {
	fit, unfit := fault.Sequence{{Kind: fault.Drop}}, fault.Sequence{{Kind: fault.Delay}}
	b, random := bank{settings: fuzz.Settings{BankSize: 2, Tournament: 2, SeedUses: 300}}, newRandom(1)
	b.add(fuzz.Proposal{Sequence: fault.Sequence{{Kind: fault.Term}}}, 0)
	b.add(fuzz.Proposal{Sequence: unfit}, 1)
	b.add(fuzz.Proposal{Sequence: fit}, 2)
	uses := map[fault.Kind]int{}
	for len(b.seeds) == 2 {
		uses[b.choose(random).Sequence[0].Kind]++
	}
	// The unfit seed wins only against itself: one tournament in four.
	if uses[fault.Drop] != 300 || uses[fault.Delay] < 60 || uses[fault.Delay] > 140 || uses[fault.Term] != 0 {
		t.Errorf("uses: %v", uses)
	}
}

// The paper's profile never changes, so this file must never be refreshed.
func TestPaperProfileIsFixed(t *testing.T) {
	var got strings.Builder
	for _, proposal := range play(t, Guided(7, fuzz.Settings{}), testSpace(fault.PaperKinds()...), 40, restarts) {
		fmt.Fprintln(&got, proposal.Operator, proposal.Sequence)
	}
	want, err := os.ReadFile("testdata/paper-profile.txt")
	if err != nil || got.String() != string(want) {
		t.Errorf("%v; got:\n%s", err, &got)
	}
}
