package check

import (
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/record"
)

// A node whose disk has failed or is corrupt may stop with an error: by an exit, a fatal line, or a panic that its
// authors wrote. It may not crash by accident. A new member that finds no cluster may stop with a fatal line.
// A member that is being removed may stop with one of those that its system lists.
var accident = regexp.MustCompile(`runtime error: |^fatal error: |^SIG[A-Z]+: |` +
	`panic.*: (assignment to entry in nil map|close of (closed|nil) channel|send on closed channel|interface conversion: |sync: )`)

// excuses are the reports in one node's log that a fault explains.
type excuses struct {
	hasBadDisk, cutShort bool
	// left counts those of the processes that had a reason to end, so that the same report from another is still a finding.
	left map[Cause]int
	// unexcused has those of the processes that ended without one.
	unexcused map[Cause]bool
	// mayHaveJoined says that any process may have been a new member.
	mayHaveJoined bool
}

func excusesOf(round Round, node int) excuses {
	found := excuses{
		hasBadDisk: slices.Contains(round.BadDisks, node), cutShort: round.Failure != "", mayHaveJoined: round.MayHaveJoined,
		left: map[Cause]int{}, unexcused: map[Cause]bool{},
	}
	for _, exit := range round.Exits {
		if exit.Node != node || exit.Requested && !exit.BadDisk && !exit.Leaving {
			continue
		}
		lines := strings.Split(exit.Output, "\n")
		for at := range lines {
			mayBeFatal := exit.Joining || exit.Leaving && matchesAny(round.LeavingLogs, lines[at])
			if cause, _, _ := crashAt(round, lines, at); exit.BadDisk || mayBeFatal && cause.Kind == FatalLine {
				found.left[cause]++
			} else {
				found.unexcused[cause] = true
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
	if e.left[cause]--; e.left[cause] >= 0 || e.mayHaveJoined && cause.Kind == FatalLine {
		return true
	}
	// A process may complain of its disk and live on. A round that was cut short has no record of its exits.
	return e.hasBadDisk && !e.unexcused[cause] && (record.NamesDiskError(line) || e.cutShort)
}
