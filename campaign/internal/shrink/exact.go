package shrink

import (
	"slices"
)

// A Trier runs cases in the simulation, and returns the run of the first of them that fails. It reports false
// if none does, or once time has run out.
type Trier func([]Case) (Run, bool)

const (
	// A cut changes all that follows it, so the failure may need another schedule to show again.
	cutSchedules = 3
	// A case that has not been run gets this many schedules to show the failure at all.
	firstSchedules = 30
	// These count runs. Dropping single steps at the end has no limit.
	exactCutRuns     = 90
	exactPlainerRuns = 24
)

// An exactSearch needs no statistics: a case that has failed once fails every time.
type exactSearch struct {
	task
	first Trier
	best  Run
	// tried has the cases that passed, and those that were the best.
	tried map[string]bool
	runs  int
}

// shrinkExactly returns a failing case from which no step can be dropped, unless time runs out first.
func shrinkExactly(problem task, first Trier) (Case, bool) {
	s := &exactSearch{task: problem, first: first, tried: map[string]bool{}}
	s.best = slices.MinFunc(s.Starts, func(a, b Run) int { return len(a.Hit) - len(b.Hit) })
	if !s.best.Failed && !s.adopt(onSchedules([]Case{s.best.Case}, firstSchedules), firstSchedules) {
		return s.best.Case, false
	}
	s.tried[s.best.key()] = true
	for s.adopt(s.cuts(), exactCutRuns-s.runs) {
	}
	for limit := s.runs + exactPlainerRuns; s.adopt(s.plainer(s.best.Case), limit-s.runs); {
	}
	for s.adopt(withoutOneStep(s.best.Case), len(s.best.Sequence)) {
	}
	return s.best.Case, true
}

// cuts begins with the steps that had no part in the failure.
func (s *exactSearch) cuts() []Case {
	var cases []Case
	for _, trimmed := range []Run{s.best.untilSeen().trimmed(), s.best.trimmed()} {
		if len(trimmed.Sequence) < len(s.best.Sequence) {
			cases = append(cases, trimmed.Case)
		}
	}
	if lean := s.best.trimmed(); lean.Sequence.LastAt() > 0 {
		for from := range slices.Backward(lean.Sequence.Stages()) {
			cases = append(cases, lean.unstaged(from, s.Election))
		}
	}
	cuts := slices.DeleteFunc(shorter(s.best.Case), func(c Case) bool { return len(c.Sequence) == len(s.best.Sequence) })
	return slices.Concat(onSchedules(cases, cutSchedules), onSchedules(cuts, cutSchedules))
}

// adopt makes the first case that fails the best, within so many runs.
func (s *exactSearch) adopt(cases []Case, runs int) bool {
	var fresh []Case
	listed := map[string]bool{}
	for _, c := range cases {
		if key := c.key(); len(fresh) < runs && !s.tried[key] && !listed[key] && s.Valid(c) {
			fresh, listed[key] = append(fresh, c), true
		}
	}
	run, failed := s.first(fresh)
	for _, c := range fresh {
		s.runs, s.tried[c.key()] = s.runs+1, true
		if failed && c.key() == run.key() {
			s.best = run
			break
		}
	}
	return failed
}

// onSchedules lists every case on its own schedule, then every case on the next, and so on.
func onSchedules(cases []Case, schedules uint64) (all []Case) {
	for further := range schedules {
		for _, c := range cases {
			c.Schedule += further
			all = append(all, c)
		}
	}
	return all
}

func withoutOneStep(c Case) (cases []Case) {
	for i := range slices.Backward(c.Sequence) {
		cases = append(cases, c.with(func(c *Case) { c.Sequence = slices.Delete(c.Sequence, i, i+1) }))
	}
	return cases
}
