package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/campaign/history"
)

// Features judges what a system with revisions, watches, leases or members told its clients. No two writes
// of h may have the same value. If the revisions themselves are wrong, nothing that rests on them is judged.
func Features(h history.History) []Violation {
	changes, wrong := newLedger(h)
	if wrong == nil {
		wrong = revisionOrder(h)
	}
	if wrong == nil {
		wrong = changes.reads(h)
	}
	if wrong != nil {
		return wrong
	}
	return slices.Concat(changes.watches(h), leases(h), members(h))
}

func answered(op history.Operation) bool { return op.Outcome == history.OK && op.Detail != nil }

// anomaly is a violation whose evidence is a sentence, and then the operations that show it.
func anomaly(cause, expected, sentence string, ops ...history.Operation) []Violation {
	for i, op := range ops {
		if i > 0 && op == ops[i-1] {
			continue
		}
		sentence += "\n  " + op.String()
		if op.Key != "" && op.Kind != history.Watch && op.Kind != history.Txn {
			sentence += ", on " + op.Key
		}
		if op.Detail != nil && op.Detail.Revision != 0 {
			sentence += fmt.Sprintf(", with the store at revision %d", op.Detail.Revision)
		}
	}
	return []Violation{violation(WrongAnswer, cause, strings.ToUpper(cause[:1])+cause[1:], expected, sentence).seenIn(ops)}
}

func describe(version history.Version) string {
	if version.Value == "" {
		return fmt.Sprintf("the deletion of %s at revision %d", version.Key, version.Revision)
	}
	return fmt.Sprintf("%s = %q at revision %d", version.Key, version.Value, version.Revision)
}
