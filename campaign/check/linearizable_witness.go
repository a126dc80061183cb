package check

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"

	"conan.example/conan/campaign/history"
)

// An Anomaly is the way in which a history is not linearizable. One bug may show as several.
type Anomaly string

// The anomalies.
const (
	StaleValue     Anomaly = "stale value"     // an operation saw a value that had surely been replaced
	UnwrittenValue Anomaly = "unwritten value" // it saw one that no write can have stored by then
	RefusedCAS     Anomaly = "refused cas"     // a CAS did not swap, though the key held what it expected
	NoOrder        Anomaly = "no order"        // any other
)

// explainIllegal finds the witness in the operations of one key, which are not linearizable.
func explainIllegal(h history.History, timeout time.Duration) Linearizability {
	result := Linearizability{Verdict: Illegal, Key: h[0].Key, Anomaly: NoOrder}
	culprit, found := firstImpossible(h, timeout)
	if !found {
		result.Explanation = fmt.Sprintf("No order of the operations on key %q explains their results. The search for the first such result ran out of time.", result.Key)
		return result
	}
	var sentence string
	result.Anomaly, sentence, result.Witness = witnessFor(h, culprit)
	result.Witness = append(result.Witness, culprit)
	lines := []string{fmt.Sprintf("On key %q, %s:", result.Key, sentence)}
	for _, op := range result.Witness {
		lines = append(lines, "  "+op.String())
	}
	result.Explanation = strings.Join(lines, "\n")
	return result
}

// firstImpossible returns the operation whose reply first made the history illegal.
func firstImpossible(h history.History, timeout time.Duration) (history.Operation, bool) {
	h = slices.Clone(h)
	slices.SortStableFunc(h, func(a, b history.Operation) int { return cmp.Compare(a.End, b.End) })
	timedOut := false
	first := sort.Search(len(h)-1, func(last int) bool {
		if timedOut {
			return true
		}
		verdict := judgeRegister(asKnownAt(h, last), timeout)
		timedOut = verdict == porcupine.Unknown
		return verdict == porcupine.Illegal
	})
	return h[first], !timedOut
}

// asKnownAt returns h, which is in the order of ends, with the writes that were under way when h[last] ended left open.
func asKnownAt(h history.History, last int) history.History {
	known := slices.Clone(h[:last+1])
	for _, op := range h[last+1:] {
		if op.Start <= h[last].End && op.Outcome != history.Failed && changes(op) {
			op.Outcome = history.Unknown
			known = append(known, op)
		}
	}
	return known
}

// witnessFor names what is wrong with culprit, and returns the operations that show it.
func witnessFor(h history.History, culprit history.Operation) (Anomaly, string, history.History) {
	if culprit.Kind == history.CAS && !culprit.Swapped {
		return RefusedCAS, fmt.Sprintf("a compare-and-swap did not swap, though the key must have held %s", history.Quote(culprit.Expect)), neighbours(h, culprit)
	}
	seen := culprit.Read
	if culprit.Kind == history.CAS {
		seen = culprit.Expect
	}
	writes := matching(h, func(op history.Operation) bool { return op != culprit && changes(op) && valueWritten(op) == seen })
	sources := matching(writes, func(op history.Operation) bool { return op.Outcome != history.Failed && op.Start <= culprit.End })
	if len(sources) == 0 && seen != "" {
		return UnwrittenValue, fmt.Sprintf("a client saw %s, which no write can have stored by then", history.Quote(seen)), writes[:min(len(writes), 1)]
	}

	// The proof is an operation that dates the value, and a later one after which the key held another.
	var proof history.History
	if len(sources) > 0 {
		proof = history.History{slices.MaxFunc(sources, func(a, b history.Operation) int { return cmp.Compare(latestEffect(a), latestEffect(b)) })}
	}
	if len(sources) == 1 && seen != "" {
		if reads := matching(h, func(op history.Operation) bool {
			return op.Outcome == history.OK && op.Kind == history.Get && op.Read == seen && op.End < latestEffect(sources[0])
		}); len(reads) > 0 {
			proof = append(proof, slices.MinFunc(reads, func(a, b history.Operation) int { return cmp.Compare(a.End, b.End) }))
		}
	}
	replacements := matching(h, func(op history.Operation) bool {
		value, shown := valueAfter(op)
		return shown && value != seen && op.End < culprit.Start && (len(proof) == 0 || op.Start > latestEffect(proof[len(proof)-1]))
	})
	if len(replacements) == 0 {
		return NoOrder, "no order of the operations explains the last of these", neighbours(h, culprit, proof[:min(len(proof), 1)]...)
	}
	replacement := replacements[max(0, slices.IndexFunc(replacements, changes))]
	if len(proof) == 2 && replacement.Start > latestEffect(proof[0]) {
		proof = proof[:1]
	}
	value, _ := valueAfter(replacement)
	if writers := matching(h, func(op history.Operation) bool { return changes(op) && valueWritten(op) == value }); !changes(replacement) && len(writers) == 1 {
		proof = append(proof, writers[0])
	}
	return StaleValue, fmt.Sprintf("a client saw %s after %s had replaced it", history.Quote(seen), history.Quote(value)), append(proof, replacement)
}

// neighbours returns the given operations and the last few that showed the key's value before culprit ended.
func neighbours(h history.History, culprit history.Operation, given ...history.Operation) history.History {
	const few = 4
	near := matching(h, func(op history.Operation) bool {
		_, shown := valueAfter(op)
		return shown && op != culprit && op.Start <= culprit.End && !slices.Contains(given, op)
	})
	near = append(near[max(0, len(near)-few):], given...)
	slices.SortStableFunc(near, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) })
	return near
}

// valueAfter returns what the key surely held right after op, if op shows that.
func valueAfter(op history.Operation) (value string, shown bool) {
	if op.Kind == history.Get {
		return op.Read, op.Outcome == history.OK
	}
	return valueWritten(op), op.Outcome == history.OK && changes(op)
}

func latestEffect(op history.Operation) time.Duration {
	if op.Outcome == history.Unknown {
		return 1<<63 - 1
	}
	return op.End
}

func matching(h history.History, keep func(history.Operation) bool) history.History {
	return slices.DeleteFunc(slices.Clone(h), func(op history.Operation) bool { return !keep(op) })
}
