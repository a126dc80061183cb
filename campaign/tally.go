package campaign

import (
	"errors"
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/cluster/network"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/results"
)

// A Summary is what a campaign did and found, over all its runs.
type Summary struct {
	Rounds        int `json:"rounds"`
	ResumedRounds int `json:"resumed_rounds"`
	Inconclusive  int `json:"inconclusive"`
	// Operations counts the client calls that ended ok.
	Operations    int                `json:"operations"`
	Seconds       float64            `json:"seconds"`
	BuildSeconds  float64            `json:"build_seconds"`
	PointsTotal   int                `json:"points_total"`
	PointsReached int                `json:"points_reached"`
	FaultsFired   map[fault.Kind]int `json:"faults_fired"`
	Network       network.Backend    `json:"network"`
	Out           string             `json:"out"`
	Findings      []Finding          `json:"findings"`
}

// A Finding is one signature, with how many rounds showed it.
type Finding struct {
	ID        string `json:"id"`
	Oracle    string `json:"oracle"`
	Signature string `json:"signature"`
	Title     string `json:"title"`
	// Round is the first that showed it.
	Round int `json:"round"`
	Count int `json:"count"`
	// Byzantine says that a term was forged in every round that showed it.
	Byzantine bool `json:"byzantine"`
	// File is the sequence that replays it.
	File string `json:"file"`
}

// A tally sums up records, whether of this run or of an earlier one.
type tally struct {
	Summary
	reached            []bool
	inconclusiveStreak int
	lastReason         string
	stopped            bool
}

func newTally(out string, points int) *tally {
	return &tally{
		Summary: Summary{Out: out, PointsTotal: points, FaultsFired: noneFired(), Findings: []Finding{}},
		reached: make([]bool, points),
	}
}

func (t *tally) find(signature string) *Finding {
	if i := slices.IndexFunc(t.Findings, func(f Finding) bool { return f.Signature == signature }); i >= 0 {
		return &t.Findings[i]
	}
	return nil
}

func (t *tally) add(record results.Record, stopAt func(results.Finding) bool) {
	t.Rounds++
	t.Operations += int(record.Round.OK)
	if record.Round.Verdict == inconclusiveVerdict {
		t.Inconclusive++
		t.inconclusiveStreak++
		t.lastReason = record.Round.Reason
	} else {
		t.inconclusiveStreak = 0
	}
	for _, hit := range record.Hits {
		if !t.reached[hit.Point] {
			t.reached[hit.Point] = true
			t.PointsReached++
		}
	}
	for _, fired := range record.Faults {
		t.FaultsFired[fault.Kind(fired.Kind)]++
	}
	for _, shown := range record.Findings {
		if t.find(shown.Signature) == nil {
			t.Findings = append(t.Findings, Finding{
				ID: shown.ID, Oracle: shown.Oracle, Signature: shown.Signature, Title: shown.Title,
				Round: t.Rounds, Byzantine: true, File: filepath.Join(t.Out, shown.File),
			})
		}
		finding := t.find(shown.Signature)
		finding.Count++
		finding.Byzantine = finding.Byzantine && shown.Byzantine
		t.stopped = t.stopped || (stopAt != nil && stopAt(shown))
	}
}

// stillByzantine reports whether a violation has not shown without a forged term, and is due another
// try at that: on its first, second, fourth, eighth... sighting.
func (t *tally) stillByzantine(violations []check.Violation) bool {
	return slices.ContainsFunc(violations, func(v check.Violation) bool {
		finding := t.find(v.Signature)
		return finding.Byzantine && bits.OnesCount(uint(finding.Count)) == 1
	})
}

func (t *tally) fired() (total int) {
	for _, count := range t.FaultsFired {
		total += count
	}
	return total
}

// Enough rounds that firing no fault in any of them is no accident.
const roundsToExpectAFault = 10

// untested returns an error if the rounds found nothing and are too poor to count as a pass.
func (t *tally) untested(faultsAllowed bool) error {
	switch {
	case slices.ContainsFunc(t.Findings, func(f Finding) bool { return !f.Byzantine }):
	case t.Rounds == 0:
		return errors.New("could not test: the strategy proposed no sequence")
	case 5*t.Inconclusive > t.Rounds:
		return fmt.Errorf("could not test: %d of %d rounds were inconclusive; the last because %s", t.Inconclusive, t.Rounds, t.lastReason)
	case faultsAllowed && t.fired() == 0 && t.Rounds >= roundsToExpectAFault:
		return fmt.Errorf("could not test: no fault fired in %d rounds", t.Rounds)
	}
	return nil
}
