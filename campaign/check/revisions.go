package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"conan.example/conan/campaign/history"
)

// revisionOrder holds revisions to real time. With reads that agree with the ledger, that makes the store
// strictly serializable, transactions included.
func revisionOrder(h history.History) []Violation {
	byStart := matching(h, func(op history.Operation) bool { return answered(op) && op.Detail.Revision != 0 })
	byEnd := slices.SortedFunc(slices.Values(byStart), func(a, b history.Operation) int { return cmp.Compare(a.End, b.End) })
	highest := history.Operation{Reply: history.Reply{Detail: &history.Detail{}}}
	for _, op := range byStart {
		for ; len(byEnd) > 0 && byEnd[0].End < op.Start; byEnd = byEnd[1:] {
			if byEnd[0].Detail.Revision > highest.Detail.Revision {
				highest = byEnd[0]
			}
		}
		if revisionBefore(op) < highest.Detail.Revision {
			return anomaly("the revision goes back", "A call sees at least the revision of every call that ended before it began, and a write makes a higher one.",
				"The second call began after the first had ended:", highest, op)
		}
	}
	return nil
}

// revisionBefore returns the store's revision as a call found it.
func revisionBefore(op history.Operation) int64 {
	if len(op.Detail.Wrote) > 0 {
		return op.Detail.Revision - 1
	}
	return op.Detail.Revision
}

// reads holds each read to the changes up to its revision, and each transaction to what it read.
func (l *ledger) reads(h history.History) []Violation {
	keys := slices.Sorted(maps.Keys(l.byKey))
	for _, op := range matching(h, answered) {
		found := map[string]history.Version{}
		for _, version := range op.Detail.Found {
			found[version.Key] = version
		}
		read := keys
		if op.Kind != history.Range {
			read = slices.Sorted(maps.Keys(found))
		}
		for _, key := range read {
			if wrong := l.read(op, key, found[key]); wrong != nil {
				return wrong
			}
		}
		if op.Kind == history.Txn && op.Changes != nil {
			if wrong := transaction(op, found); wrong != nil {
				return wrong
			}
		}
	}
	return nil
}

func (l *ledger) read(op history.Operation, key string, found history.Version) []Violation {
	const cause, expected = "a read does not match its revision", "A read returns each key's last change up to the revision that it reads."
	at := cmp.Or(op.At, revisionBefore(op))
	if found.Revision > at {
		return anomaly(cause, expected, fmt.Sprintf("A read of revision %d returned %s:", at, describe(found)), op)
	}
	later := l.between(key, found.Revision+1, at)
	if len(later) == 0 {
		return nil
	}
	last := later[len(later)-1]
	if found.Value == "" && (last.Value == "" || l.unseenDeletes[key] > 0) {
		return nil
	}
	return anomaly(cause, expected,
		fmt.Sprintf("A read of revision %d found %s in %s, in spite of %s:", at, history.Quote(found.Value), key, describe(last.Version)), *last.source, op)
}

func transaction(op history.Operation, found map[string]history.Version) []Violation {
	due := 0
	if found[op.Key].Value == op.Expect {
		due = len(op.Changes.Put)
		for _, key := range op.Changes.Delete {
			if found[key].Value != "" {
				due++
			}
		}
	}
	if op.Swapped == (found[op.Key].Value == op.Expect) && len(op.Detail.Wrote) == due {
		return nil
	}
	return anomaly("a transaction is not atomic", "A transaction makes all its changes if its condition holds, and else none.",
		fmt.Sprintf("It found %s in %s, and made %d changes where %d were due:", history.Quote(found[op.Key].Value), op.Key, len(op.Detail.Wrote), due), op)
}
