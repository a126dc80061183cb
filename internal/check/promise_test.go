package check

import (
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/history"
)

// inTurn makes operations that run one after another, from lines such as "insert ok a" or "list ok a b".
// A line that starts with "&" overlaps the one before.
func inTurn(script string) (h history.History) {
	for i, line := range strings.Split(script, ";") {
		line, overlaps := strings.CutPrefix(strings.TrimSpace(line), "&")
		words := strings.Fields(line)
		op := history.Operation{Client: i, Start: time.Duration(10 * i), End: time.Duration(10*i + 5)}
		op.Kind, op.Outcome, op.Key = history.Kind(words[0]), history.Outcome(words[1]), "k"
		if overlaps {
			op.Start -= 10
		}
		if text := strings.Join(words[2:], " "); op.Kind == history.Get || op.Kind == history.List {
			op.Read = text
		} else {
			op.Value, op.Swapped = text, op.Kind == history.CAS
		}
		h = append(h, op)
	}
	return h
}

func TestHistoryIsHeldToItsPromise(t *testing.T) {
	const (
		unordered = "history is not linearizable: "
		invented  = "a value that nobody wrote"
		twice     = "an insert is stored more than once"
		lost      = "a row is lost"
		refused   = "a failed insert is stored"
		stranger  = "a row that nobody inserted"
	)
	for script, want := range map[string][3]string{
		"insert ok a; insert unknown b; insert failed c; list ok a; list ok b a": {},
		"insert ok a; &list ok":                      {},
		"insert ok a; list failed":                   {},
		"insert ok a; list ok a; get ok":             {},
		"insert unknown a; list ok a; &list ok":      {},
		"insert ok a; list ok a a":                   {twice, twice, twice},
		"insert unknown a; list ok a a":              {twice, twice, twice},
		"insert ok a; list ok":                       {lost},
		"insert unknown a; list ok a; list ok":       {lost},
		"insert failed a; list ok a":                 {refused, refused, refused},
		"list ok a":                                  {stranger, stranger, stranger},
		"list ok a; insert ok a":                     {stranger, stranger, stranger},
		"put unknown a; get ok a":                    {},
		"put ok a; put ok b; get ok a":               {unordered + "lost write"},
		"put ok a; get ok":                           {unordered + "lost write"},
		"put ok a; cas ok b":                         {unordered + "cas on a wrong value", unordered + "cas on a wrong value"},
		"put failed a; get ok a":                     {unordered + "failed write is seen", invented + ": its write was refused", invented + ": its write was refused"},
		"get ok a; put ok a":                         {unordered + "unwritten value", invented, invented},
		"put ok a; get ok b; insert ok b; list ok b": {unordered + "unwritten value", invented, invented},
	} {
		for i, promise := range []history.Consistency{"", history.StaleReads, history.Eventual} {
			round := healthyRound()
			round.History, round.Consistency = inTurn(script), promise
			var got []string
			for _, found := range Judge(round).Violations {
				got = append(got, strings.TrimPrefix(found.Signature(), "inconsistency: "))
			}
			if strings.Join(got, ", ") != want[i] {
				t.Errorf("%s, promised %q: found %q, want %q", script, promise, got, want[i])
			}
		}
	}
}

func TestBrokenClientIsNoFinding(t *testing.T) {
	round := healthyRound()
	round.Recovery.Nodes[1].Served, round.BrokenClient = false, "the driver ended"
	if verdict := Judge(round); len(verdict.Violations) > 0 || verdict.Inconclusive != "the driver ended" {
		t.Errorf("got %+v", verdict)
	}
}

func TestOwnOracle(t *testing.T) {
	round := healthyRound()
	round.Complaint = "account 17 is overdrawn\nbalance: -5"
	found := Judge(round).Violations
	if len(found) != 1 || found[0].Signature() != "inconsistency: own oracle: account N is overdrawn" || !strings.Contains(found[0].Evidence, "-5") {
		t.Errorf("a complaint gave %+v", found)
	}
	round.Complaint, round.OracleError = "", "it crashed"
	if verdict := Judge(round); len(verdict.Violations) > 0 || verdict.Inconclusive != "it crashed" {
		t.Errorf("a broken oracle gave %+v", verdict)
	}
}
