package trace

import (
	"slices"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

func TestEachCrashInARowHasTheTimeOfItsOwnExit(t *testing.T) {
	result := lab.Result{Round: &record.Round{}}
	for _, at := range []time.Duration{3, 7} {
		result.Exits = append(result.Exits, record.Exit{Node: 1, At: result.Began.Add(at)})
	}
	reader := logReader{result: &result, node: 1, traced: true, log: []byte("panic: disk full\nstack\npanic: EOF\nstack\n")}
	var got []time.Duration
	for _, e := range reader.rest() {
		got = append(got, e.at)
	}
	if want := []time.Duration{3, 3, 7, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
