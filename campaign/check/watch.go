package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/campaign/history"
)

// watches holds each watch to the ledger. A watch may lag, or end, at any time: only a later notice
// proves that something is missing.
func (l *ledger) watches(h history.History) []Violation {
	compactions := map[int64]bool{}
	for _, op := range h {
		if op.Kind == history.Compact && op.Outcome != history.Failed {
			compactions[op.At] = true
		}
	}
	var found []Violation
	for _, op := range h {
		if op.Kind != history.Watch || !answered(op) {
			continue
		}
		w := newWatch(op)
		wrong := w.disorder()
		if wrong == nil {
			wrong = w.gap(l)
		}
		if wrong == nil {
			wrong = w.earlyProgress(l, len(compactions) > 0)
		}
		if wrong == nil {
			wrong = w.falseCompaction(compactions)
		}
		if wrong != nil && !slices.ContainsFunc(found, func(v Violation) bool { return v.Signature() == wrong[0].Signature() }) {
			found = append(found, wrong...)
		}
	}
	return found
}

type watch struct {
	history.Operation
	notices []history.Notice
	// from is the first revision that the watch surely covers.
	from int64
	// told has the index of the first notice with each event.
	told map[history.Version]int
}

func newWatch(op history.Operation) watch {
	w := watch{Operation: op, notices: op.Detail.Notices, from: op.At, told: map[history.Version]int{}}
	for i, notice := range w.notices {
		if op.At == 0 && notice.Created != 0 {
			w.from = notice.Created + 1
		}
		for _, event := range notice.Events {
			if _, ok := w.told[event]; !ok {
				w.told[event] = i
			}
			// A watch from now may have begun before the revision of its first notice.
			if op.At == 0 && (w.from == 0 || event.Revision < w.from) {
				w.from = event.Revision
			}
		}
	}
	return w
}

func (w watch) disorder() []Violation {
	const expected = "A watch gets the events of its keys from its first revision on: in order, each once, and those of one revision together."
	var last int64
	for i, notice := range w.notices {
		before := last
		for j, event := range notice.Events {
			cause := ""
			switch {
			case event.Revision < w.At || w.Key != "" && event.Key != w.Key:
				cause = "a watch gets an event that it did not ask for"
			case event.Revision < last || w.told[event] < i || slices.Contains(notice.Events[:j], event):
				cause = "a watch goes back in time"
			case event.Revision == before:
				cause = "a watch splits a revision"
			}
			if cause != "" {
				return w.anomaly(cause, expected, fmt.Sprintf("After revision %d, the watch got %s.", last, describe(event)), i)
			}
			last = event.Revision
		}
	}
	return nil
}

func (w watch) gap(l *ledger) []Violation {
	next := w.from
	for i, notice := range w.notices {
		if len(notice.Events) == 0 {
			continue
		}
		if missing := w.missing(l, next, notice.Reached()); len(missing) > 0 {
			return w.missed(missing, i)
		}
		next = notice.Reached() + 1
	}
	return nil
}

func (w watch) missing(l *ledger, from, to int64) []change {
	return slices.DeleteFunc(slices.Clone(l.between(w.Key, from, to)), func(c change) bool {
		_, ok := w.told[c.Version]
		return ok
	})
}

// Stores keep deletions otherwise than values, so losing only them is a cause of its own.
func onlyDeletions(changes []change) bool {
	return !slices.ContainsFunc(changes, func(c change) bool { return c.Value != "" })
}

func (w watch) missed(missing []change, notice int) []Violation {
	cause := "a watch misses events"
	if onlyDeletions(missing) {
		cause = "a watch misses a deletion"
	}
	return w.anomaly(cause, "A watch gets every event from its first revision on, or is told that they were compacted.",
		fmt.Sprintf("The watch went on to revision %d without %d of its events, the first being %s.",
			w.notices[notice].Reached(), len(missing), describe(missing[0].Version)), notice, *missing[0].source)
}

// earlyProgress is for a watch whose events are in order and have no gap.
func (w watch) earlyProgress(l *ledger, compacted bool) []Violation {
	next := w.from
	for i, notice := range w.notices {
		if due := l.between(w.Key, next, notice.Progress); len(due) > 0 {
			// The watch may have ended just before its events came. Only a compaction makes a lost deletion likelier than that.
			if missing := w.missing(l, next, notice.Progress); compacted && len(missing) == len(due) && onlyDeletions(missing) {
				return w.missed(missing, i)
			}
			return w.anomaly("a progress notice overtakes events", "A progress notice comes after every event up to its revision.",
				fmt.Sprintf("The watch was told of progress to revision %d before it had %s.", notice.Progress, describe(due[0].Version)), i, *due[0].source)
		}
		next = max(next, notice.Reached()+1)
	}
	return nil
}

func (w watch) falseCompaction(compactions map[int64]bool) []Violation {
	for i, notice := range w.notices {
		if notice.Compacted != 0 && (!compactions[notice.Compacted] || notice.Compacted <= w.At) {
			return w.anomaly("a watch ends for a compaction that cannot affect it", "Only a compaction beyond a watch's first revision ends it.",
				fmt.Sprintf("No client compacted at revision %d, or the watch needs nothing from before it.", notice.Compacted), i)
		}
	}
	return nil
}

// anomaly shows the notices around the one at index.
func (w watch) anomaly(cause, expected, sentence string, index int, others ...history.Operation) []Violation {
	const before, after = 3, 1
	found := anomaly(cause, expected, sentence, slices.Insert(others, 0, w.Operation)...)
	lines := []string{found[0].Evidence, "The watch's notices at that point:"}
	for _, notice := range w.notices[max(0, index-before):min(len(w.notices), index+after+1)] {
		lines = append(lines, fmt.Sprintf("  %.6fs  %s", notice.Time.Seconds(), describeNotice(notice)))
	}
	found[0].Evidence = strings.Join(lines, "\n")
	// The watch itself lasts to the end of the round.
	found[0].Seen = Violation{Seen: w.notices[index].Time}.seenIn(others).Seen
	return found
}

func describeNotice(notice history.Notice) string {
	switch {
	case len(notice.Events) == 1:
		return describe(notice.Events[0])
	case len(notice.Events) > 1:
		return fmt.Sprintf("%d events, of revisions %d to %d", len(notice.Events), notice.Events[0].Revision, notice.Reached())
	case notice.Compacted != 0:
		return fmt.Sprintf("compacted at revision %d", notice.Compacted)
	case notice.Created != 0:
		return fmt.Sprintf("created, with the node at revision %d", notice.Created)
	}
	return fmt.Sprintf("progress to revision %d", notice.Progress)
}
