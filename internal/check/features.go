package check

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
)

// Features judges what a system with revisions, watches, leases or members told its clients. No two writes
// of h may have the same value. Every check runs, whatever the others find, and each cause is reported once.
func Features(h history.History) []Violation {
	changes, contradictions := newLedger(h)
	return slices.Concat(contradictions, revisionOrder(h), changes.reads(h), compactedReads(h), refusals(h), changes.watches(h), leases(h), members(h))
}

// distinct keeps the first violation of each cause.
type distinct []Violation

func (d *distinct) add(violations []Violation) {
	for _, found := range violations {
		if !slices.ContainsFunc(*d, func(v Violation) bool { return v.Cause == found.Cause }) {
			*d = append(*d, found)
		}
	}
}

// addAbout adds a wrong answer with the calls that show it. It writes them out only for the first of a cause, since they can be long.
func (d *distinct) addAbout(cause, title, rule, evidence string, ops []*history.Operation) {
	if slices.ContainsFunc(*d, func(v Violation) bool { return v.Name == cause }) {
		return
	}
	for _, op := range ops {
		evidence += "\n  " + op.String()
	}
	*d = append(*d, violation(WrongAnswer, cause, title, rule, evidence))
}

func answered(op *history.Operation) bool { return op.Outcome == history.OK && op.Detail != nil }

func ofKind(h history.History, kind history.Kind, keep func(*history.Operation) bool) []*history.Operation {
	return matching(h, func(op *history.Operation) bool { return op.Kind == kind && keep(op) })
}

func succeeded(op *history.Operation) bool { return op.Outcome == history.OK }
func notFailed(op *history.Operation) bool { return op.Outcome != history.Failed }

// anomaly is a violation whose evidence is a sentence, and then the operations that show it.
func anomaly(kind Kind, cause, expected, sentence string, ops ...history.Operation) []Violation {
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
	return []Violation{violation(kind, cause, strings.ToUpper(cause[:1])+cause[1:], expected, sentence).seenIn(ops)}
}
