package finding

import (
	"testing"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/internal/results"
)

func TestFindingIsByzantineOnlyWhileEveryRoundForgedATerm(t *testing.T) {
	tally := NewTally("out", 0, nil)
	tally.StopAt = func(f results.Finding) bool { return !f.Byzantine }
	tally.Add(results.Rows{})
	tally.Add(results.Rows{Findings: []results.Finding{{Round: 2, Signature: "a", Byzantine: true}}})
	if !tally.Findings[0].Byzantine || tally.Stopped {
		t.Errorf("after a forged term: %+v, stopped %v", tally.Findings, tally.Stopped)
	}
	tally.Add(results.Rows{Findings: []results.Finding{{Signature: "a"}}})
	if f := tally.Findings[0]; len(tally.Findings) != 1 || f.Byzantine || f.Count != 2 || f.Round != 2 || !tally.Stopped {
		t.Errorf("after an honest round: %+v, stopped %v", tally.Findings, tally.Stopped)
	}
}

func TestCampaignThatTestedNothingIsNotGreen(t *testing.T) {
	for name, c := range map[string]struct {
		rounds, inconclusive, fired int
		finding, untested           bool
	}{
		"a fifth inconclusive":   {rounds: 10, inconclusive: 2, fired: 1},
		"more than a fifth":      {rounds: 10, inconclusive: 3, fired: 1, untested: true},
		"more, but with finding": {rounds: 10, inconclusive: 9, finding: true},
		"no round":               {untested: true},
		"no fault ever fired":    {rounds: 1, untested: true},
	} {
		tally := NewTally("out", 0, nil)
		tally.proposed, tally.steps = c.rounds, c.rounds
		tally.Rounds, tally.Inconclusive, tally.FaultsFired["drop"] = c.rounds, c.inconclusive, c.fired
		if c.finding {
			tally.Findings = []Finding{{}}
		}
		if err := tally.Untested(Demand{Faults: true}); (err != nil) != c.untested {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAKnownFindingCannotMakeUpForAnUnjudgedRound(t *testing.T) {
	shown := []results.Finding{{Signature: signatureOf["commits"]}}
	for name, round := range map[string]results.Round{
		"inconclusive":   {Reason: "the disk is full"},
		"never recovers": {Checks: `[{"check": "recovery", "why": "a node crashed", "required": true}]`},
	} {
		tally := NewTally("out", 0, Known{{Signature: signatureOf["commits"]}})
		if tally.Add(results.Rows{Round: round, Findings: shown}); tally.Untested(Demand{}) == nil {
			t.Errorf("%s: it passed", name)
		}
	}
}

func TestBranchesDoNotLengthenAnInconclusiveStreak(t *testing.T) {
	tally := NewTally("out", 0, nil)
	for _, operator := range []string{"generate", fuzz.Branch, fuzz.Branch, "generate"} {
		tally.Add(results.Rows{Round: results.Round{Operator: operator, Reason: "the history is too hard to check"}})
	}
	if tally.Inconclusive != 4 || tally.InconclusiveStreak != 2 {
		t.Errorf("%d are inconclusive, and the streak is %d", tally.Inconclusive, tally.InconclusiveStreak)
	}
}
