package check

import (
	"cmp"
	"fmt"
	"slices"

	"conan.example/conan/internal/history"
)

// A ledger has every change that some reply tells of, by revision. It may lack changes, such as a write
// that timed out and that nobody saw, so a check may rest only on what is in it.
type ledger struct {
	// all is in the order of revisions, and so is each key's list.
	all   []change
	byKey map[string][]change
	// writers has the call that wrote each value, and written the keys that some call may have changed.
	// Others, such as the key of health probes, were written from outside the history.
	writers map[string]*history.Operation
	written map[string]bool
	// unseenDeletes counts for each key the deletions that no reply to their own call tells of.
	unseenDeletes map[string]int
}

// A change is a version, with the first operation that told of it.
type change struct {
	history.Version
	source *history.Operation
	// acknowledged says that the source is the call that made the change.
	acknowledged bool
}

const oneRevisionEach = "Each write takes effect once, at a revision of its own, which is the same on every node."

// newLedger also returns the ways in which the replies contradict each other. It leaves the revisions that are in
// dispute out of the ledger, so that the other checks can still rest on it.
func newLedger(h history.History) (*ledger, []Violation) {
	l := &ledger{byKey: map[string][]change{}, writers: map[string]*history.Operation{}, written: map[string]bool{}, unseenDeletes: map[string]int{}}
	for i := range h {
		l.noteCall(&h[i])
	}
	l.collect(h)
	var found distinct
	disputed := map[int64]bool{}
	dispute := func(wrong []Violation, a, b change) {
		found.add(wrong)
		disputed[a.Revision], disputed[b.Revision] = true, true
	}
	l.appliedTwice(dispute)
	l.sharedRevision(dispute)
	l.unasked(dispute)
	for _, c := range l.all {
		if !disputed[c.Revision] {
			l.byKey[c.Key] = append(l.byKey[c.Key], c)
		} else if c.Value == "" {
			l.unseenDeletes[c.Key]++
		}
	}
	l.all = slices.DeleteFunc(l.all, func(c change) bool { return disputed[c.Revision] })
	return l, found
}

// A disputeFunc is told of two changes that cannot both be true, or twice of one that cannot be.
type disputeFunc func(wrong []Violation, a, b change)

// aims returns the keys in which a call would put its value, and those that it would delete.
func aims(call history.Call) (puts, deletes []string) {
	switch {
	case call.Changes != nil:
		return call.Changes.Put, call.Changes.Delete
	case call.Kind == history.Put || call.Kind == history.CAS || call.Kind == history.Attach:
		return []string{call.Key}, nil
	case call.Kind == history.Delete:
		return nil, []string{call.Key}
	}
	return nil, nil
}

func (l *ledger) noteCall(op *history.Operation) {
	puts, deletes := aims(op.Call)
	if len(puts) > 0 {
		l.writers[op.Value] = op
	}
	for _, key := range slices.Concat(puts, deletes) {
		l.written[key] = true
	}
	if op.Kind == history.Attach {
		l.unseenDeletes[op.Key]++
	}
	for _, key := range deletes {
		if op.Outcome == history.Unknown {
			l.unseenDeletes[key]++
		}
	}
}

func (l *ledger) collect(h history.History) {
	known := map[history.Version]bool{}
	add := func(source *history.Operation, acknowledged bool, versions ...history.Version) {
		for _, version := range versions {
			if version.Revision != 0 && !known[version] {
				known[version] = true
				l.all = append(l.all, change{version, source, acknowledged})
			}
		}
	}
	replies := matching(h, answered)
	// A write's own reply comes first, so that it is the source.
	for _, op := range replies {
		add(op, true, op.Detail.Wrote...)
	}
	for _, op := range replies {
		add(op, false, op.Detail.Found...)
		add(op, false, op.Detail.Past...)
		for _, notice := range op.Detail.Notices {
			add(op, false, notice.Events...)
		}
	}
	// A transaction is atomic: one of its puts proves the others.
	expanded := map[*history.Operation]bool{}
	for _, seen := range l.all {
		if writer := l.writers[seen.Value]; writer != nil && writer.Changes != nil && !expanded[writer] {
			expanded[writer] = true
			for _, key := range writer.Changes.Put {
				add(seen.source, false, history.Version{Key: key, Value: seen.Value, Revision: seen.Revision})
			}
		}
	}
	slices.SortStableFunc(l.all, func(a, b change) int { return cmp.Compare(a.Revision, b.Revision) })
}

func (l *ledger) appliedTwice(dispute disputeFunc) {
	first := map[*history.Operation]*change{}
	for i, c := range l.all {
		writer := l.writers[c.Value]
		if writer == nil {
			continue
		}
		if earlier := first[writer]; earlier == nil {
			first[writer] = &l.all[i]
		} else if earlier.Revision != c.Revision {
			dispute(anomaly(RevisionReused, "one write has two revisions", oneRevisionEach,
				fmt.Sprintf("The value was written once. Replies tell of %s, and of %s:", earlier.Version, c.Version), *earlier.source, *c.source), *earlier, c)
		}
	}
}

func (l *ledger) sharedRevision(dispute disputeFunc) {
	// first and put are of the revision at hand: its first change, and its last that is no deletion.
	var first, put change
	lastOfKey := map[string]*change{}
	for i, c := range l.all {
		if c.Revision != first.Revision {
			first, put = c, c
		}
		var other *change
		switch sameKey := lastOfKey[c.Key]; {
		case c.Value != "" && put.Value != "" && c.Value != put.Value:
			other = &put
		case sameKey != nil && sameKey.Revision == c.Revision:
			other = sameKey
		case first.acknowledged && (c.source != first.source || !c.acknowledged):
			// An acknowledgement lists all the changes of its revision.
			other = &first
		}
		if other != nil {
			dispute(anomaly(RevisionReused, "two writes have one revision", oneRevisionEach,
				fmt.Sprintf("Replies tell of %s, and of %s:", other.Version, c.Version), *other.source, *c.source), *other, c)
		}
		if lastOfKey[c.Key] = &l.all[i]; c.Value != "" {
			put = c
		}
	}
}

// unasked finds the changes that no call can have made.
func (l *ledger) unasked(dispute disputeFunc) {
	deletions := map[string]int{}
	for _, c := range l.all {
		if c.acknowledged || !l.written[c.Key] {
			continue
		}
		possible := false
		if c.Value == "" {
			deletions[c.Key]++
			possible = deletions[c.Key] <= l.unseenDeletes[c.Key]
		} else if writer := l.writers[c.Value]; writer != nil {
			puts, _ := aims(writer.Call)
			// If its reply tells of another revision, the write has two, which is a cause of its own.
			wrote := answered(writer) && len(writer.Detail.Wrote) > 0
			possible = (writer.Outcome == history.Unknown || wrote) && slices.Contains(puts, c.Key)
		}
		if !possible {
			dispute(anomaly(WrongAnswer, "a change that nobody made", "A key changes only by a write that succeeded, or whose outcome is unknown.",
				fmt.Sprintf("No call can have made %s, of which this tells:", c.Version), *c.source), c, c)
		}
	}
}

// between returns the changes of a key, or of all if it is empty, from one revision to another, both included.
func (l *ledger) between(key string, from, to int64) []change {
	changes := l.all
	if key != "" {
		changes = l.byKey[key]
	}
	search := func(revision int64) int {
		index, _ := slices.BinarySearchFunc(changes, revision, func(c change, r int64) int { return cmp.Compare(c.Revision, r) })
		return index
	}
	return changes[search(from):search(max(from, to+1))]
}
