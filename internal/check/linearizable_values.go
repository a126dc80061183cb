package check

import (
	"math"
	"slices"
	"sort"
	"time"

	"conan.example/conan/internal/history"
)

const beforeAll, afterAll = time.Duration(math.MinInt64), time.Duration(math.MaxInt64)

// mayWrite reports whether an operation on a register wrote, or may have.
func mayWrite(op *history.Operation) bool {
	return op.Kind != history.Get && op.Outcome != history.Failed && !refused(op)
}

// refused reports whether op is a CAS that ran and found another value.
func refused(op *history.Operation) bool {
	return op.Kind == history.CAS && op.Outcome == history.OK && !op.Swapped
}

func valueWritten(op *history.Operation) string {
	if op.Kind == history.Delete {
		return ""
	}
	return op.Value
}

// valueBefore returns what the key surely held right before op, if op shows that.
func valueBefore(op *history.Operation) (value string, shown bool) {
	if op.Kind == history.CAS {
		return op.Expect, op.Outcome == history.OK && op.Swapped
	}
	return op.Read, op.Outcome == history.OK && op.Kind == history.Get
}

// valueAfter returns what the key surely held right after op, if op shows that.
func valueAfter(op *history.Operation) (value string, shown bool) {
	if op.Kind == history.Get {
		return op.Read, op.Outcome == history.OK
	}
	return valueWritten(op), op.Outcome == history.OK && mayWrite(op)
}

func latestEffect(op *history.Operation) time.Duration {
	if op.Outcome == history.Unknown {
		return afterAll
	}
	return op.End
}

// writesByValue has the calls on one key that tried to write each value.
type writesByValue map[string]*writesOfValue

type writesOfValue struct {
	// possible is in the order of starts. latest[i] is the one of possible[:i+1] that may take effect last.
	possible, latest []*history.Operation
	// denied is one whose client was told that it had no effect.
	denied *history.Operation
}

func indexWrites(ops []*history.Operation) writesByValue {
	index := writesByValue{}
	for _, op := range slices.SortedStableFunc(slices.Values(ops), byStart) {
		if op.Kind == history.Get {
			continue
		}
		writes := index[valueWritten(op)]
		if writes == nil {
			writes = &writesOfValue{}
			index[valueWritten(op)] = writes
		}
		if !mayWrite(op) {
			if writes.denied == nil {
				writes.denied = op
			}
			continue
		}
		latest := op
		if n := len(writes.latest); n > 0 && latestEffect(writes.latest[n-1]) > latestEffect(op) {
			latest = writes.latest[n-1]
		}
		writes.possible, writes.latest = append(writes.possible, op), append(writes.latest, latest)
	}
	return index
}

// only returns the write of a value that is unique, or else nil. The empty value never is: the key starts with it.
func (index writesByValue) only(value string) *history.Operation {
	if writes := index[value]; value != "" && writes != nil && len(writes.possible) == 1 {
		return writes.possible[0]
	}
	return nil
}

// latestBegunBy returns the write of a value that may take effect last, of those that had begun by a time.
func (index writesByValue) latestBegunBy(value string, by time.Duration) *history.Operation {
	writes := index[value]
	if writes == nil {
		return nil
	}
	if begun := sort.Search(len(writes.possible), func(i int) bool { return writes.possible[i].Start > by }); begun > 0 {
		return writes.latest[begun-1]
	}
	return nil
}

// begunAfter reports whether some write of a value began after a time.
func (index writesByValue) begunAfter(value string, after time.Duration) bool {
	writes := index[value]
	return writes != nil && len(writes.possible) > 0 && writes.possible[len(writes.possible)-1].Start > after
}
