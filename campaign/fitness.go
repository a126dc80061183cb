package campaign

import (
	"conan.example/conan/discover"
	"conan.example/conan/internal/live/round"
)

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
