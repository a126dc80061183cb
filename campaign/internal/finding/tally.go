// Package finding counts what rounds show by cause, saves each finding, follows it up with reruns and shrinking, and
// decides whether rounds that found nothing count as a pass. It imports shrink, explain, seqfile, rows, lab and the packages under internal.
package finding

import (
	"crypto/sha256"
	"fmt"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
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
	lab.Choice
	// Digest sums up every simulated round, in order.
	Digest string `json:"digest,omitempty"`
	Out    string `json:"out"`
	Coverage
	// Findings are the new ones, one for each cause.
	Findings      []Finding `json:"findings"`
	KnownFindings []Finding `json:"known_findings"`
	// KnownNotSeen has the signatures in the known-findings file that no round showed.
	KnownNotSeen []string `json:"known_not_seen"`
}

// A Tally sums up rounds, whether of this run or of an earlier one.
type Tally struct {
	Summary
	// StopAt, if set, says whether a new finding is to set Stopped.
	StopAt  func(results.Finding) bool
	Stopped bool
	// Display hears of each finding, and Unit is what the user's command calls a round.
	Display            *progress.Display
	Unit               string
	InconclusiveStreak int
	LastReason         string
	Calls              rows.Calls

	known        Known
	entries      []*entry
	reached      []bool
	roundSeconds float64
	// proposed counts the strategy's rounds, and steps their steps.
	proposed, steps int
	// reruns is the number of the last run after the rounds that found something.
	reruns int64
	checks results.Checks
}

// NewTally returns an empty one, for a build with so many points.
func NewTally(out string, points int, known Known) *Tally {
	t := &Tally{Summary: Summary{Out: out, PointsTotal: points, FaultsFired: noneFired()}, known: known, Calls: rows.Calls{}, Unit: "round", reached: make([]bool, points)}
	t.group()
	t.Checks, t.ChecksOff = t.checks.Split()
	return t
}

// Add counts a round.
func (t *Tally) Add(saved results.Rows) {
	t.Rounds++
	if saved.Round.Digest != "" {
		t.Digest = fmt.Sprintf("%.8x", sha256.Sum256([]byte(t.Digest+saved.Round.Digest)))
	}
	t.roundSeconds += saved.Round.Seconds
	t.Operations += int(saved.Round.OK)
	if saved.Round.Operator != rows.Calibration {
		t.proposed, t.steps = t.proposed+1, t.steps+int(saved.Round.Steps)
	}
	t.Calls.Add(saved.Round.Calls)
	t.addChecks(saved.Round.Checks)
	// A finding that leaves the exit code alone cannot make up for what the round failed to judge.
	if fails := t.addFindings(saved.Findings); saved.Round.Reason != "" && !fails {
		t.Inconclusive++
		// Branches share their load and their earlier faults, so a run of bad ones says little about the target.
		if saved.Round.Operator != fuzz.Branch {
			t.InconclusiveStreak++
		}
		t.LastReason = saved.Round.Reason
	} else {
		t.InconclusiveStreak = 0
	}
	for _, hit := range saved.Hits {
		if !t.reached[hit.Point] {
			t.reached[hit.Point] = true
			t.PointsReached++
		}
	}
	for _, fired := range saved.Faults {
		t.FaultsFired[fault.Kind(fired.Kind)]++
	}
}

func (t *Tally) addChecks(column string) {
	t.checks.Add(column)
	t.Checks, t.ChecksOff = t.checks.Split()
}

// addFindings counts those of a round, and of its reruns. It reports whether any is new and not byzantine.
func (t *Tally) addFindings(findings []results.Finding) (fails bool) {
	for len(findings) > 0 {
		inRun := 1
		for inRun < len(findings) && findings[inRun].Rerun == findings[0].Rerun {
			inRun++
		}
		for _, shown := range t.attribute(findings[:inRun]) {
			t.count(shown)
			t.Stopped = t.Stopped || t.stopsAt(shown)
			fails = fails || !shown.known && !shown.Byzantine
		}
		t.reruns, findings = max(t.reruns, findings[0].Rerun), findings[inRun:]
		t.group()
	}
	return fails
}

// Fired counts the faults that took effect.
func (t *Tally) Fired() (total int) {
	for _, count := range t.FaultsFired {
		total += count
	}
	return total
}

// noneFired has every kind of fault as a key, so that a script can read a zero.
func noneFired() map[fault.Kind]int {
	fired := map[fault.Kind]int{}
	for _, kind := range fault.Kinds() {
		fired[kind] = 0
	}
	return fired
}

func (t *Tally) stopsAt(shown attributed) bool {
	return t.StopAt != nil && !shown.known && t.StopAt(shown.Finding)
}
