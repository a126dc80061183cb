package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

const (
	operationsShown = 8
	nodesShown      = 3
	logLinesShown   = 6
	logLineRunes    = 260
)

// The surroundings of a violation are the stretch of its round that an explanation quotes from.
type surroundings struct {
	result *lab.Result
	// quoted is the evidence that the explanation has already.
	quoted string
	nodes  []int
	// The stretch begins with the first fault. It ends with the last operation that the evidence cites,
	// or else soon after the last fault or election.
	from, to time.Duration
	cites    bool
}

var nodeName = regexp.MustCompile(`\bn(\d{1,2})\b`)

func surroundingsOf(result *lab.Result, violation check.Violation) surroundings {
	s := surroundings{result: result}
	for _, v := range result.Violations {
		if v.Cause == violation.Cause || violation.Explains(v.Cause) {
			s.quoted += v.Evidence + "\n"
		}
	}
	for _, name := range nodeName.FindAllStringSubmatch(violation.Evidence, -1) {
		node, _ := strconv.Atoi(name[1]) // the pattern has only digits
		s.addNode(node)
	}
	extend := func(to time.Duration) { s.to = max(s.to, to) }
	for _, op := range result.History {
		if strings.Contains(s.quoted, op.String()) {
			s.cites = true
			extend(op.End)
		}
	}
	if len(result.Fired) > 0 {
		s.from = result.Fired[0].Start
	}
	for _, fired := range result.Fired {
		if s.addNode(fired.Node); !s.cites {
			extend(fired.End + result.Timing.Election)
		}
	}
	for _, change := range result.Roles {
		if change.Role == record.Leader && !s.cites {
			extend(change.Time + result.Timing.Election)
		}
	}
	if violation.IsCrash() || len(result.Fired) == 0 {
		// A crash ends its round, and its node's log.
		extend(result.Duration)
	}
	return s
}

func (s *surroundings) addNode(node int) {
	if node >= 1 && node <= len(s.result.Logs) && len(s.nodes) < nodesShown && !slices.Contains(s.nodes, node) {
		s.nodes = append(s.nodes, node)
	}
}

// operations returns the writes that were under way or came next when the first fault fired, and the
// last of the stretch, unless the evidence has operations of its own.
func (s surroundings) operations() []string {
	if s.cites {
		return nil
	}
	var lines []string
	for _, op := range s.result.History {
		if op.Kind != history.Get && op.End >= s.from && op.Start <= s.to {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%.*s  %s", logLineRunes, op, op.Key)))
		}
	}
	if len(lines) > operationsShown {
		return slices.Concat(lines[:operationsShown/2], []string{"..."}, lines[len(lines)-operationsShown/2:])
	}
	return lines
}

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	timestamp  = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+(Z|[+-]\d\d:?\d\d)`)
	digits     = regexp.MustCompile(`[0-9a-f]*\d[0-9a-f]*`)
	// A consensus log has these words where something changes hands, most telling first.
	telling = []*regexp.Regexp{
		regexp.MustCompile(`(?i)conflict|truncat|corrupt|mismatch|restor|install|(became|entering|become) (leader|follower)|step(ped|ping) down`),
		regexp.MustCompile(`(?i)\b(warn|warning|error|fatal|panic)\b|snapshot`),
		regexp.MustCompile(`.`),
	}
)

// logLines returns a few lines from each node that the evidence names or a fault hit.
func (s surroundings) logLines() []string {
	var shown []string
	for _, node := range slices.Sorted(slices.Values(s.nodes)) {
		if lines := pickLines(s.linesWithin(s.result.Logs[node-1])); len(lines) > 0 {
			shown = append(append(shown, round.LogPath("", node)+":"), lines...)
		}
	}
	return shown
}

// linesWithin takes a log whose times it cannot read as a whole.
func (s surroundings) linesWithin(log []byte) []string {
	lines := strings.Split(Printable(string(log)), "\n")
	var within []string
	from, to := s.result.Began.Add(s.from).Truncate(time.Millisecond), s.result.Began.Add(s.to)
	timed := slices.ContainsFunc(lines, timestamp.MatchString)
	for _, line := range lines {
		short := strings.TrimSpace(fmt.Sprintf("%.*s", logLineRunes, line))
		if at := timeOf(line); (!timed || (!at.Before(from) && !at.After(to))) && !strings.Contains(s.quoted, short) {
			within = append(within, "  "+short)
		}
	}
	return within
}

func timeOf(line string) time.Time {
	text := timestamp.FindString(line)
	at, err := time.Parse(time.RFC3339Nano, text)
	if err != nil {
		at, _ = time.Parse("2006-01-02T15:04:05Z0700", text) // the zero time is in no stretch
	}
	return at
}

// pickLines takes the last of the most telling lines, and no two that begin alike but for their numbers.
func pickLines(lines []string) []string {
	var picked []int
	seen := map[string]bool{}
	for _, pattern := range telling {
		for i := len(lines) - 1; i >= 0 && len(picked) < logLinesShown; i-- {
			if shape := fmt.Sprintf("%.100s", digits.ReplaceAllString(lines[i], "")); !seen[shape] && pattern.MatchString(lines[i]) {
				seen[shape], picked = true, append(picked, i)
			}
		}
	}
	slices.Sort(picked)
	kept := make([]string, len(picked))
	for i, at := range picked {
		kept[i] = lines[at]
	}
	return kept
}
