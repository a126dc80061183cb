package campaign

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"conan.example/conan/campaign/history"
	"conan.example/conan/results"
)

// Coverage says what was judged.
type Coverage struct {
	// Checks ran in at least one round, and ChecksOff in none.
	Checks    []string        `json:"checks"`
	ChecksOff []results.Check `json:"checks_off"`
}

// calls counts the clients' calls by kind.
type calls map[history.Kind]callCount

type callCount struct {
	Made int `json:"made"`
	OK   int `json:"ok"`
	// Error is that of one call that did not end ok, kept only if none did.
	Error string `json:"error,omitempty"`
}

func callsOf(h history.History) calls {
	counts := calls{}
	for _, op := range h {
		one := callCount{Made: 1, Error: fmt.Sprintf("%.200s", op.Error)}
		if op.Outcome == history.OK {
			one.OK = 1
		}
		counts.count(op.Kind, one)
	}
	return counts
}

func (c calls) count(kind history.Kind, more callCount) {
	sum := callCount{Made: c[kind].Made + more.Made, OK: c[kind].OK + more.OK}
	if sum.OK == 0 {
		sum.Error = more.Error
	}
	c[kind] = sum
}

// add takes a round's Calls column, which is empty in the results of format version 1.
func (c calls) add(column string) {
	var inRound calls
	_ = json.Unmarshal([]byte(column), &inRound)
	for kind, count := range inRound {
		c.count(kind, count)
	}
}

// Of each kind of call that a check rests on, at least one in this many must succeed. Under faults about
// half do. Upkeep is left out, since a healthy node may refuse it.
const callsPerSuccess = 10

var checkedKinds = []history.Kind{history.Txn, history.Range, history.Grant}

// tooFew returns an error if some kind of call hardly ever succeeded. Only one node in so many may serve.
func (c calls) tooFew(nodesPerServer int) error {
	for _, kind := range slices.Sorted(maps.Keys(c)) {
		count, checked := c[kind], kind.OnRegister() || kind.OnTable() || slices.Contains(checkedKinds, kind)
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

// A demand is what some rounds must have done, beside being judged, to count as a pass.
type demand struct {
	faults bool
	// nodesPerServer is 1, or the size of the cluster if only its leader serves. Zero asks nothing of the calls.
	nodesPerServer int
}

// untested returns an error if the rounds found nothing new and are too poor to count as a pass.
func (t *tally) untested(wanted demand) error {
	missed := slices.IndexFunc(t.checks, func(c results.Check) bool { return c.Required && c.Why != "" })
	switch {
	case slices.ContainsFunc(t.Findings, func(f Finding) bool { return !f.Byzantine }):
	case t.proposed == 0 && len(t.KnownFindings) > 0:
		return errors.New("could not test: a known finding stops the cluster before any fault")
	case t.proposed == 0:
		return errors.New("could not test: the strategy proposed no sequence")
	case 5*t.Inconclusive > t.Rounds:
		return fmt.Errorf("could not test: %d of %d rounds were inconclusive; the last because %s", t.Inconclusive, t.Rounds, t.lastReason)
	case missed >= 0:
		return fmt.Errorf("could not test: the check %q ran in no round, because %s", t.checks[missed].Name, t.checks[missed].Why)
	case wanted.faults && t.fired() == 0:
		return fmt.Errorf("could not test: no fault fired in %d rounds", t.Rounds)
	case wanted.nodesPerServer > 0:
		return t.calls.tooFew(wanted.nodesPerServer)
	}
	return nil
}
