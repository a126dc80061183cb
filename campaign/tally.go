package campaign

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/results"
)

// A Summary is what a campaign did and found, over all its runs.
type Summary struct {
	Rounds        int `json:"rounds"`
	ResumedRounds int `json:"resumed_rounds"`
	Inconclusive  int `json:"inconclusive"`
	// Operations counts the client calls that ended ok.
	Operations int `json:"operations"`
	// Seconds leaves out building and shrinking.
	Seconds       float64            `json:"seconds"`
	BuildSeconds  float64            `json:"build_seconds"`
	ShrinkSeconds float64            `json:"shrink_seconds"`
	PointsTotal   int                `json:"points_total"`
	PointsReached int                `json:"points_reached"`
	FaultsFired   map[fault.Kind]int `json:"faults_fired"`
	Network       network.Backend    `json:"network"`
	Out           string             `json:"out"`
	// Findings are the new ones, one for each cause.
	Findings      []Finding `json:"findings"`
	KnownFindings []Finding `json:"known_findings"`
	// KnownNotSeen has the signatures in the known-findings file that no round showed.
	KnownNotSeen []string `json:"known_not_seen"`
}

// A tally sums up records, whether of this run or of an earlier one.
type tally struct {
	Summary
	known              knownList
	entries            []*entry
	reached            []bool
	roundSeconds       float64
	proposed           int
	inconclusiveStreak int
	lastReason         string
	stopped            bool
}

func newTally(out string, points int, known knownList) *tally {
	t := &tally{Summary: Summary{Out: out, PointsTotal: points, FaultsFired: noneFired()}, known: known, reached: make([]bool, points)}
	t.group()
	return t
}

func (t *tally) add(record results.Record, stopAt func(results.Finding) bool) {
	t.Rounds++
	t.roundSeconds += record.Round.Seconds
	t.Operations += int(record.Round.OK)
	if record.Round.Operator != calibrationOperator {
		t.proposed++
	}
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
	for _, shown := range t.attribute(record.Findings) {
		t.count(shown)
		t.stopped = t.stopped || (stopAt != nil && !shown.known && stopAt(shown.Finding))
	}
	if len(record.Findings) > 0 {
		t.group()
	}
}

// stillByzantine reports whether a cause has not shown without a forged term, and is due another
// try at that: on its first, second, fourth, eighth... sighting.
func (t *tally) stillByzantine(violations []check.Violation) bool {
	return slices.ContainsFunc(t.entries, func(e *entry) bool {
		return e.root == "" && e.Byzantine && bits.OnesCount(uint(e.Count)) == 1 &&
			slices.ContainsFunc(violations, func(v check.Violation) bool { return v.Signature == e.Signature })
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

// untested returns an error if the rounds found nothing new and are too poor to count as a pass.
func (t *tally) untested(faultsAllowed bool) error {
	switch {
	case slices.ContainsFunc(t.Findings, func(f Finding) bool { return !f.Byzantine }):
	case t.proposed == 0 && len(t.KnownFindings) > 0:
		return errors.New("could not test: a known finding stops the cluster before any fault")
	case t.Rounds == 0:
		return errors.New("could not test: the strategy proposed no sequence")
	case 5*t.Inconclusive > t.Rounds:
		return fmt.Errorf("could not test: %d of %d rounds were inconclusive; the last because %s", t.Inconclusive, t.Rounds, t.lastReason)
	case faultsAllowed && t.fired() == 0 && t.Rounds >= roundsToExpectAFault:
		return fmt.Errorf("could not test: no fault fired in %d rounds", t.Rounds)
	}
	return nil
}
