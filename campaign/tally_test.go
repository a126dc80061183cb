package campaign

import (
	"testing"

	"conan.example/conan/campaign/check"
	"conan.example/conan/results"
)

func TestFindingIsByzantineOnlyWhileEveryRoundForgedATerm(t *testing.T) {
	tally, stopAt := newTally("out", 0, nil), func(f results.Finding) bool { return !f.Byzantine }
	tally.add(results.Record{}, stopAt)
	tally.add(results.Record{Findings: []results.Finding{{Signature: "a", Byzantine: true}}}, stopAt)
	shown := []check.Violation{{Signature: "a"}}
	if !tally.Findings[0].Byzantine || tally.stopped || !tally.stillByzantine(shown) {
		t.Errorf("after a forged term: %+v, stopped %v", tally.Findings, tally.stopped)
	}
	tally.add(results.Record{Findings: []results.Finding{{Signature: "a"}}}, stopAt)
	if f := tally.Findings[0]; len(tally.Findings) != 1 || f.Byzantine || f.Count != 2 || f.Round != 2 || !tally.stopped || tally.stillByzantine(shown) {
		t.Errorf("after an honest round: %+v, stopped %v", tally.Findings, tally.stopped)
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
		"no fault ever fired":    {rounds: 10, untested: true},
	} {
		tally := newTally("out", 0, nil)
		tally.Rounds, tally.Inconclusive, tally.FaultsFired["drop"] = c.rounds, c.inconclusive, c.fired
		if c.finding {
			tally.Findings = []Finding{{}}
		}
		if err := tally.untested(true); (err != nil) != c.untested {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
