package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Effort is the time spent on a bug, and how often it was found in that time.
type Effort struct {
	Spent float64
	Finds int
}

// PerFind is a lower bound if there was no find.
func (e Effort) PerFind() float64 { return e.Spent / float64(max(1, e.Finds)) }

// EffortRatio returns the geometric mean, over pairs, of the first's time a find over the second's, with its 95% interval.
// If finds come at a steady rate, the time to n of them has a gamma distribution, and its logarithm the variance trigamma(n).
func EffortRatio(pairs [][2]Effort) (ratio, low, high float64) {
	var sum, variance float64
	for _, pair := range pairs {
		sum += math.Log(pair[0].PerFind() / pair[1].PerFind())
		for _, effort := range pair {
			variance += mathext.Zeta(2, float64(max(1, effort.Finds))) // which is trigamma
		}
	}
	n := float64(len(pairs))
	margin := distuv.UnitNormal.Quantile(0.975) * math.Sqrt(variance) / n
	return math.Exp(sum / n), math.Exp(sum/n - margin), math.Exp(sum/n + margin)
}
