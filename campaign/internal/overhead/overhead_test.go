package overhead

import (
	"slices"
	"testing"
	"time"

	"conan.example/conan/internal/results"
	"conan.example/conan/targets"
)

func TestADelayWithNoAnswerIsNotTolerated(t *testing.T) {
	for requests, measured := range map[int64]bool{0: false, 1: true} {
		if failed, err := anyFailed(results.Delay{Requests: requests}); failed || (err == nil) != measured {
			t.Errorf("%d answers gave %t, %v", requests, failed, err)
		}
	}
}

func TestSearch(t *testing.T) {
	for _, test := range []struct {
		threshold time.Duration
		want      []time.Duration
	}{
		{1200, []time.Duration{500, 1000, 2000, 1500, 1250}},
		{300, []time.Duration{500, 250, 375}},
		{9000, []time.Duration{500, 1000, 2000, 3000}},
	} {
		var tried []time.Duration
		err := search(500, 3000, 2, func(delay time.Duration) (bool, error) {
			tried = append(tried, delay)
			return delay >= test.threshold, nil
		})
		if err != nil || !slices.Equal(tried, test.want) {
			t.Errorf("threshold %d: tried %d, want %d (%v)", test.threshold, tried, test.want, err)
		}
	}
}

func etcd(t *testing.T) Bench {
	system, err := targets.Resolve("etcd")
	if err != nil {
		t.Fatal(err)
	}
	return Bench{System: system, Nodes: 3}
}

func TestLatencyTimesEachModeInATurn(t *testing.T) {
	bench := etcd(t)
	l, err := bench.open(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	// The instrumented build stands in for the plain one, which would take longer to compile than the test runs.
	rows, err := bench.compare(t.Context(), l, l, time.Second)
	if err != nil {
		t.Fatal(err)
	}
	var timed []string
	for _, row := range rows {
		if row.Block == 1 && row.Writes > 0 && row.MedianMS > 0 && row.P99MS >= row.MedianMS {
			timed = append(timed, row.Mode)
		}
	}
	if !slices.Equal(slices.Sorted(slices.Values(timed)), slices.Sorted(slices.Values(modes))) {
		t.Errorf("got %+v", rows)
	}
}

func TestAShortDelayFailsNothing(t *testing.T) {
	rows, err := etcd(t).Delays(t.Context(), 10*time.Millisecond, 2)
	if err != nil || len(rows) != 1 || rows[0].Requests != trialWrites || rows[0].Failures != 0 {
		t.Errorf("got %+v, %v", rows, err)
	}
}
