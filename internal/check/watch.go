package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
)

// watches holds each watch to the ledger. A watch may lag, or end, at any time: only a later notice
// proves that something is missing.
func (l *ledger) watches(h history.History) []Violation {
	compactions := map[int64]bool{}
	for _, op := range ofKind(h, history.Compact, notFailed) {
		compactions[op.At] = true
	}
	var found distinct
	for _, op := range ofKind(h, history.Watch, answered) {
		w := newWatch(*op)
		broken := slices.Concat(w.disorder(), w.gaps(l))
		found.add(broken)
		found.add(w.previousValues(l, len(broken) == 0))
		found.add(w.earlyProgress(l, len(compactions) > 0))
		found.add(w.backwardProgress())
		found.add(w.falseCompaction(compactions))
	}
	return found
}

type watch struct {
	history.Operation
	notices []history.Notice
	// from is the first revision that the watch surely covers.
	from int64
	// told has where each event first came: the index of its notice, and its index in that.
	told map[history.Version][2]int
	// newest is the highest revision of any event.
	newest int64
}

func newWatch(op history.Operation) watch {
	w := watch{Operation: op, notices: op.Detail.Notices, from: op.At, told: map[history.Version][2]int{}}
	for i, notice := range w.notices {
		if op.At == 0 && notice.Created != 0 {
			w.from = notice.Created + 1
		}
		for j, event := range notice.Events {
			w.newest = max(w.newest, event.Revision)
			if _, ok := w.told[event]; !ok {
				w.told[event] = [2]int{i, j}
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
	var found distinct
	var last int64
	for i, notice := range w.notices {
		before := last
		for j, event := range notice.Events {
			cause := ""
			switch {
			case event.Revision < w.At || w.Key != "" && event.Key != w.Key:
				cause = "a watch gets an event that it did not ask for"
			case event.Revision < last || w.told[event] != [2]int{i, j}:
				cause = "a watch goes back in time"
			case event.Revision == before:
				cause = "a watch splits a revision"
			}
			if cause != "" {
				found.add(w.anomaly(cause, expected, fmt.Sprintf("After revision %d, the watch got %s.", last, event), i))
			}
			last = max(last, event.Revision)
		}
	}
	return found
}

func (w watch) gaps(l *ledger) []Violation {
	var found distinct
	next := w.from
	for i, notice := range w.notices {
		if len(notice.Events) == 0 {
			continue
		}
		if missing := w.missing(l.between(w.Key, next, notice.Reached())); len(missing) > 0 {
			found.add(w.missed(missing, i))
		}
		next = max(next, notice.Reached()+1)
	}
	return found
}

// missing returns the first changes of those due that the watch never had. Many watches may each miss a long stretch.
func (w watch) missing(due []change) (missing []change) {
	const enough = 100
	for i := 0; i < len(due) && len(missing) < enough; i++ {
		if !w.had(due[i]) {
			missing = append(missing, due[i])
		}
	}
	return missing
}

func (w watch) had(c change) bool {
	_, ok := w.told[c.Version]
	return ok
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
		fmt.Sprintf("The watch went on to revision %d without at least %d of its events, the first being %s.",
			w.notices[notice].Reached(), len(missing), missing[0].Version), notice, *missing[0].source)
}

// previousValues checks what each event says that its key held before. A watch that is whole has had the event before it.
func (w watch) previousValues(l *ledger, whole bool) []Violation {
	var found distinct
	last := map[string]history.Version{}
	for i, notice := range w.notices {
		for j, event := range notice.Events[:min(len(notice.Events), len(notice.Before))] {
			before := notice.Before[j]
			told := history.Version{Key: event.Key, Value: before.Value, Revision: before.Revision}
			since := l.between(event.Key, told.Revision, event.Revision-1)
			if told.Revision != 0 && (told.Revision >= event.Revision || len(since) > 0 && since[len(since)-1].Version != told) {
				found.add(w.anomaly("an event has the wrong previous value", "An event's previous value is the key's last change before it.",
					fmt.Sprintf("The watch got %s, and was told that it followed %s.", event, told), i))
			}
			if earlier, ok := last[event.Key]; ok && whole && before.Existed != (earlier.Value != "") {
				found.add(w.anomaly("an event mistakes whether it creates its key", "An event creates its key if and only if the key held nothing.",
					fmt.Sprintf("After %s the watch got %s, with \"creates\" %v.", earlier, event, !before.Existed), i))
			}
			last[event.Key] = event
		}
	}
	return found
}

// earlyProgress finds the progress notices that come before an event which they cover.
func (w watch) earlyProgress(l *ledger, compacted bool) []Violation {
	var found distinct
	overtakes := func(index int, c change) {
		found.add(w.anomaly("a progress notice overtakes events", "A progress notice comes after every event up to its revision.",
			fmt.Sprintf("The watch was told of progress to revision %d before it had %s.", w.notices[index].Progress, c.Version), index, *c.source))
	}
	next := w.from
	for i, notice := range w.notices {
		// Up to its newest event, one that the watch never had is a gap, and is reported as that.
		due := l.between(w.Key, next, min(notice.Progress, w.newest))
		late := slices.IndexFunc(due, w.had)
		// Beyond it, the watch may have ended just before its events came. Only a compaction makes a lost deletion likelier than that.
		switch missing := w.missing(l.between(w.Key, max(next, w.newest+1), notice.Progress)); {
		case late >= 0:
			overtakes(i, due[late])
		case len(missing) == 0:
		case compacted && onlyDeletions(missing):
			found.add(w.missed(missing, i))
		default:
			overtakes(i, missing[0])
		}
		next = max(next, notice.Reached()+1)
	}
	return found
}

// backwardProgress holds a progress notice only to the events of its own watch, which came from the same node. It may
// well be below the watch's first revision, or below what other nodes have said, as its node may lag.
func (w watch) backwardProgress() []Violation {
	var last int64
	for i, notice := range w.notices {
		if notice.Progress != 0 && notice.Progress < last {
			return w.anomaly("a progress notice goes back", "A progress notice names at least the revision of every event before it.",
				fmt.Sprintf("After an event of revision %d, the watch was told of progress to revision %d.", last, notice.Progress), i)
		}
		if len(notice.Events) > 0 {
			last = max(last, notice.Reached())
		}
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
	found := anomaly(WrongAnswer, cause, expected, sentence, slices.Insert(others, 0, w.Operation)...)
	lines := []string{found[0].Evidence, "The watch's notices at that point:"}
	for _, notice := range w.notices[max(0, index-before):min(len(w.notices), index+after+1)] {
		lines = append(lines, "  "+notice.String())
	}
	found[0].Evidence = strings.Join(lines, "\n")
	// The watch itself lasts to the end of the round.
	found[0].Seen = Violation{Seen: w.notices[index].Time}.seenIn(others).Seen
	return found
}
