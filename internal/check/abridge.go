package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A round keeps this much of the end of each log.
const maxLogBytes = 8 << 20

const leftOutMark = "[Conan left out lines here]\n"

// IsAbridged reports whether Abridge has taken lines out of a log.
func IsAbridged(log []byte) bool { return bytes.Contains(log, []byte(leftOutMark)) }

// Abridge shortens a long log to its end, and to whatever before that may be a finding.
func Abridge(log []byte, fatal []*regexp.Regexp) []byte {
	if len(log) <= maxLogBytes {
		return log
	}
	var kept []byte
	seen, due, skipping := map[string]int{}, 0, false
	for rest := log; len(rest) > 0; {
		if len(rest) <= maxLogBytes {
			return append(kept, rest...)
		}
		line, after, _ := bytes.Cut(rest, []byte("\n"))
		rest = after
		text := string(line[:min(len(line), 4*maxLineBytes)])
		if mayBeginReport(text) || strings.Contains(text, raceHeader) || failedAssertion.MatchString(text) ||
			slices.ContainsFunc(fatal, func(p *regexp.Regexp) bool { return p.Match(line) }) {
			// Reports that begin alike may be of different sites, so a few of each are kept.
			shape := strings.Map(withoutDigits, text)
			if seen[shape]++; seen[shape] <= maxCausesInLog {
				due = maxReportLines
			}
		}
		if due > 0 {
			kept, due, skipping = append(append(kept, line...), '\n'), due-1, false
		} else if !skipping {
			kept, skipping = append(kept, leftOutMark...), true
		}
	}
	return kept
}

func withoutDigits(r rune) rune {
	if r >= '0' && r <= '9' {
		return -1
	}
	return r
}
