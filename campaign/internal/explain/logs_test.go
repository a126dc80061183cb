package explain

import (
	"fmt"
	"strings"
	"testing"

	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/results"
)

func TestALoopInALogDoesNotHideWhatCameBefore(t *testing.T) {
	var log []*trace.Event
	write := func(text string) {
		log = append(log, &trace.Event{Event: results.Event{Seq: int64(len(log)), Time: float64(len(log)), Text: text}})
	}
	write("truncating the log at 7")
	for i := range 50 {
		write(fmt.Sprint("retrying, attempt ", i))
	}
	for _, letter := range "ghijklmnop" {
		write("chatter about " + string(letter))
	}
	lines := pickLines(groupLines(log))
	got := strings.Join(lines, "\n")
	for _, want := range []string{"0.000s  truncating the log at 7", "1.000s  retrying, attempt 0", "and 49 more like it, until 50.000s", "chatter about p"} {
		if !strings.Contains(got, want) || len(lines) > logLinesShown+1 {
			t.Errorf("want a few lines with %q, got:\n%s", want, got)
		}
	}
}
