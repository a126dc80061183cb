// Package shrink cuts a failing round down. Live, it also makes it fail more often, allowing for chance. The searches
// see only a Runner or a Trier, so they are tested without a cluster. It imports lab, engine, workload and fault.
package shrink

import (
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/workload"
)

// A Runner runs cases side by side.
type Runner interface {
	Start(Case)
	// Await returns the next run to end. It reports false once time has run out.
	Await() (Run, bool)
}

// A task is a failure to shrink.
type task struct {
	// Starts are the runs that showed it. There is at least one, if only a case with Failed unset.
	Starts []Run
	// Sizes are the numbers of nodes that the target can run with.
	Sizes []int
	// Kinds are the faults that a case may gain.
	Kinds []fault.Kind
	// Workload is the plain one.
	Workload workload.Settings
	Election time.Duration
	Valid    func(Case) bool
	// Jobs is how many runs may be under way at once.
	Jobs int
}

const (
	// What a result should come to.
	maxFaults = 4
	goodRate  = 0.85
	// Under this measured rate, the true one may well be short of good.
	sureRate = 0.9

	// The search ends after this many passes in a row that gain nothing.
	patience = 4

	// These count runs.
	firstLook   = 4
	closerLook  = 10
	lastLook    = 20
	raceRuns    = 32
	plainerRuns = 48
)

type search struct {
	task
	runner           Runner
	scores           map[string]*score
	started, running int
	over             bool
	// adopted has each case that was the best, the present one last.
	adopted []*score
}

// shrink returns the case with the fewest faults that it finds to fail reliably, or else the nearest to that.
// It reports false if no run failed. Runs may still be under way when it returns.
func shrink(problem task, runner Runner) (Case, bool) {
	s := &search{task: problem, runner: runner, scores: map[string]*score{}}
	starts := s.starts()
	s.adopt(s.scoreOf(starts[0]))
	s.measure(s.best(), firstLook)
	for idle := 0; !s.over && idle < patience; idle++ {
		if s.improve(starts) {
			idle = -1
		} else {
			// The best case's rate sets the bar for the others, so it is worth knowing better.
			s.measure(s.best(), (idle+1)*closerLook)
		}
		if best := s.best(); idle >= 0 && best.rate() >= goodRate && best.Sequence.Faults() <= maxFaults {
			break
		}
	}
	for limit := s.started + plainerRuns; s.best().failures > 0 && s.started < limit; {
		if !s.adopt(s.race(s.plainer(s.best().Case), s.asOften(), limit-s.started)) {
			break
		}
	}
	s.trim()
	chosen := s.choose()
	// The luckiest of many cases is flattered by its first runs.
	for ; !s.over && chosen.failures > 0 && chosen.runs < lastLook; chosen = s.choose() {
		s.measure(chosen, lastLook)
	}
	return s.secured(chosen), chosen.failures > 0
}

// secured gives an unreliable case more chances in one round. The round begins as before, so the result
// needs no trial. It is refused only if runs have shown it to be much worse.
func (s *search) secured(r *score) Case {
	if r.failures == 0 || r.rate() >= sureRate {
		return r.Case
	}
	cases := s.repeated(r.Case)
	if len(r.Sequence) == 0 {
		cases = []Case{r.with(longerLoad)}
	}
	for _, c := range cases {
		if tried := s.scoreOf(c); s.Valid(c) && (tried.runs < firstLook || tried.rate() >= 0.6*r.rate()) {
			return c
		}
	}
	return r.Case
}

func (s *search) improve(starts []Case) bool {
	s.trim()
	improved := s.raiseRate(starts)
	// While the failure is rare, a cut takes many runs to judge.
	if best := s.best(); best.failures > 0 && (!improved || best.rate() > 0.5 || best.Sequence.Faults() > maxFaults) {
		for s.cut() {
			improved = true
		}
	}
	return improved
}

// starts returns the runs that showed the failure, trimmed, with the smallest first.
func (s *search) starts() []Case {
	var starts []Case
	for _, start := range s.Starts {
		if start.Failed {
			start = start.untilSeen().trimmed()
			s.scoreOf(start.Case).Run = start
		}
		starts = append(starts, start.Case)
	}
	slices.SortStableFunc(starts, func(a, b Case) int { return a.Sequence.Faults() - b.Sequence.Faults() })
	return starts
}

func (s *search) best() *score { return s.adopted[len(s.adopted)-1] }

func (s *search) adopt(r *score) bool {
	if r != nil {
		r.adopted, s.adopted = true, append(s.adopted, r)
	}
	return r != nil
}

// trim drops the faults that fired in none of the best case's failures. Its runs count for what is left.
func (s *search) trim() {
	best := s.best()
	trimmed := best.trimmed()
	if r := s.scoreOf(trimmed.Case); best.failures > 0 && !r.adopted && s.Valid(r.Case) {
		r.Run, r.failures, r.runs = trimmed, r.failures+best.failures, r.runs+best.runs
		s.adopt(r)
	}
}

func (s *search) raiseRate(starts []Case) bool {
	best := s.best()
	if best.rate() >= goodRate {
		return false
	}
	cases := s.likelier(best.Run)
	if best.rate() < 0.5 {
		cases = slices.Concat(starts, cases)
	}
	winner := s.race(cases, test{good: min(0.97, best.rate()+0.4), bad: best.rate(), leastRuns: firstLook}, raceRuns)
	if winner == nil && best.failures == 0 {
		// A rare failure is more to go on than none.
		for _, c := range cases {
			if r := s.scoreOf(c); r.failures > 0 && !r.adopted && (winner == nil || r.rate() > winner.rate()) {
				winner = r
			}
		}
	}
	return s.adopt(winner)
}

func (s *search) cut() bool {
	t := s.asOften()
	if s.best().Sequence.Faults() > maxFaults {
		// What a cut costs in rate can be won back later.
		t.bad, t.leastRuns = t.good/3, 3
	}
	return s.adopt(s.race(shorter(s.best().Case), t, raceRuns))
}

func (s *search) asOften() test {
	rate := min(0.95, s.best().rate())
	return test{good: rate, bad: 0.6 * rate, leastRuns: 5}
}

// choose looks back, since a step may have been taken on a few lucky runs.
func (s *search) choose() *score {
	worth := func(r *score) float64 {
		faults := r.Sequence.Faults()
		return min(r.rate(), goodRate) - 0.03*float64(faults) - 0.3*float64(max(0, faults-maxFaults))
	}
	chosen := s.adopted[0]
	for _, r := range s.adopted {
		if r.failures > 0 && (chosen.failures == 0 || worth(r) >= worth(chosen)) {
			chosen = r
		}
	}
	return chosen
}
