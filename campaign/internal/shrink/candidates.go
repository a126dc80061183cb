package shrink

import (
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
)

// shorter drops runs of steps: the longest first, and of those the last, which may never have run.
func shorter(sequence fault.Sequence) []fault.Sequence {
	var candidates []fault.Sequence
	for _, length := range slices.Compact([]int{(len(sequence) + 1) / 2, min(2, len(sequence)), 1}) {
		stride := max(1, length/2)
		for end := len(sequence); length > 0 && end >= length; end -= stride {
			candidate := slices.Delete(slices.Clone(sequence), end-length, end)
			for len(candidate) > 0 && !candidate[len(candidate)-1].Kind.IsFault() {
				candidate = candidate[:len(candidate)-1]
			}
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// plainer changes one argument to what a person would have written.
func plainer(sequence fault.Sequence) []fault.Sequence {
	return vary(sequence,
		func(s *fault.Step) { s.Trigger.Nth = min(s.Trigger.Nth, 1) },
		func(s *fault.Step) { s.Trigger.Count = min(s.Trigger.Count, 1) },
		func(s *fault.Step) { s.Percent = max(s.Percent, 100*min(s.Percent, 1)) },
		func(s *fault.Step) { s.With, s.Peers, s.Direction, s.Down = nil, nil, "", 0 },
		func(s *fault.Step) { s.By = max(-1, min(s.By, 1)) },
		func(s *fault.Step) {
			s.Time, s.Duration, s.Down = roundUp(s.Time), roundUp(s.Duration), roundUp(s.Down)
		},
	)
}

// A fault grows no longer than this, so that a run stays short.
const (
	maxLength = 5 * time.Second
	maxCount  = 1000
)

// stronger widens the window in which a race can be lost.
func stronger(sequence fault.Sequence) []fault.Sequence {
	double := func(d time.Duration) time.Duration { return max(d, min(2*d, maxLength)) }
	return vary(sequence,
		func(s *fault.Step) { s.Duration, s.Down = double(s.Duration), double(s.Down) },
		func(s *fault.Step) { s.Time = double(s.Time) },
		func(s *fault.Step) { s.Percent = max(s.Percent, 100*min(s.Percent, 1)) },
		func(s *fault.Step) {
			if s.Trigger.Count > 1 {
				s.Trigger.Count = max(s.Trigger.Count, min(2*s.Trigger.Count, maxCount))
			}
		},
	)
}

// vary applies each change to each step. Some candidates equal the sequence.
func vary(sequence fault.Sequence, changes ...func(*fault.Step)) []fault.Sequence {
	var candidates []fault.Sequence
	for _, change := range changes {
		for i := range sequence {
			candidate := slices.Clone(sequence)
			change(&candidate[i])
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// roundUp leaves one significant digit.
func roundUp(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d > 10*unit {
		unit *= 10
	}
	return (d + unit - 1) / unit * unit
}
