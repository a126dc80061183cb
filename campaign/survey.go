package campaign

import (
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/round"
	"conan.example/conan/discover"
)

// A survey learns which messages really occur at each trigger point, so that few rounds wait on a
// trigger that never comes.
type survey struct {
	rounds, calmRounds int
	seen               map[sighting]*frequency
}

type sighting struct{ site, message int }

type frequency struct{ rounds, calmRounds, total int }

func (s *survey) observe(result *round.Result) {
	if !result.Booted {
		return
	}
	calm := len(result.Fired) == 0
	if s.rounds++; calm {
		s.calmRounds++
	}
	if s.seen == nil {
		s.seen = map[sighting]*frequency{}
	}
	for site, counts := range result.Traffic.Messages {
		for message, count := range counts {
			if count == 0 {
				continue
			}
			key := sighting{site, message}
			if s.seen[key] == nil {
				s.seen[key] = &frequency{}
			}
			s.seen[key].rounds++
			s.seen[key].total += int(count)
			if calm {
				s.seen[key].calmRounds++
			}
		}
	}
}

// traffic lists what has been seen. The paper has no trigger at a candidate.
func (s *survey) traffic(messages []fault.MessageType, candidates bool) []fault.Traffic {
	var traffic []fault.Traffic
	for number, site := range fault.Sites() {
		for i, message := range messages {
			f := s.seen[sighting{number, i}]
			if f == nil || (site.Role == fault.Candidate && !candidates) {
				continue
			}
			traffic = append(traffic, fault.Traffic{
				Site: site, Message: message.Name,
				// A busy machine can cause an election in a round with no fault, but not in most.
				Calm:  4*f.calmRounds > 3*s.calmRounds,
				Share: float64(f.rounds) / float64(s.rounds), PerRound: float64(f.total) / float64(f.rounds),
			})
		}
	}
	return traffic
}

// scaleWeights divides each point's weight by its count in a round with no fault, so that a point
// that fires on every write does not drown one that fires on an election.
func scaleWeights(points []discover.Point, calm []*round.Result) []float64 {
	weights := make([]float64, len(points))
	for i, point := range points {
		mean := 0.0
		for _, result := range calm {
			mean += float64(result.Caused.Points[i]) / float64(len(calm))
		}
		weights[i] = point.Weight / max(1, mean)
	}
	return weights
}

// fitness is the paper's Formula 1.
func fitness(counts []uint64, weights []float64) float64 {
	score := 0.0
	for i, count := range counts {
		score += float64(count) * weights[i]
	}
	return score
}
