package check

import (
	"regexp"
	"strings"
)

// A node whose disk has failed or is corrupt may stop with an error: by an exit, a fatal line, or a panic that its
// authors wrote. It may not crash by accident.
var (
	accident   = regexp.MustCompile(`runtime error: |^fatal error: |^SIG[A-Z]+: `)
	blamesDisk = regexp.MustCompile(`(?i)input/output error|no space left on device|disk I/O error|disk is full`)
)

// diskExcuses are the reports in one node's log that its disk explains.
type diskExcuses struct {
	round Round
	// left counts them by cause, so that the same report from a process with a sound disk is still a finding.
	left map[Cause]int
}

func diskExcusesOf(round Round, node int) diskExcuses {
	excuses := diskExcuses{round, map[Cause]int{}}
	for _, exit := range round.Exits {
		if exit.Node != node || !exit.BadDisk {
			continue
		}
		lines := strings.Split(exit.Output, "\n")
		for at := range lines {
			cause, _, _ := crashAt(round, lines, at)
			excuses.left[cause]++
		}
	}
	return excuses
}

// cover reports whether the report that begins with this line is excused, and uses the excuse up.
func (e diskExcuses) cover(cause Cause, line string) bool {
	if !e.round.DiskMayFail || accident.MatchString(line) {
		return false
	}
	e.left[cause]--
	// A round that was cut short has no record of which process had a bad disk.
	return e.left[cause] >= 0 || blamesDisk.MatchString(line) || e.round.Failure != ""
}
