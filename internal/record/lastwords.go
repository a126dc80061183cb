package record

import (
	"slices"
	"strings"
	"time"
)

// LastWordsTime is how long a process may outlive a line that has to do with its end.
const LastWordsTime = time.Second

// diskErrors are the words of the C library, of Go and of SQLite for EIO and ENOSPC, in lower case.
var diskErrors = []string{"input/output error", "no space left on device", "disk i/o error", "disk is full"}

// NamesDiskError reports whether a line of a log has the error of a failed or full disk in it.
func NamesDiskError(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(diskErrors, func(words string) bool { return strings.Contains(line, words) })
}

// LastWords returns the message of the Go panic that ended a process, or else the line that it printed as it ended, if any.
func (e Exit) LastWords() string {
	if e.Silence >= LastWordsTime {
		return ""
	}
	lines := strings.Split(strings.TrimSpace(e.Output), "\n")
	for _, line := range slices.Backward(lines) {
		if strings.HasPrefix(line, "panic: ") {
			return line
		}
	}
	return lines[len(lines)-1]
}
