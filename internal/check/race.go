package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const raceHeader = "WARNING: DATA RACE"

var (
	raceAccess = regexp.MustCompile(`^(?:Previous )?(?i:(?:atomic )?(?:read|write)) at 0x`)
	raceFrame  = regexp.MustCompile(`^  (\S+)\(\)$`)
	// A race in the standard library is its caller's. Only its import paths have no dot before the first slash.
	standardFrame = regexp.MustCompile(`^[^./]+(/|\.[^/]*$)`)
)

// dataRaces finds the reports of Go's race detector, and names each by the two functions that raced.
func dataRaces(logs [][]byte) (found []Violation) {
	for i, log := range logs {
		for _, report := range bytes.Split(log, []byte(raceHeader+"\n"))[1:] {
			report, _, _ = bytes.Cut(report, []byte("=================="))
			var sites []string
			for stack := range strings.SplitSeq(string(report), "\n\n") {
				if raceAccess.MatchString(stack) {
					sites = append(sites, raceSite(stack))
				}
			}
			if len(sites) < 2 {
				continue // a kill cut the report short
			}
			slices.Sort(sites) // which of the two came first is chance
			pair := strings.Join(sites, " and ")
			found = append(found, violation(DataRace, "data race between "+pair, "A data race between "+pair,
				"No two goroutines use the same memory at once, unless both only read.",
				fmt.Sprintf("From n%d.log:\n%s\n%s", i+1, raceHeader, excerpt(strings.Split(string(report), "\n"), 2*maxEvidenceLines))))
		}
	}
	return found
}

// raceSite returns the innermost function of a stack that is not the standard library's, or else the innermost.
func raceSite(stack string) string {
	site := unknownSite
	for line := range strings.SplitSeq(stack, "\n") {
		frame := raceFrame.FindStringSubmatch(line)
		switch {
		case frame == nil:
		case strings.HasPrefix(frame[1], "main.") || !standardFrame.MatchString(frame[1]):
			return goFunction(frame[1])
		case site == unknownSite && !strings.HasPrefix(frame[1], "runtime."):
			site = goFunction(frame[1])
		}
	}
	return site
}
