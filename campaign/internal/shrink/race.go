package shrink

import (
	"maps"
	"math"
	"slices"
)

// A score sums up the runs of one case. Every race that meets the case starts from it.
type score struct {
	// Hit is merged over the runs that failed.
	Run
	failures, runs, pending int
	// adopted says that it has been the best. It never is again, so the search cannot circle.
	adopted bool
}

// rate leans toward a half, so that a few lucky runs do not pass for certainty.
func (r *score) rate() float64 { return (float64(r.failures) + 0.5) / (float64(r.runs) + 1) }

// A test is Wald's sequential one: it tells a good rate of failure from a bad one in as few runs as it can.
type test struct {
	good, bad float64
	leastRuns int
}

// A case wins when the good rate is this many times likelier than the bad, and is out when the reverse holds.
const odds = 8

// evidence is the log of those odds, with the runs under way counted as half a pass each if they are given.
func (t test) evidence(r *score, pending int) float64 {
	passes := float64(r.runs-r.failures) + float64(pending)/2
	return float64(r.failures)*math.Log(t.good/t.bad) + passes*math.Log((1-t.good)/(1-t.bad))
}

func (s *search) scoreOf(c Case) *score {
	key := c.key()
	if s.scores[key] == nil {
		s.scores[key] = &score{Run: Run{Case: c, Hit: map[int]Hit{}}}
	}
	return s.scores[key]
}

// race returns the first case to pass the test within so many runs, or nil. Each run goes to the case that
// looks best, so a poor one costs little.
func (s *search) race(cases []Case, t test, runs int) *score {
	var entrants []*score
	for _, c := range cases {
		if r := s.scoreOf(c); !r.adopted && !slices.Contains(entrants, r) && s.Valid(c) {
			entrants = append(entrants, r)
		}
	}
	for limit := s.started + runs; !s.over; s.await() {
		live := slices.DeleteFunc(slices.Clone(entrants), func(r *score) bool { return t.evidence(r, 0) <= -math.Log(odds) })
		for _, r := range live {
			if r.runs >= t.leastRuns && t.evidence(r, 0) >= math.Log(odds) {
				return r
			}
		}
		for len(live) > 0 && s.running < s.Jobs && s.started < limit {
			s.start(favourite(live, t))
		}
		if !slices.ContainsFunc(live, func(r *score) bool { return r.pending > 0 }) && (len(live) == 0 || s.started >= limit) {
			break
		}
	}
	return nil
}

// Each place further down a list of candidates counts as this much evidence against one.
const placePenalty = 0.05

func favourite(live []*score, t test) *score {
	promise := func(i int) float64 { return t.evidence(live[i], live[i].pending) - placePenalty*float64(i) }
	best := 0
	for i := range live {
		if promise(i) > promise(best) {
			best = i
		}
	}
	return live[best]
}

// measure runs a case until it has had so many runs.
func (s *search) measure(r *score, runs int) {
	for ; !s.over && r.runs < runs; s.await() {
		for s.running < s.Jobs && r.runs+r.pending < runs {
			s.start(r)
		}
	}
}

func (s *search) start(r *score) {
	s.runner.Start(r.Case)
	s.started, s.running, r.pending = s.started+1, s.running+1, r.pending+1
}

func (s *search) await() {
	run, ok := s.runner.Await()
	if s.over = !ok; s.over {
		return
	}
	r := s.scoreOf(run.Case)
	s.running, r.pending, r.runs = s.running-1, r.pending-1, r.runs+1
	if run.Failed {
		r.failures, r.Failed, r.Elected = r.failures+1, true, run.Elected
		r.Seen = max(r.Seen, run.Seen)
		maps.Copy(r.Hit, run.untilSeen().Hit)
	}
}
