package check

import (
	"maps"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"conan.example/conan/campaign/history"
)

// A Legality is the answer to whether a history is linearizable.
type Legality string

// The answers.
const (
	Legal     Legality = "ok"
	Illegal   Legality = "illegal"
	Undecided Legality = "unknown" // the search ran out of time
)

// Linearizability is the judgement of a history.
type Linearizability struct {
	Verdict Legality
	// Key is the register that is Illegal, or Undecided.
	Key string
	// The rest is set for Illegal only.
	Anomaly Anomaly
	// Witness is the few operations that show it. The last is the first one that no order can explain.
	Witness history.History
	// Explanation tells what the witness shows: a sentence, then a line for each operation.
	Explanation string
}

// Linearizable judges h as a set of registers, one for each key, that start empty.
// The timeout bounds the search of each key, and again that for a witness. Zero means no bound.
func Linearizable(h history.History, timeout time.Duration) Linearizability {
	byKey := map[string]history.History{}
	for _, op := range h {
		if op.Kind.OnRegister() {
			byKey[op.Key] = append(byKey[op.Key], op)
		}
	}
	result := Linearizability{Verdict: Legal}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		switch verdict, part := decidingPart(byKey[key], timeout); verdict {
		case porcupine.Illegal:
			return explainIllegal(part, timeout)
		case porcupine.Unknown:
			result = Linearizability{Verdict: Undecided, Key: key}
		case porcupine.Ok:
		}
	}
	return result
}

func judgeRegister(h history.History, timeout time.Duration) porcupine.CheckResult {
	verdict, _ := decidingPart(h, timeout)
	return verdict
}

// decidingPart judges the operations of one key, and returns a part of them that has the same verdict.
//
// Proving a history illegal means trying every use of its open writes, and most of those uses are to excuse
// a CAS that did not swap. Such a CAS changes nothing, so what is illegal without them is illegal with them.
func decidingPart(h history.History, timeout time.Duration) (porcupine.CheckResult, history.History) {
	search := func(h history.History) porcupine.CheckResult {
		model, operations := registerSearch(h)
		return porcupine.CheckOperationsTimeout(model, operations, timeout)
	}
	part := matching(h, func(op history.Operation) bool { return op.Kind != history.CAS || changes(op) })
	if verdict := search(part); verdict != porcupine.Ok || len(part) == len(h) {
		return verdict, part
	}
	return search(h), h
}
