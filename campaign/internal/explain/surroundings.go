package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/record"
)

const (
	operationsShown = 8
	nodesShown      = 3
	lineRunes       = 260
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
		// A crash ends its round.
		extend(result.Duration)
	}
	for node := range result.Nodes {
		s.addNode(node + 1)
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
		if !op.Kind.Reads() && op.End >= s.from && op.Start <= s.to {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%.*s  %s", lineRunes, op, op.Key)))
		}
	}
	if len(lines) > operationsShown {
		return slices.Concat(lines[:operationsShown/2], []string{"..."}, lines[len(lines)-operationsShown/2:])
	}
	return lines
}
