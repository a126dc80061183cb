package check

import (
	"cmp"
	"fmt"
	"slices"

	"conan.example/conan/campaign/history"
)

// A ledger has every change that some reply tells of, by revision. It may lack changes, such as a write
// that timed out and that nobody saw, so a check may rest only on what is in it.
type ledger struct {
	// all is in the order of revisions, and so is each key's list.
	all   []change
	byKey map[string][]change
	// writers has the call that wrote each value, and written the keys that some call may have changed.
	// Others, such as the key of health probes, were written from outside the history.
	writers map[string]history.Operation
	written map[string]bool
	// unseenDeletes counts for each key the deletions that no reply to their own call tells of.
	unseenDeletes map[string]int
}

// A change is a version, with the first operation that told of it.
type change struct {
	history.Version
	source *history.Operation
}

const oneRevisionEach = "Each write takes effect once, at a revision of its own, which is the same on every node."

// newLedger returns a violation instead if the replies contradict each other.
func newLedger(h history.History) (*ledger, []Violation) {
	l := &ledger{byKey: map[string][]change{}, writers: map[string]history.Operation{}, written: map[string]bool{}, unseenDeletes: map[string]int{}}
	for _, op := range h {
		l.noteCall(op)
	}
	l.collect(h)
	if wrong := l.appliedTwice(); wrong != nil {
		return nil, wrong
	}
	if wrong := l.sharedRevision(); wrong != nil {
		return nil, wrong
	}
	return l, l.unasked()
}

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

func (l *ledger) noteCall(op history.Operation) {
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
	add := func(source *history.Operation, versions []history.Version) {
		for _, version := range versions {
			if version.Revision != 0 && !known[version] {
				known[version] = true
				l.all = append(l.all, change{version, source})
			}
		}
	}
	// A write's own reply comes first, so that it is the source.
	for i, op := range h {
		if answered(op) {
			add(&h[i], op.Detail.Wrote)
		}
	}
	for i, op := range h {
		if answered(op) {
			add(&h[i], op.Detail.Found)
			for _, notice := range op.Detail.Notices {
				add(&h[i], notice.Events)
			}
		}
	}
	// A transaction is atomic: one of its puts proves the others.
	for _, seen := range l.all {
		puts, _ := aims(l.writers[seen.Value].Call)
		for _, key := range puts {
			add(seen.source, []history.Version{{Key: key, Value: seen.Value, Revision: seen.Revision}})
		}
	}
	slices.SortStableFunc(l.all, func(a, b change) int { return cmp.Compare(a.Revision, b.Revision) })
	for _, c := range l.all {
		l.byKey[c.Key] = append(l.byKey[c.Key], c)
	}
}

func (l *ledger) appliedTwice() []Violation {
	first := map[string]change{}
	for _, c := range l.all {
		if _, ours := l.writers[c.Value]; !ours {
			continue
		}
		if earlier, ok := first[c.Value]; !ok {
			first[c.Value] = c
		} else if earlier.Revision != c.Revision {
			return anomaly("one write has two revisions", oneRevisionEach,
				fmt.Sprintf("The value was written once. Replies tell of %s, and of %s:", describe(earlier.Version), describe(c.Version)), *earlier.source, *c.source)
		}
	}
	return nil
}

// acknowledged reports whether a change is known from the reply to the call that made it.
func (c change) acknowledged() bool { return slices.Contains(c.source.Detail.Wrote, c.Version) }

func (l *ledger) sharedRevision() []Violation {
	for i, c := range l.all {
		for j := i - 1; j >= 0 && l.all[j].Revision == c.Revision; j-- {
			other := l.all[j]
			twoValues := c.Value != "" && other.Value != "" && c.Value != other.Value
			// An acknowledgement lists all the changes of its revision.
			if twoValues || c.Key == other.Key || other.acknowledged() && (c.source != other.source || !c.acknowledged()) {
				return anomaly("two writes have one revision", oneRevisionEach,
					fmt.Sprintf("Replies tell of %s, and of %s:", describe(other.Version), describe(c.Version)), *other.source, *c.source)
			}
		}
	}
	return nil
}

// unasked finds a change that no call can have made.
func (l *ledger) unasked() []Violation {
	deletions := map[string]int{}
	for _, c := range l.all {
		if c.acknowledged() || !l.written[c.Key] {
			continue
		}
		writer := l.writers[c.Value]
		puts, _ := aims(writer.Call)
		possible := writer.Outcome == history.Unknown && slices.Contains(puts, c.Key)
		if c.Value == "" {
			deletions[c.Key]++
			possible = deletions[c.Key] <= l.unseenDeletes[c.Key]
		}
		if !possible {
			return anomaly("a change that nobody made", "A key changes only by a write that succeeded, or whose outcome is unknown.",
				fmt.Sprintf("No call can have made %s, of which this tells:", describe(c.Version)), *c.source)
		}
	}
	return nil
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
