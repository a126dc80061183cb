package rows

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"conan.example/conan/internal/history"
)

// Calls counts the clients' calls by kind.
type Calls map[history.Kind]callCount

type callCount struct {
	Made int `json:"made"`
	OK   int `json:"ok"`
	// Error is that of one call that did not end ok, kept only if none did.
	Error string `json:"error,omitempty"`
}

// CallsOf counts those of a history.
func CallsOf(h history.History) Calls {
	counts := Calls{}
	for _, op := range h {
		one := callCount{Made: 1, Error: fmt.Sprintf("%.200s", op.Error)}
		if op.Outcome == history.OK {
			one.OK = 1
		}
		counts.count(op.Kind, one)
	}
	return counts
}

func (c Calls) count(kind history.Kind, more callCount) {
	sum := callCount{Made: c[kind].Made + more.Made, OK: c[kind].OK + more.OK}
	if sum.OK == 0 {
		sum.Error = more.Error
	}
	c[kind] = sum
}

// Add takes a round's Calls column, which is empty in the results of format version 1.
func (c Calls) Add(column string) {
	var inRound Calls
	_ = json.Unmarshal([]byte(column), &inRound)
	for kind, count := range inRound {
		c.count(kind, count)
	}
}

// Of each kind of call that a check rests on, at least one in this many must succeed. Under faults about
// half do. Upkeep is left out, since a healthy node may refuse it.
const callsPerSuccess = 10

var checkedKinds = []history.Kind{history.Txn, history.Range, history.Grant}

// TooFew returns an error if some kind of call hardly ever succeeded. Only one node in so many may serve.
func (c Calls) TooFew(nodesPerServer int) error {
	for _, kind := range slices.Sorted(maps.Keys(c)) {
		count, checked := c[kind], kind.IsPlain() || slices.Contains(checkedKinds, kind)
		if !checked || (count.OK+1)*callsPerSuccess*nodesPerServer > count.Made {
			continue
		}
		if count.OK == 0 {
			return fmt.Errorf("could not test: none of %d %s calls succeeded; one ended with: %s", count.Made, kind, count.Error)
		}
		return fmt.Errorf("could not test: only %d of %d %s calls succeeded", count.OK, count.Made, kind)
	}
	return nil
}
