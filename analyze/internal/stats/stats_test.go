package stats

import (
	"math"
	"testing"
)

// runs makes observations, censoring the negative ones.
func runs(values ...float64) []Observation {
	var all []Observation
	for _, value := range values {
		all = append(all, Observation{math.Abs(value), value < 0})
	}
	return all
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-5 }

func TestMean(t *testing.T) {
	if mean, margin := Mean([]float64{1, 2, 3}); mean != 2 || !near(margin, 4.302653/math.Sqrt(3)) {
		t.Errorf("got %v ± %v", mean, margin)
	}
	if mean, margin := Mean([]float64{7}); mean != 7 || !math.IsNaN(margin) {
		t.Errorf("one value gave %v ± %v", mean, margin)
	}
}

func TestMedian(t *testing.T) {
	for _, c := range []struct {
		runs []Observation
		want Observation
	}{
		{runs(5), Observation{5, false}},
		{runs(9, 1, 4), Observation{4, false}},
		{runs(1, 2, 4, 9), Observation{3, false}},
		{runs(1, 2, -50), Observation{2, false}},
		{runs(1, -50, -50), Observation{50, true}},
		{runs(10, -50), Observation{30, true}},
		{runs(-1, -1, 6, 7, 8), Observation{7, false}}, // runs that stopped early say nothing
	} {
		if got := Median(c.runs); got != c.want {
			t.Errorf("%v: got %v, want %v", c.runs, got, c.want)
		}
	}
}

// The values of P are SciPy's: permutation_test of U for small samples, and mannwhitneyu for the large one.
func TestCompare(t *testing.T) {
	var low, high []float64
	for i := range 25 {
		low, high = append(low, float64(i/2)), append(high, float64(i/2+3))
	}
	for _, c := range []struct {
		a, b []Observation
		want Comparison
	}{
		{runs(4, 5, 6), runs(1, 2, 3), Comparison{9, 1, 0.1}},
		{runs(1, 2, 2, 7, 9), runs(2, 8, 9, 12, 13), Comparison{4.5, 0.18, 0.111111}},
		{runs(1, 2, 2, 7, 9), runs(2, 8, 9, -12, -12), Comparison{4.5, 0.18, 0.119048}},
		{runs(-9, -9), runs(-9, -9), Comparison{2, 0.5, 1}},
		{runs(-2), runs(5), Comparison{0.5, 0.5, 1}}, // stopping at 2 does not beat finding at 5
		{Exact(low), Exact(high), Comparison{181.0, 181.0 / 625.0, 0.010839}},
	} {
		if got := Compare(c.a, c.b); got.U != c.want.U || !near(got.A12, c.want.A12) || !near(got.P, c.want.P) {
			t.Errorf("%v against %v: got %+v, want %+v", c.a, c.b, got, c.want)
		}
	}
}
