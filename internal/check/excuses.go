package check

import (
	"regexp"
	"strings"
)

// A node whose disk has failed or is corrupt may stop with an error: by an exit, a fatal line, or a panic that its
// authors wrote. It may not crash by accident. A new member that finds no cluster may stop with a fatal line.
var (
	accident   = regexp.MustCompile(`runtime error: |^fatal error: |^SIG[A-Z]+: `)
	blamesDisk = regexp.MustCompile(`(?i)input/output error|no space left on device|disk I/O error|disk is full`)
)

// excuses are the reports in one node's log that a fault explains.
type excuses struct {
	round Round
	// left counts them by cause, so that the same report from a process with a sound disk is still a finding.
	left map[Cause]int
}

func excusesOf(round Round, node int) excuses {
	found := excuses{round, map[Cause]int{}}
	for _, exit := range round.Exits {
		if exit.Node != node || !exit.BadDisk && !exit.Joining {
			continue
		}
		lines := strings.Split(exit.Output, "\n")
		for at := range lines {
			if cause, _, _ := crashAt(round, lines, at); exit.BadDisk || cause.Kind == FatalLine {
				found.left[cause]++
			}
		}
	}
	return found
}

// cover reports whether the report that begins with this line is excused, and uses the excuse up.
func (e excuses) cover(cause Cause, line string) bool {
	if accident.MatchString(line) {
		return false
	}
	e.left[cause]--
	// A round that was cut short has no record of which process had a bad disk.
	return e.left[cause] >= 0 || e.round.DiskMayFail && (blamesDisk.MatchString(line) || e.round.Failure != "")
}
