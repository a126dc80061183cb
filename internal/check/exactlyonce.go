package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
)

// ExactlyOnce judges the inserts and lists of h, in which no two inserts have the same value. No list
// may show a row twice, or one that nobody inserted. If the system is linearizable, a list must also
// show each row that was acknowledged, or listed, before it began.
func ExactlyOnce(h history.History, promise history.Consistency) []Violation {
	inserts := map[string]*history.Operation{}
	// proofs has, for each row, the first operation to end that proves it is there.
	proofs := map[string]*history.Operation{}
	var rows []string
	prove := func(row string, op *history.Operation) {
		earlier, ok := proofs[row]
		if !ok {
			rows = append(rows, row)
		}
		if !ok || op.End < earlier.End {
			proofs[row] = op
		}
	}
	lists := matching(h, func(op *history.Operation) bool { return op.Kind == history.List && op.Outcome == history.OK })
	for _, op := range matching(h, func(op *history.Operation) bool { return op.Kind == history.Insert }) {
		if inserts[op.Value] = op; op.Outcome == history.OK {
			prove(op.Value, op)
		}
	}
	for _, list := range lists {
		for row := range strings.FieldsSeq(list.Read) {
			prove(row, list)
		}
	}
	slices.SortStableFunc(rows, func(a, b string) int { return byEnd(proofs[a], proofs[b]) })

	var found distinct
	report := func(cause, title, evidence string, ops ...*history.Operation) {
		found.addAbout(cause, title, "An insert adds one row if it is acknowledged, none if it fails, and at most one if its outcome is unknown.", evidence, ops)
	}
	for _, list := range lists {
		copies := map[string]int{}
		for row := range strings.FieldsSeq(list.Read) {
			copies[row]++
			switch insert := inserts[row]; {
			case insert == nil || list.End < insert.Start:
				report("a row that nobody inserted", "A list shows a row that no client had inserted", fmt.Sprintf("Nobody had inserted the row %.100q:", row), list)
			case insert.Outcome == history.Failed:
				report("a failed insert is stored", "An insert that was refused is stored all the same", fmt.Sprintf("The row %q was refused (%s), and is there:", row, insert.Error), insert, list)
			case copies[row] > 1:
				report("an insert is stored more than once", "One insert is stored more than once", fmt.Sprintf("The row %q was inserted once, and is there more than once:", row), insert, list)
			}
		}
		// This stops at the first row that is missing, so it takes no longer than the list is.
		for _, row := range rows {
			if !promise.IsLinearizable() || proofs[row].End >= list.Start {
				break
			}
			if copies[row] == 0 {
				report("a row is lost", "A row that had been stored is gone", fmt.Sprintf("The row %q was stored, and a later list lacks it:", row), proofs[row], list)
				break
			}
		}
	}
	return found
}
