// Package stats holds the few statistics that compare runs. It imports nothing of Conan's.
package stats

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Observation is the result of one run. If it is Censored, the run stopped at Value and the result is higher.
type Observation struct {
	Value    float64
	Censored bool
}

// Exact returns values as observations that are not censored.
func Exact(values []float64) []Observation {
	observations := make([]Observation, len(values))
	for i, value := range values {
		observations[i].Value = value
	}
	return observations
}

// below reports whether a is surely less than b.
func (a Observation) below(b Observation) bool {
	return !a.Censored && (a.Value < b.Value || a.Value == b.Value && b.Censored)
}

// quantiles remembers Student's t by sample size, since a curve asks for the same one at every round.
var quantiles sync.Map

// Mean returns the mean and half the width of its 95% confidence interval, which is NaN for a single value.
func Mean(values []float64) (mean, margin float64) {
	if len(values) < 2 {
		return stat.Mean(values, nil), math.NaN()
	}
	n := float64(len(values))
	t, known := quantiles.Load(n)
	if !known {
		t = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975)
		quantiles.Store(n, t)
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	return mean, t.(float64) * stat.StdErr(deviation, n)
}

// Median returns the Kaplan-Meier median, which is the usual one when nothing is censored.
// If too many runs are censored to tell, the result is censored at the longest of them.
func Median(observations []Observation) Observation {
	sorted := slices.SortedFunc(slices.Values(observations), func(a, b Observation) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), order(a, b))
	})
	const tolerance = 1e-9
	surviving := 1.0
	for i, o := range sorted {
		if o.Censored {
			continue
		}
		if surviving *= 1 - 1/float64(len(sorted)-i); surviving > 0.5+tolerance {
			continue
		}
		rest := sorted[i+1:]
		next := slices.IndexFunc(rest, func(o Observation) bool { return !o.Censored })
		switch {
		case surviving < 0.5-tolerance:
			return o
		case next >= 0:
			return Observation{Value: (o.Value + rest[next].Value) / 2}
		}
		return Observation{Value: (o.Value + rest[len(rest)-1].Value) / 2, Censored: true}
	}
	return sorted[len(sorted)-1]
}

// order is 1 if a is surely higher than b, -1 if it is surely lower, and otherwise 0.
func order(a, b Observation) int {
	switch {
	case a.below(b):
		return -1
	case b.below(a):
		return 1
	}
	return 0
}

// A Comparison is the Mann-Whitney test of two samples.
type Comparison struct {
	// U counts the pairs in which the first sample is higher, and half of those that tie.
	U float64
	// A12 is U as a share of all pairs: Vargha and Delaney's effect size.
	A12 float64
	P   float64 // two-sided
}

// exactUpTo is the most observations for which P counts every way to split them.
const exactUpTo = 40

// Compare tests a against b. A pair whose order censoring hides is a tie (Gehan's form of the test).
func Compare(a, b []Observation) Comparison {
	all := slices.Concat(a, b)
	scores := make([]int, len(all))
	for i := range all {
		for j := range all {
			scores[i] += order(all[i], all[j])
		}
	}
	lead := 0 // pairs inside a cancel, which leaves a's wins less its losses
	for _, score := range scores[:len(a)] {
		lead += score
	}
	pairs := float64(len(a) * len(b))
	result := Comparison{U: (pairs + float64(lead)) / 2, P: 1}
	result.A12 = result.U / pairs
	switch size := math.Abs(float64(lead)); {
	case lead == 0:
	case len(all) <= exactUpTo:
		result.P = shareOfSplits(scores, len(a), size)
	default:
		squares := 0.0
		for _, score := range scores {
			squares += float64(score * score)
		}
		deviation := math.Sqrt(pairs * squares / float64(len(all)*(len(all)-1)))
		result.P = 2 * distuv.UnitNormal.Survival((size-1)/deviation) // with the continuity correction
	}
	return result
}

// shareOfSplits returns the share of the ways to pick n scores whose sum is at least as far from zero as size.
func shareOfSplits(scores []int, n int, size float64) float64 {
	ways := make([]map[int]int64, n+1) // by how many are picked, then by their sum
	for picked := range ways {
		ways[picked] = map[int]int64{}
	}
	ways[0][0] = 1
	for _, score := range scores {
		for picked := n; picked > 0; picked-- {
			for sum, count := range ways[picked-1] {
				ways[picked][sum+score] += count
			}
		}
	}
	var far, total int64
	for sum, count := range ways[n] {
		if total += count; math.Abs(float64(sum)) >= size {
			far += count
		}
	}
	return float64(far) / float64(total)
}
