package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// failedAssertion matches what an instrumented program prints when one of its own assertions fails: its message, and its details.
var failedAssertion = regexp.MustCompile(`conan: assertion failed: "((?:[^"\\]|\\.)*)"`)

// failedAssertions leaves out a node whose disk has failed. Programs assert that writes succeed, and such a node
// may even stop with a panic of its authors'.
func failedAssertions(round Round) (found []Violation) {
	for i, log := range round.Logs {
		if slices.Contains(round.BadDisks, i+1) || !failedAssertion.Match(log) {
			continue
		}
		lines := strings.Split(string(log), "\n")
		for at, line := range lines {
			if match := failedAssertion.FindStringSubmatch(line); match != nil && !expectedLine(round, line) {
				message := shorten(match[1])
				found = append(found, violation(Assertion, "assertion failed: "+message, "One of the program's own assertions failed: "+message,
					"What the program asserts holds in every run.", fmt.Sprintf("From n%d.log:\n%s", i+1, excerpt(lines[max(0, at-lastWordsLines):at+1], maxEvidenceLines))))
			}
		}
	}
	return found
}
