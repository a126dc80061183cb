package stats

import (
	"math/rand/v2"
	"testing"
)

func TestTheIntervalOfAnEffortRatioCoversTheTruth(t *testing.T) {
	const trials, truth = 2000, 5.0
	random, covered := rand.New(rand.NewPCG(1, 2)), 0
	hunt := func(mean float64, finds int) Effort {
		effort := Effort{Finds: finds}
		for range finds {
			effort.Spent += mean * random.ExpFloat64()
		}
		return effort
	}
	for range trials {
		var pairs [][2]Effort
		for _, mean := range []float64{3, 20, 100, 400} {
			pairs = append(pairs, [2]Effort{hunt(truth*mean, 5), hunt(mean, 8)})
		}
		if _, low, high := EffortRatio(pairs); low < truth && truth < high {
			covered++
		}
	}
	if share := float64(covered) / trials; share < 0.93 || share > 0.97 {
		t.Errorf("the interval covers the truth in %.3f of the trials", share)
	}
}
