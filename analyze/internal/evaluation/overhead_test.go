package evaluation

import (
	"slices"
	"testing"
)

func TestThreeRunsAreThreeSamples(t *testing.T) {
	runs := byRun{"a": {1, 3}, "b": {4, 6}}
	if got := runs.samples(); !slices.Equal(got, []float64{1, 3, 4, 6}) {
		t.Errorf("two runs gave %v", got)
	}
	runs["c"] = []float64{9}
	if got := runs.samples(); !slices.Equal(got, []float64{2, 5, 9}) {
		t.Errorf("three runs gave %v", got)
	}
}
