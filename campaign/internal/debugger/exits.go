package debugger

import (
	"strings"
	"time"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/record"
)

// exitFunction is where os.Exit, syscall.Exit and a return from main all end.
const exitFunction = "runtime.exit"

// exitOf returns the exit with which a node gave up, if the violation is that exit or a fatal line just before it.
// The node and the time are those of the line.
func exitOf(plain *lab.Result, violation check.Violation, node int, loggedAt time.Duration) (record.Exit, bool) {
	for _, exit := range plain.Exits {
		sinceLine := exit.At.Sub(plain.Began) - loggedAt
		followsLine := violation.Kind == check.FatalLine && exit.Node == node && 0 <= sinceLine && sinceLine < record.LastWordsTime
		if followsLine || violation.Cause == check.CauseOf(exit) {
			return exit, strings.HasPrefix(exit.How, "exit status") // a signal leaves nothing to stop at
		}
	}
	return record.Exit{}, false
}

// shortlyBefore returns a time before the exit, and after that of any earlier process of its node.
func shortlyBefore(plain *lab.Result, exit record.Exit) time.Time {
	from := exit.At.Add(-plain.Timing.Election)
	for _, restart := range plain.Restarts {
		if restart.Node == exit.Node && restart.At.After(from) && !restart.At.After(exit.At) {
			from = restart.At
		}
	}
	return from
}
