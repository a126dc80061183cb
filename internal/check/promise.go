package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/history"
)

// keepsPromise holds a history to what its system promises, and no more.
func keepsPromise(h history.History, promise history.Consistency) (violations []Violation, undecided string) {
	switch promise {
	case history.Eventual:
		violations = inventedValues(h)
	case history.StaleReads:
		writes := slices.DeleteFunc(slices.Clone(h), func(op history.Operation) bool { return op.Kind == history.Get })
		violations, undecided = Linearizable(writes, 0).Violations()
		violations = append(violations, inventedValues(h)...)
	default:
		violations, undecided = Linearizable(h, 0).Violations()
	}
	return slices.Concat(violations, ExactlyOnce(h, promise), OneLog(h, promise)), undecided
}

// Violations returns one for each kind of anomaly, and says which keys are undecided. There may be both.
func (l Linearizability) Violations() (violations []Violation, undecided string) {
	for _, breach := range l.Breaches {
		kind := NotLinearizable
		if breach.Anomaly == StaleRead {
			kind = ReadIsStale
		}
		violations = append(violations, violation(kind, "history is not linearizable",
			"Clients saw results that no order of their operations explains ("+string(breach.Anomaly)+")",
			"Every operation takes effect at one moment between its call and its reply.", breach.Explanation).withDetail(string(breach.Anomaly)).seenIn(breach.Witness))
	}
	if len(l.UndecidedKeys) > 0 {
		undecided = fmt.Sprintf("the linearizability check reached its limit on key %q", l.UndecidedKeys[0])
	}
	if more := len(l.UndecidedKeys) - 1; more > 0 {
		undecided += fmt.Sprintf(" and %d more", more)
	}
	return violations, undecided
}

// inventedValues finds a read that no staleness explains.
func inventedValues(h history.History) []Violation {
	const invented = "a value that nobody wrote"
	firstWrite := map[history.Version]time.Duration{}
	for _, op := range matching(h, func(op *history.Operation) bool { return op.Kind.OnRegister() && mayWrite(op) }) {
		written := history.Version{Key: op.Key, Value: op.Value}
		if start, ok := firstWrite[written]; !ok || op.Start < start {
			firstWrite[written] = op.Start
		}
	}
	for _, read := range h {
		if read.Kind != history.Get || read.Outcome != history.OK || read.Read == "" {
			continue
		}
		if start, ok := firstWrite[history.Version{Key: read.Key, Value: read.Read}]; !ok || read.End < start {
			if i := slices.IndexFunc(h, func(op history.Operation) bool {
				return op.Key == read.Key && op.Value == read.Read && op.Start <= read.End
			}); i >= 0 {
				return []Violation{violation(WrongAnswer, invented, "A client read the value of a write that had been refused",
					"A write that is refused has no effect.", fmt.Sprintf("In the key %s:\n  %s\n  %s", read.Key, h[i], read)).withDetail("its write was refused")}
			}
			return []Violation{violation(WrongAnswer, invented, "A client read a value that no write can have stored",
				"A read may be stale, but returns only what was written to its key.", fmt.Sprintf("In the key %s:\n  %s", read.Key, read))}
		}
	}
	return nil
}

// complaints turns the output of the user's own oracle, whose first line names the cause, into a violation.
func complaints(output string) []Violation {
	if output == "" {
		return nil
	}
	lines := strings.Split(output, "\n")
	cause := generalise(lines[0])
	return []Violation{violation(WrongAnswer, "own oracle: "+cause, "The system's own oracle objects: "+cause,
		"The oracle command exits with 0.", excerpt(lines, maxEvidenceLines))}
}
