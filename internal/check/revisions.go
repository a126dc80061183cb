package check

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"conan.example/conan/internal/history"
)

// revisionOrder holds revisions to real time. With reads that agree with the ledger, that makes the store
// strictly serializable, transactions included.
func revisionOrder(h history.History) []Violation {
	ops := matching(h, func(op *history.Operation) bool { return answered(op) && op.Detail.Revision != 0 })
	for op, highest := range highestBefore(ops, ops, revisionOf) {
		if !op.Local && revisionBefore(op) < highest.Detail.Revision {
			return anomaly(RevisionGoesBack, "the revision goes back", "A call sees at least the revision of every call that ended before it began, and a write makes a higher one.",
				"The second call began after the first had ended:", *highest, *op)
		}
	}
	return nil
}

func revisionOf(op *history.Operation) int64 { return op.Detail.Revision }

// revisionNamed returns the revision that a call asks for, or 0.
func revisionNamed(op *history.Operation) int64 { return cmp.Or(op.At, op.Past) }

// compactedReads finds a read of a revision that had been discarded. A compaction goes through the log like any
// write, and a range is linearizable, so it does not matter which nodes were asked.
func compactedReads(h history.History) []Violation {
	reads := matching(h, func(op *history.Operation) bool {
		return succeeded(op) && !op.Local && (op.Kind == history.Range || op.Kind == history.Txn)
	})
	for read, compaction := range highestBefore(reads, ofKind(h, history.Compact, succeeded), revisionNamed) {
		if at := revisionNamed(read); at > 0 && at < compaction.At {
			return anomaly(WrongAnswer, "a compacted revision is read", "A read of a revision below an acknowledged compaction is refused.",
				"The read began after the compaction had ended:", *compaction, *read)
		}
	}
	return nil
}

// highestBefore pairs each of ops with the one of others that ranks highest of those that ended before it began.
func highestBefore(ops, others []*history.Operation, rank func(*history.Operation) int64) iter.Seq2[*history.Operation, *history.Operation] {
	return func(yield func(op, highest *history.Operation) bool) {
		ended := slices.SortedStableFunc(slices.Values(others), byEnd)
		var highest *history.Operation
		for _, op := range slices.SortedStableFunc(slices.Values(ops), byStart) {
			for ; len(ended) > 0 && ended[0].End < op.Start; ended = ended[1:] {
				if highest == nil || rank(ended[0]) > rank(highest) {
					highest = ended[0]
				}
			}
			if highest != nil && !yield(op, highest) {
				return
			}
		}
	}
}

// revisionBefore returns the store's revision as a call found it.
func revisionBefore(op *history.Operation) int64 {
	if len(op.Detail.Wrote) > 0 {
		return op.Detail.Revision - 1
	}
	return op.Detail.Revision
}

func revisionRead(op *history.Operation) int64 { return cmp.Or(op.At, revisionBefore(op)) }

// reads holds each read to the changes up to its revision, and each transaction to what it read.
func (l *ledger) reads(h history.History) []Violation {
	var wrong distinct
	for _, op := range matching(h, answered) {
		for _, version := range op.Detail.Found {
			wrong.add(l.read(op, version.Key, version))
		}
		for _, version := range op.Detail.Past {
			wrong.add(l.readAt(op, op.Past, version.Key, version))
		}
		if op.Kind == history.Range && op.At > op.Detail.Revision {
			wrong.add(anomaly(WrongAnswer, "a future revision is read", "A read of a revision that the store has not reached is refused.", "This was answered:", *op))
		}
		if op.Kind == history.Txn && op.Changes != nil {
			wrong.add(transaction(op, foundByKey(op)))
		}
	}
	wrong.add(l.missingKeys(ofKind(h, history.Range, answered)))
	return wrong
}

func foundByKey(op *history.Operation) map[string]history.Version {
	found := map[string]history.Version{}
	for _, version := range op.Detail.Found {
		found[version.Key] = version
	}
	return found
}

// missingKeys finds a range that leaves out a key which surely held a value at its revision.
func (l *ledger) missingKeys(ranges []*history.Operation) []Violation {
	slices.SortStableFunc(ranges, func(a, b *history.Operation) int { return cmp.Compare(revisionRead(a), revisionRead(b)) })
	changes, held := l.all, map[string]bool{}
	for _, op := range ranges {
		for ; len(changes) > 0 && changes[0].Revision <= revisionRead(op); changes = changes[1:] {
			if c := changes[0]; c.Value != "" && l.unseenDeletes[c.Key] == 0 {
				held[c.Key] = true
			} else {
				delete(held, c.Key)
			}
		}
		found := foundByKey(op)
		var missing []string
		for key := range held {
			if _, there := found[key]; !there {
				missing = append(missing, key)
			}
		}
		if len(missing) > 0 {
			return l.read(op, slices.Min(missing), history.Version{})
		}
	}
	return nil
}

func (l *ledger) read(op *history.Operation, key string, found history.Version) []Violation {
	return l.readAt(op, revisionRead(op), key, found)
}

func (l *ledger) readAt(op *history.Operation, at int64, key string, found history.Version) []Violation {
	const cause, expected = "a read does not match its revision", "A read returns each key's last change up to the revision that it reads."
	if found.Revision > at {
		return anomaly(RevisionGoesBack, cause, expected, fmt.Sprintf("A read of revision %d returned %s:", at, found), *op)
	}
	later := l.between(key, found.Revision+1, at)
	if len(later) == 0 {
		return nil
	}
	last := later[len(later)-1]
	if found.Value == "" && (last.Value == "" || l.unseenDeletes[key] > 0) {
		return nil
	}
	return anomaly(RevisionGoesBack, cause, expected,
		fmt.Sprintf("A read of revision %d found %s in %s, in spite of %s:", at, history.Quote(found.Value), key, last.Version), *last.source, *op)
}

func transaction(op *history.Operation, found map[string]history.Version) []Violation {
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
	return anomaly(WrongAnswer, "a transaction is not atomic", "A transaction makes all its changes if its condition holds, and else none.",
		fmt.Sprintf("It found %s in %s, and made %d changes where %d were due:", history.Quote(found[op.Key].Value), op.Key, len(op.Detail.Wrote), due), *op)
}
