package check

import (
	"slices"

	"conan.example/conan/internal/history"
)

// refusals checks the calls that name a revision: each refusal must have its reason, and a compaction that has none must be refused.
func refusals(h history.History) []Violation {
	return slices.Concat(falselyCompacted(h), falselyFuture(h), repeatedCompactions(h))
}

func refusedAs(h history.History, refusal history.Refusal) []*history.Operation {
	return matching(h, func(op *history.Operation) bool { return op.Refusal == refusal })
}

func falselyCompacted(h history.History) []Violation {
	compactions := ofKind(h, history.Compact, notFailed)
	slices.SortStableFunc(compactions, byStart)
	var highest int64
	for _, op := range slices.SortedStableFunc(slices.Values(refusedAs(h, history.Compacted)), byEnd) {
		for ; len(compactions) > 0 && compactions[0].Start <= op.End; compactions = compactions[1:] {
			highest = max(highest, compactions[0].At)
		}
		// The revision of a compaction can still be read, but not compacted again.
		if at := revisionNamed(op); at > highest || at == highest && op.Kind != history.Compact {
			return anomaly(WrongAnswer, "a revision is refused as compacted", "Only a compaction beyond a revision discards it.",
				"No client had asked for such a compaction:", *op)
		}
	}
	return nil
}

func falselyFuture(h history.History) []Violation {
	known := matching(h, func(op *history.Operation) bool { return answered(op) && op.Detail.Revision != 0 })
	for op, highest := range highestBefore(refusedAs(h, history.Future), known, revisionOf) {
		if !op.Local && revisionNamed(op) <= highest.Detail.Revision {
			return anomaly(RevisionGoesBack, "a revision is refused as in the future", "A call knows every revision that was acknowledged before it began.",
				"The second call began after the first had ended:", *highest, *op)
		}
	}
	return nil
}

func repeatedCompactions(h history.History) []Violation {
	compactions := ofKind(h, history.Compact, succeeded)
	for op, highest := range highestBefore(compactions, compactions, revisionNamed) {
		if op.At <= highest.At {
			return anomaly(WrongAnswer, "a compaction is forgotten", "A compaction at or below an acknowledged one is refused.",
				"The second began after the first had ended:", *highest, *op)
		}
	}
	return nil
}
