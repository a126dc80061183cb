package finding

import (
	"fmt"
	"strings"
	"testing"

	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/results"
)

var signatureOf = map[string]string{
	"leaders": "cluster-status: two leaders in one term",
	"commits": "inconsistency: different entries committed at one index",
	"order":   "inconsistency: history is not linearizable",
	"panic":   "unexpected-output: panic in a.f: oops",
	"silent":  "out-of-service: a node does not answer",
}

// tallyOf adds rounds written like "commits order; forged panic", and stops at any new finding.
func tallyOf(rounds string, known Known) *Tally {
	t := NewTally("out", 0, known)
	t.StopAt = func(results.Finding) bool { return true }
	for round := range strings.SplitSeq(rounds, ";") {
		var saved results.Rows
		round, forged := strings.CutPrefix(strings.TrimSpace(round), "forged")
		for name := range strings.FieldsSeq(round) {
			saved.Findings = append(saved.Findings, results.Finding{Round: int64(t.Rounds + 1), Title: name, Signature: signatureOf[name], Byzantine: forged})
		}
		t.Add(saved)
	}
	return t
}

func outline(findings []Finding) string {
	var parts []string
	for _, f := range findings {
		part := fmt.Sprint(f.Title, f.Count)
		for _, symptom := range f.Symptoms {
			part += fmt.Sprint("+", symptom.Title, symptom.Count)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, " ")
}

func TestOneFindingForEachCause(t *testing.T) {
	commits := Known{{Signature: signatureOf["commits"]}}
	for name, c := range map[string]struct {
		rounds            string
		known             Known
		want, wantAsKnown string
	}{
		"symptoms in one round":             {rounds: "panic commits order silent", want: "commits1+panic1+order1+silent1"},
		"a symptom that once came alone":    {rounds: "order; commits order; commits order", want: "commits3+order3"},
		"one that mostly comes alone":       {rounds: "order; order; commits order", want: "order2 commits1+order1"},
		"one that never came with it":       {rounds: "commits; commits; order", want: "commits2 order1"},
		"a chain":                           {rounds: "leaders commits; leaders commits; commits order", want: "leaders3+commits3+order1"},
		"a crash excuses no wrong answer":   {rounds: "panic order", want: "panic1 order1"},
		"a forged term excuses nothing":     {rounds: "forged commits order; forged commits order; order", want: "commits2+order2 order1"},
		"a known cause with its symptoms":   {rounds: "commits order", known: commits, wantAsKnown: "commits1+order1"},
		"a known cause's symptom, alone":    {rounds: "commits order; commits order; order", known: commits, want: "order1", wantAsKnown: "commits2+order2"},
		"a new crash beside a known cause":  {rounds: "commits panic", known: commits, want: "panic1", wantAsKnown: "commits1"},
		"a known symptom of a new cause":    {rounds: "leaders commits", known: commits, want: "leaders1+commits1"},
		"known only with a forged term":     {rounds: "forged panic; panic", known: Known{{Signature: signatureOf["panic"], Byzantine: true}}, want: "panic1", wantAsKnown: "panic1"},
		"known, also under a forged term":   {rounds: "forged commits", known: commits, wantAsKnown: "commits1"},
		"a known finding that did not show": {rounds: "", known: commits},
	} {
		tally := tallyOf(c.rounds, c.known)
		if got, known := outline(tally.Findings), outline(tally.KnownFindings); got != c.want || known != c.wantAsKnown {
			t.Errorf("%s: got %q, and as known %q", name, got, known)
		}
		if tally.Stopped != (c.want != "") || (len(tally.KnownNotSeen) > 0) != (c.rounds == "") {
			t.Errorf("%s: stopped is %v, and not seen are %q", name, tally.Stopped, tally.KnownNotSeen)
		}
	}
}

func TestReplaysOutweighCounts(t *testing.T) {
	for _, c := range []struct{ rounds, replaysShow, want string }{
		{"order; commits", "commits", "commits2+order1"},
		{"order; commits order; commits order", "order", "order1 commits2+order2"},
	} {
		tally := tallyOf(c.rounds, nil)
		tally.entries[0].replayedAs = map[check.Cause]int{check.CauseOfVersion1(signatureOf[c.replaysShow]): 3}
		if tally.group(); outline(tally.Findings) != c.want {
			t.Errorf("%s: got %q", c.rounds, outline(tally.Findings))
		}
	}
}

func TestOneReplayMakesNoSymptom(t *testing.T) {
	tally := tallyOf("order; commits", nil)
	tally.entries[0].replayedAs = map[check.Cause]int{check.CauseOfVersion1(signatureOf["commits"]): 1}
	if tally.group(); len(tally.Findings) != 2 {
		t.Errorf("got %q", outline(tally.Findings))
	}
}

func TestKnownCrashAtBootIsNoPass(t *testing.T) {
	tally := NewTally("out", 0, Known{{Signature: signatureOf["panic"]}})
	tally.Add(results.Rows{Round: results.Round{Operator: rows.Calibration}, Findings: []results.Finding{{Signature: signatureOf["panic"]}}})
	if tally.Untested(Demand{Faults: true}) == nil {
		t.Error("a cluster that never booted passed")
	}
}
