package explain

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/campaign/internal/trace"
)

const (
	logLinesShown = 7
	// A line that recurs so often is likely a loop.
	loopRepeats = 20
)

var (
	digits = regexp.MustCompile(`[0-9a-f]*\d[0-9a-f]*`)
	// The log lines that are worth showing match these, the most important first.
	importantLines = []*regexp.Regexp{
		regexp.MustCompile(`(?i)conflict|truncat|corrupt|mismatch|restor|install|delet|panic|fatal|(became|entering|become) (leader|follower)|step(ped|ping) down`),
		regexp.MustCompile(`(?i)\b(warn|warning|wrn|error|err)\b|snapshot`),
		regexp.MustCompile(`.`),
	}
)

// A lineGroup is the lines of one node's log that begin alike but for their numbers.
type lineGroup struct {
	first, last *trace.Event
	count       int
}

// logLines returns a few lines that each node printed between the first fault and the failure.
func (a *Account) logLines(around surroundings) (shown []string) {
	to := time.Duration(math.MaxInt64)
	if _, at, ok := a.Trace.FailedAt(a.Violation); ok {
		to = at
	} else if a.Violation.Index != 0 || a.Violation.Term != 0 {
		to = around.to // a rule of Raft was broken at some moment, but the trace does not say which
	}
	for _, node := range slices.Sorted(slices.Values(around.nodes)) {
		var within []*trace.Event
		for _, e := range a.Trace.Events {
			if e.Kind == trace.Log && e.Node == int64(node) && e.At() >= around.from.Truncate(time.Millisecond) && e.At() <= to && !strings.Contains(around.quoted, shorten(e.Text)) {
				within = append(within, e)
			}
		}
		if lines := pickLines(groupLines(within)); len(lines) > 0 {
			shown = append(append(shown, round.LogPath("", node)+":"), lines...)
		}
	}
	return shown
}

func shorten(line string) string { return strings.TrimSpace(fmt.Sprintf("%.*s", lineRunes, line)) }

// groupLines puts the most recent first.
func groupLines(lines []*trace.Event) (groups []*lineGroup) {
	byShape := map[string]*lineGroup{}
	for _, e := range slices.Backward(lines) {
		shape := fmt.Sprintf("%.100s", digits.ReplaceAllString(shorten(e.Text), ""))
		if byShape[shape] == nil {
			byShape[shape] = &lineGroup{last: e}
			groups = append(groups, byShape[shape])
		}
		byShape[shape].first = e
		byShape[shape].count++
	}
	return groups
}

// pickLines takes the start of the two longest loops, and then the last of the most important lines.
func pickLines(groups []*lineGroup) (lines []string) {
	loops := slices.DeleteFunc(slices.Clone(groups), func(r *lineGroup) bool { return r.count < loopRepeats })
	slices.SortStableFunc(loops, func(a, b *lineGroup) int { return cmp.Compare(b.count, a.count) })
	picked := loops[:min(len(loops), 2)]
	for _, pattern := range importantLines {
		for _, r := range groups {
			if len(picked) < logLinesShown && !slices.Contains(picked, r) && pattern.MatchString(shorten(r.last.Text)) {
				picked = append(picked, r)
			}
		}
	}
	slices.SortFunc(picked, func(a, b *lineGroup) int { return cmp.Compare(a.line().Seq, b.line().Seq) })
	for _, r := range picked {
		lines = append(lines, fmt.Sprintf("%9.3fs  %s", r.line().Time, shorten(r.line().Text)))
		if r.count >= loopRepeats {
			lines = append(lines, fmt.Sprintf("%12sand %d more like it, until %.3fs", "", r.count-1, r.last.Time))
		}
	}
	return lines
}

// line is the one that stands for the others.
func (r *lineGroup) line() *trace.Event {
	if r.count >= loopRepeats {
		return r.first
	}
	return r.last
}
