package history

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func drawHistory(t *rapid.T) History {
	var h History
	var start time.Duration
	text := rapid.StringN(1, 4, -1)
	maybe := rapid.OneOf(rapid.Just(""), text)
	for range rapid.IntRange(1, 8).Draw(t, "operations") {
		start += time.Duration(rapid.IntRange(0, 3).Draw(t, "gap"))
		op := Operation{Client: rapid.IntRange(0, 2).Draw(t, "client"), Start: start, End: start + time.Duration(rapid.IntRange(0, 5).Draw(t, "length"))}
		op.Kind, op.Key = rapid.SampledFrom([]Kind{Get, Put, Delete, CAS}).Draw(t, "kind"), text.Draw(t, "key")
		op.Outcome = rapid.SampledFrom([]Outcome{OK, Failed, Unknown}).Draw(t, "outcome")
		switch {
		case op.Kind == Put:
			op.Value = text.Draw(t, "value")
		case op.Kind == CAS:
			op.Expect, op.Value = maybe.Draw(t, "expect"), text.Draw(t, "value")
			op.Swapped = op.Outcome == OK && rapid.Bool().Draw(t, "swapped")
		case op.Kind == Get && op.Outcome == OK:
			op.Read = maybe.Draw(t, "read")
		}
		if op.Outcome != OK {
			op.Error = maybe.Draw(t, "error")
		}
		h = append(h, op)
	}
	return h
}

func TestOwnFormatLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawHistory(t)
		var file bytes.Buffer
		if err := Write(&file, want); err != nil {
			t.Fatal(err)
		}
		if got, err := parse(file.Bytes()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("read %v, %v from\n%s", got, err, &file)
		}
	})
}

func TestEDNKeepsResultsAndOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := drawHistory(t)
		var file bytes.Buffer
		if err := WriteEDN(&file, want); err != nil {
			t.Fatal(err)
		}
		got, err := parse(file.Bytes())
		if err != nil || len(got) != len(want) {
			t.Fatalf("read %v, %v from\n%s", got, err, &file)
		}
		for i, op := range want {
			if got[i].Call != op.Call || got[i].Summary() != op.Summary() {
				t.Fatalf("%v became %v", op, got[i])
			}
			for j := range want {
				if (op.End < want[j].Start) != (got[i].End < got[j].Start) {
					t.Fatalf("the order of %v and %v changed", op, want[j])
				}
				if op.Outcome == Unknown && j > i && got[j].Client == got[i].Client {
					t.Fatalf("process %d goes on after :info in\n%s", got[i].Client, &file)
				}
			}
		}
	})
}

func TestEDNNeverAnswersAReadWithNil(t *testing.T) {
	var file bytes.Buffer
	if err := WriteEDN(&file, History{{Call: Call{Kind: Get, Key: "k"}, Reply: Reply{Outcome: OK}, Start: 1, End: 2}}); err != nil {
		t.Fatal(err)
	}
	const want = `{:index 0, :time 0, :type :invoke, :process 0, :f :write, :value ["k" :conan/nothing], :setup true}
{:index 1, :time 0, :type :ok, :process 0, :f :write, :value ["k" :conan/nothing], :setup true}
{:index 2, :time 1, :type :invoke, :process 0, :f :read, :value ["k" nil]}
{:index 3, :time 2, :type :ok, :process 0, :f :read, :value ["k" :conan/nothing]}
`
	if file.String() != want {
		t.Errorf("got\n%s", &file)
	}
}

const ednSample = `{:type :invoke, :f :write, :value 3, :process 0}
{:type :info, :f :start, :value [:isolated {"n1" #{["n2"]}}], :process :nemesis}
{:type :invoke, :f :cas, :value [3 4], :process 1}
{:type :ok, :f :write, :value 3, :process 0}
{:type :fail, :f :cas, :value [3 4], :process 1}
{:type :invoke, :f :read, :process 0}
{:type :ok, :f :read, :value 3, :process 0}
{:type :invoke, :f :write, :value nil, :process 1}
`

const logSample = "0\t:invoke\t:write\t3\n:nemesis\t:info\t:start\tnil\n1   :invoke :cas    [3 4]\n0\t:ok\t:write\t3\n" +
	"1\t:fail\t:cas\t[3 4]\n0\t:invoke\t:read\tnil\n0\t:ok\t:read\t3\n1\t:invoke\t:write\tnil\n"

func TestJepsenSpellings(t *testing.T) {
	prefix := func(with, text string) string {
		return with + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+with)
	}
	want := `lines 1 to 4  client 0: put "3" -> ok
lines 3 to 5  client 1: cas "3" to "4" -> failed
lines 6 to 7  client 0: get -> "3"
lines 8 to 8  client 1: delete -> unknown
`
	for name, text := range map[string]string{
		"maps":    ednSample,
		"vector":  "[" + ednSample + "] ; done",
		"records": prefix("#jepsen.history.Op", ednSample),
		"json": `[{"type":"invoke","f":"write","value":3,"process":0},
			{"type":"info","f":"start","value":{"n1":["n2"]},"process":"nemesis"},
			{"type":"invoke","f":"cas","value":[3,4],"process":1},
			{"type":"ok","f":"write","value":3,"process":0},
			{"type":"fail","f":"cas","value":[3,4],"process":1},
			{"type":"invoke","f":"read","process":0},
			{"type":"ok","f":"read","value":3,"process":0},
			{"type":"invoke","f":"write","value":null,"process":1}]`,
		"windows":     "\ufeff" + strings.ReplaceAll(ednSample, "\n", "\r\n"),
		"history.txt": logSample,
		"old log":     prefix("INFO  jepsen.util - ", logSample),
		"new log":     prefix("INFO [2024-01-06 15:07:52,664] jepsen worker 0 - jepsen.util ", logSample) + "\nEverything looks good!",
	} {
		path := filepath.Join(t.TempDir(), "history")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		h, err := Read(path)
		got := ""
		for _, op := range h {
			got += op.String() + "\n"
		}
		if err != nil || got != want {
			t.Errorf("%s: %v\n%s", name, err, got)
		}
	}
}

func TestBadHistoriesNameTheLine(t *testing.T) {
	const head = `{"format":"conan-history","version":1}` + "\n"
	for text, want := range map[string]string{
		"dear diary":    "1: no operations found",
		"0 :ok :read 1": "1: process 0 completes a call that it did not invoke",
		"0 :invoke :read nil\n0 :invoke :read nil":         "2: process 0 invokes again",
		"0 :invoke :read nil\n0 :ok :write 1":              "2: process 0 completes a :write",
		"0 :invoke :read nil\n\n0 :ok :read":               "3: the value",
		"0 :invoke :read nil\n0 :okay :read 1":             "2: the type is :okay",
		"0 :invoke :txn [[:r 1 nil]]":                      "1: the function is :txn",
		"0 :invoke :read nil\n0 :ok :read ni":              "2: the value",
		"0 :invoke :read nil\n0\t":                         "2: the last line is only the start",
		"INFO jepsen.util - 0 :invoke :read nil\nINFO jep": "2: the last line is only the start",
		`[{"process":0,"type":"invoke","f":"read"}`:        "1: the ",
		"0 :invoke :cas 1":                                 "1: the value of a :cas",
		"0 :invoke :write [1 [nil 3]]":                     "1: a register holds",
		ednSample + "{:type :ok, :f":                       "9: the operation is not a whole EDN map",
		"[" + ednSample:                                    "9: the closing ] is missing",
		"{:valid? true}":                                   "1: an operation needs :process",
		`{"client":0}`:                                     "1: a history in JSON starts with",
		`{"format":"conan-history","version":2}`:           "1: the history has version 2",
		head + `{"kind":"get","raed":"x"}`:                 `2: reading the operation: json: unknown field "raed"`,
		head + `{"kind":"get","outcome":"ok"}`:             "2: the operation needs start_ns",
		head + `{"kind":"prepend","outcome":"okay"}`:       "2: the kind is",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestDamageGivesAnErrorOrAHistory(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{ednSample, logSample}).Draw(t, "sample")
		from := rapid.IntRange(0, len(text)).Draw(t, "from")
		to := rapid.IntRange(from, len(text)).Draw(t, "to")
		h, err := parse([]byte(text[:from] + rapid.StringOfN(rapid.RuneFrom([]rune("{}[]()#_:\"\\;\n 1a")), 0, 3, -1).Draw(t, "noise") + text[to:]))
		if _, placed := err.(lineError); err != nil && !placed || len(h) > 4 { //nolint:errorlint // It must not be wrapped.
			t.Fatalf("got %v, %v", h, err)
		}
	})
}
