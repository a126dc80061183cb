package campaign

import (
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
	Coverage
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
	// reruns is the number of the last run after the rounds that found something.
	reruns int64
	calls  calls
	checks results.Checks
}

func newTally(out string, points int, known knownList) *tally {
	t := &tally{Summary: Summary{Out: out, PointsTotal: points, FaultsFired: noneFired()}, known: known, calls: calls{}, reached: make([]bool, points)}
	t.group()
	t.Checks, t.ChecksOff = t.checks.Split()
	return t
}

func (t *tally) add(record results.Record, stopAt func(results.Finding) bool) {
	t.Rounds++
	t.roundSeconds += record.Round.Seconds
	t.Operations += int(record.Round.OK)
	if record.Round.Operator != calibrationOperator {
		t.proposed++
	}
	t.calls.add(record.Round.Calls)
	t.addChecks(record.Round.Checks)
	// A finding that leaves the exit code alone cannot make up for what the round failed to judge.
	if fails := t.addFindings(record.Findings, stopAt); record.Round.Reason != "" && !fails {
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
}

func (t *tally) addChecks(column string) {
	t.checks.Add(column)
	t.Checks, t.ChecksOff = t.checks.Split()
}

// addFindings counts those of a round, and of its reruns. It reports whether any is new and not byzantine.
func (t *tally) addFindings(findings []results.Finding, stopAt func(results.Finding) bool) (fails bool) {
	for len(findings) > 0 {
		inRun := 1
		for inRun < len(findings) && findings[inRun].Rerun == findings[0].Rerun {
			inRun++
		}
		for _, shown := range t.attribute(findings[:inRun]) {
			t.count(shown)
			t.stopped = t.stopped || (stopAt != nil && !shown.known && stopAt(shown.Finding))
			fails = fails || !shown.known && !shown.Byzantine
		}
		t.reruns, findings = max(t.reruns, findings[0].Rerun), findings[inRun:]
		t.group()
	}
	return fails
}

func (t *tally) fired() (total int) {
	for _, count := range t.FaultsFired {
		total += count
	}
	return total
}
