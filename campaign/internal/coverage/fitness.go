package coverage

import (
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/artifact"
)

// ScaleWeights divides each point's weight by its count in a round with no fault, so that a point
// that fires on every write does not drown one that fires on an election.
func ScaleWeights(points []artifact.Point, calm []*lab.Result) []float64 {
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

// Fitness is the paper's Formula 1.
func Fitness(counts []uint64, weights []float64) float64 {
	score := 0.0
	for i, count := range counts {
		score += float64(count) * weights[i]
	}
	return score
}
