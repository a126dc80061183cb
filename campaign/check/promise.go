package check

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/history"
)

// keepsPromise holds a history to what its system promises, and no more.
func keepsPromise(h history.History, promise history.Consistency) (violations []Violation, undecided string) {
	switch promise {
	case history.Eventual:
		violations = inventedValues(h)
	case history.StaleReads:
		violations, undecided = linearizability(matching(h, func(op history.Operation) bool { return op.Kind != history.Get }))
		violations = append(violations, inventedValues(h)...)
	default:
		violations, undecided = linearizability(h)
	}
	return append(violations, ExactlyOnce(h, promise)...), undecided
}

// inventedValues finds a read that no staleness explains.
func inventedValues(h history.History) []Violation {
	for _, read := range h {
		if read.Kind != history.Get || read.Outcome != history.OK || read.Read == "" {
			continue
		}
		if !slices.ContainsFunc(h, func(op history.Operation) bool {
			return op.Key == read.Key && op.Value == read.Read && changes(op) && op.Outcome != history.Failed && op.Start <= read.End
		}) {
			return []Violation{violation(Inconsistency, "a value that nobody wrote", "A client read a value that no write can have stored",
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
	return []Violation{violation(Inconsistency, "own oracle: "+cause, "The system's own oracle objects: "+cause,
		"The oracle command exits with 0.", excerpt(lines, maxEvidenceLines))}
}

const linearizabilityTimeout = 10 * time.Second

func linearizability(h history.History) (violations []Violation, undecided string) {
	switch result := Linearizable(h, linearizabilityTimeout); result.Verdict {
	case Illegal:
		// One lost write shows as any of the anomalies, by what the clients happened to ask next.
		return []Violation{violation(Inconsistency, "history is not linearizable",
			"Clients saw results that no order of their operations explains ("+string(result.Anomaly)+")",
			"Every operation takes effect at one moment between its call and its reply.", result.Explanation).seenIn(result.Witness)}, ""
	case Undecided:
		return nil, "the linearizability check ran out of time"
	}
	return nil, ""
}
