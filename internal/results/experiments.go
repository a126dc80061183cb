package results

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The tables that a plan writes beside its campaigns, in any folder. Analysis joins all that it finds,
// and counts equal rows once, so every shard may write its own copy.
var (
	Systems   = Table[System]{"systems"}
	Bugs      = Table[Bug]{"bugs"}
	Overheads = Table[Overhead]{"overhead"}
	Delays    = Table[Delay]{"delays"}
)

// The values of Labels.Experiment.
const (
	CoverageExperiment = "coverage" // points reached over rounds, by strategy
	BugsExperiment     = "bugs"     // rounds to the bug in Labels.Bug, by strategy
	PointsExperiment   = "points"   // campaigns that differ in PointsFrom
)

// A System describes a system under test.
type System struct {
	System   string `json:"system"` // as in Campaign
	Language string `json:"language"`
	Protocol string `json:"protocol"` // such as "Raft"
	// PaperName is the paper's system that this one is, or is a part of. It may be empty if the names are equal.
	PaperName string `json:"paper_name"`
}

// A Bug is an entry of the benchmark.
type Bug struct {
	ID     string `json:"bug"` // as in Labels.Bug
	System string `json:"system"`
	Seeded bool   `json:"seeded"` // planted for the benchmark, not a bug that the system ever had
	// PaperNumber is the bug's number in the paper's Table IV, or 0.
	PaperNumber int64  `json:"paper_number"`
	Source      string `json:"source"` // its issue, or the patch that seeds it
	Description string `json:"description"`
	// SequenceLength and Faults describe the sequence that replays it: how many faults, and their kinds, comma-separated.
	SequenceLength int64  `json:"sequence_length"`
	Faults         string `json:"faults"`
	// Signatures holds a regular expression on each line. A finding whose signature matches one shows the bug.
	Signatures string `json:"signatures"`
	// IgnoreByzantine leaves out rounds with a forged term, which can give the same signature without the bug.
	IgnoreByzantine bool `json:"ignore_byzantine"`
	// With and Without tell it from another bug with the same signature. Its finding's circumstances
	// have every word of the first, and none of the second.
	With    string `json:"with"`
	Without string `json:"without"`
	// PutBack marks a real bug that is built by editing a release, not from the code that had it.
	PutBack bool `json:"put_back"`
	// Oracles names the opt-in oracles that it needs, comma-separated.
	Oracles string `json:"oracles"`
	// Depth grades how much must coincide to show it, from 1 to 3.
	Depth int64 `json:"depth"`
	// HeldOut marks a bug that the search was not tuned on.
	HeldOut bool `json:"held_out"`
}

// Recogniser returns the test of whether a finding shows the bug. A run should stop by the same test that scores it.
func (b Bug) Recogniser() (func(Finding) bool, error) {
	var patterns []*regexp.Regexp
	for line := range strings.Lines(b.Signatures) {
		if line = strings.TrimRight(line, "\r\n"); line == "" {
			continue
		}
		pattern, err := regexp.Compile(line)
		if err != nil {
			return nil, fmt.Errorf("the signature of bug %s: %w", b.ID, err)
		}
		patterns = append(patterns, pattern)
	}
	if len(patterns) == 0 {
		return nil, fmt.Errorf("bug %s has no signature, so no finding can show it", b.ID)
	}
	return func(f Finding) bool {
		matches := slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(f.Signature) })
		return matches && (!f.Byzantine || !b.IgnoreByzantine) && b.fits(strings.Fields(f.Circumstances))
	}, nil
}

func (b Bug) fits(circumstances []string) bool {
	present := func(word string) bool { return slices.Contains(circumstances, word) }
	absent := func(word string) bool { return !present(word) }
	return !slices.ContainsFunc(strings.Fields(b.With), absent) && !slices.ContainsFunc(strings.Fields(b.Without), present)
}

// The values of Overhead.Mode.
const (
	Plain    = "plain"     // not instrumented
	FastPath = "fast-path" // hooks use the mapped file
	GRPC     = "grpc"      // every hook makes a call
)

// An Overhead is the latency of one block of writes. The modes take turns, so rows with the same Run and Block are a pair.
type Overhead struct {
	Run      string  `json:"run"` // the plan's piece, a space, and its start
	System   string  `json:"system"`
	Target   string  `json:"target"`
	Machine  string  `json:"machine"`
	Mode     string  `json:"mode"`
	Block    int64   `json:"block"`
	Writes   int64   `json:"writes"`
	MeanMS   float64 `json:"mean_ms"`
	MedianMS float64 `json:"median_ms"`
	P99MS    float64 `json:"p99_ms"`
}

// A Delay is what became of requests while messages were delayed.
type Delay struct {
	Run      string  `json:"run"`
	System   string  `json:"system"`
	Target   string  `json:"target"`
	Machine  string  `json:"machine"`
	DelayMS  float64 `json:"delay_ms"`
	Requests int64   `json:"requests"`
	Failures int64   `json:"failures"`
}
