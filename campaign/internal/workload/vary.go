package workload

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/internal/history"
)

// Vary draws a round's load around s, which must have its defaults, for a system with these operations.
// It is swarm testing: each feature is wholly left out of many rounds, so that none always hides or dilutes another.
// Costly values are drawn seldom.
func (s Settings) Vary(random *rand.Rand, kinds []history.Kind) Settings {
	usual := s.Interval
	s.SlowAfter = slowAfter
	s.Interval = scale(s.Interval, pick(random, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, .5, .5, .5, .5, .25, .1))
	s.Timeout = scale(s.Timeout, pick(random, .1, .4, .4, 1, 1, 1, 1, 2))
	s.Clients = pick(random, 1, 2, 2, 2, 3)
	s.Patient = pick(random, 0, 0, 0, 0, 1, 2)
	// With many calls open on one key, the linearizability check runs out of time.
	s.Keys = max(pick(random, 1, 2, 3, 3, 5, 10), s.Clients+s.Patient-1)
	s.Mix = drawMix(random, kinds)
	if slices.Contains(kinds, history.Large) {
		s.ValueSize = pick(random, 0, 0, 0, 0, 0, 0, 1<<10, 1<<10, 4<<10, pick(random, 32<<10, history.MaxValueSize))
		if slices.ContainsFunc(kinds, history.Kind.ReadsAll) {
			s.ValueSize = min(s.ValueSize, 4<<10) // one read returns every value
		}
		if s.ValueSize > 4<<10 {
			// At the usual rate such a round moves gigabytes, and takes as long as ten others.
			s.Interval, s.Clients, s.Patient = 2*max(s.Interval, usual), min(s.Clients, 2), 0
			s.SlowAfter = slowAfterBytes / s.ValueSize
		}
	}
	if slices.Contains(kinds, history.Watch) && random.IntN(2) == 0 {
		s = s.withWatchers(random, slices.Contains(kinds, history.Large))
	}
	if random.IntN(focusOneIn) == 0 {
		focus(random, s.Mix, kinds)
	}
	// With less than one write in an election timeout, a single entry decides whose log is the longest.
	if random.IntN(sparseOneIn) == 0 {
		s.Interval = max(s.Interval, 4*usual)
	}
	return s
}

const focusOneIn, sparseOneIn = 3, 8

// Clients slow down after so many calls, or bytes of large values. Unchecked, a few heavy rounds take much of a campaign's time.
const slowAfter, slowAfterBytes = 500, 8 << 20

// focus gives one of the uncommon actions a third of all turns, so that a fault at any time finds it under way.
func focus(random *rand.Rand, mix map[string]int, kinds []history.Kind) {
	uncommon := slices.DeleteFunc(slices.Clone(actions), func(a action) bool { return a.chance >= .5 || !a.offeredBy(kinds) })
	total := 0
	for _, share := range mix {
		total += share
	}
	if len(uncommon) > 0 && mix[string(history.Put)] > 0 {
		mix[pick(random, uncommon...).name] = 1 + total/2
	}
}

func (s Settings) withWatchers(random *rand.Rand, largeValues bool) Settings {
	s.Watchers, s.Watches = pick(random, 1, 2, 2), pick(random, 1, 4)
	s.Progress = scale(s.Duration, pick(random, 0, 0, .02, .1))
	if random.IntN(3) == 0 {
		// A node feels a reader's lag only once the buffers between them are full, which takes much traffic.
		s.SlowAfter = 2 * slowAfter
		s.WatchLag, s.Watches = scale(s.Duration, pick(random, .05, .2)), pick(random, 16, 32)
		if largeValues {
			s.ValueSize = pick(random, 1<<10, 4<<10)
		}
	}
	return s
}

const withoutWritesOneIn = 25

func drawMix(random *rand.Rand, kinds []history.Kind) map[string]int {
	mix := map[string]int{}
	for _, action := range actions {
		if action.offeredBy(kinds) && random.Float64() < action.chance {
			mix[action.name] = action.share * pick(random, 1, 1, 2, 4)
		}
	}
	// A write sets so much in motion that it can hide a cluster which is stuck without one.
	if slices.Contains(kinds, history.Get) && random.IntN(withoutWritesOneIn) == 0 {
		maps.DeleteFunc(mix, func(name string, _ int) bool { return !slices.Contains(readingActions, name) })
		mix[string(history.Get)] = 1
	}
	return mix
}

func pick[T any](random *rand.Rand, values ...T) T { return values[random.IntN(len(values))] }

func scale(span time.Duration, factor float64) time.Duration {
	if span == 0 || factor == 0 {
		return 0
	}
	return max(time.Millisecond, time.Duration(float64(span)*factor).Round(time.Millisecond))
}
