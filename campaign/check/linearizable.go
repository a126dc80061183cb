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
		byKey[op.Key] = append(byKey[op.Key], op)
	}
	result := Linearizability{Verdict: Legal}
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		switch judgeRegister(byKey[key], timeout) {
		case porcupine.Illegal:
			return explainIllegal(byKey[key], timeout)
		case porcupine.Unknown:
			result = Linearizability{Verdict: Undecided, Key: key}
		case porcupine.Ok:
		}
	}
	return result
}

func judgeRegister(h history.History, timeout time.Duration) porcupine.CheckResult {
	model, operations := registerSearch(h)
	return porcupine.CheckOperationsTimeout(model, operations, timeout)
}
