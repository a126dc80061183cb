// Package shrink cuts a failing sequence down while the same failure stays, allowing for chance. It is
// pure: a Trial stands for the machines. It imports fault.
package shrink

import (
	"iter"
	"math"

	"conan.example/conan/campaign/fault"
)

// A Trial runs a sequence at most so many times, and yields whether each run showed the failure.
// It may yield fewer, or none, when time has run out.
type Trial func(sequence fault.Sequence, most int) iter.Seq[bool]

const (
	// The first estimate rests on this many failures, or on as many as maxRuns show.
	failuresToEstimate = 4
	maxRuns            = 40
	// A candidate is kept if it is this many times likelier to fail as often as the best so far than a
	// third as often, and dropped if the reverse holds: Wald's sequential test.
	odds = 8
	// Below this rate, stronger faults are tried.
	goodRate = 0.8
	// A stronger sequence is judged on this many runs, and must raise the rate by minGain.
	strengthRuns = 10
	minGain      = 0.25
)

type shrinker struct {
	trial Trial
	valid func(fault.Sequence) bool
	best  fault.Sequence
	rate  float64
	tried map[string]bool
}

// Shrink returns the simplest valid sequence that it finds to fail about as often as the given one, or
// more often. It reports false if the given one never failed.
func Shrink(sequence fault.Sequence, valid func(fault.Sequence) bool, trial Trial) (fault.Sequence, bool) {
	failures, runs := 0, 0
	for failed := range trial(sequence, maxRuns) {
		if runs++; failed {
			failures++
		}
		if failures == failuresToEstimate {
			break
		}
	}
	if failures == 0 {
		return sequence, false
	}
	// One more run that passed keeps a lucky start from setting a bar that nothing meets.
	s := &shrinker{trial: trial, valid: valid, best: sequence, rate: float64(failures) / float64(runs+1), tried: map[string]bool{}}
	s.improve(shorter, s.asGood)
	s.improve(stronger, s.better)
	// Stronger faults can make others needless, and a cut may have been refused by bad luck.
	clear(s.tried)
	s.improve(shorter, s.asGood)
	s.improve(plainer, s.asGood)
	return s.best, true
}

// improve takes the first candidate that is accepted, and starts again from it, until none is.
func (s *shrinker) improve(candidates func(fault.Sequence) []fault.Sequence, accept func(fault.Sequence) bool) {
	for improved := true; improved; {
		improved = false
		for _, candidate := range candidates(s.best) {
			if text := candidate.String(); s.tried[text] || text == s.best.String() || !s.valid(candidate) {
				continue
			}
			s.tried[candidate.String()] = true
			if improved = accept(candidate); improved {
				s.best = candidate
				break
			}
		}
	}
}

func (s *shrinker) asGood(candidate fault.Sequence) bool {
	evidence := 0.0
	for failed := range s.trial(candidate, maxRuns) {
		if failed {
			evidence += math.Log(3)
		} else {
			evidence += math.Log((1 - s.rate) / (1 - s.rate/3))
		}
		if math.Abs(evidence) >= math.Log(odds) {
			return evidence > 0
		}
	}
	return false
}

func (s *shrinker) better(candidate fault.Sequence) bool {
	if s.rate >= goodRate {
		return false
	}
	needed := min(strengthRuns, int(math.Ceil((s.rate+minGain)*strengthRuns)))
	failures, runs := 0, 0
	for failed := range s.trial(candidate, strengthRuns) {
		if runs++; failed {
			failures++
		}
		if failures+strengthRuns-runs < needed {
			break
		}
	}
	if failures < needed {
		return false
	}
	s.rate = float64(failures) / float64(runs+1)
	return true
}
