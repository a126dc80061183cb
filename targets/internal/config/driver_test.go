package config

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

func script(text string) string { return "[sh, -c, " + strconv.Quote(text) + "]" }

func driving(t *testing.T, text string) system.Client {
	return connectTo(t, "workload: {driver: {operations: [put, get, cas, status], command: "+script(text)+"}}", clusterAt(t, system.Address{}))
}

func TestDriverReplies(t *testing.T) {
	for _, test := range []struct {
		kind    history.Kind
		script  string
		outcome history.Outcome
		text    string
	}{
		{history.Get, `echo '{"id":1,"outcome":"ok","read":"v"}'`, history.OK, "v"},
		{history.Put, `echo '{"id":1,"outcome":"failed","error":"no leader"}'`, history.Failed, "no leader"},
		{history.Put, `echo '{"id":1,"outcome":"unknown","error":"timeout"}'`, history.Unknown, "timeout"},
		{history.CAS, `echo '{"id":1,"outcome":"ok"}'`, history.Unknown, `needs "swapped"`},
		{history.CAS, `echo '{"id":1,"outcome":"conflict"}'`, history.Failed, history.Conflict},
		{history.Put, `echo '{"id":1}'`, history.Unknown, "an outcome of"},
		{history.Put, `echo connecting`, history.Unknown, "standard error"},
		{history.Put, `echo no such module >&2; exit 4`, history.Unknown, "exit status 4: no such module"},
	} {
		got := driving(t, "read request; "+test.script+"; read more").Do(t.Context(), history.Call{Kind: test.kind, Key: "k"})
		if got.Outcome != test.outcome || !strings.Contains(got.Read+got.Error, test.text) {
			t.Errorf("%s: got %+v, want %s with %q", test.script, got, test.outcome, test.text)
		}
	}
}

func TestAReplyWithoutItsResultBreaksTheDriver(t *testing.T) {
	const bare = `read request; echo '{"id":1,"outcome":"ok"}'; read more`
	client := connectTo(t, "workload: {driver: {operations: [put, replica], command: "+script(bare)+"}}", clusterAt(t, system.Address{}))
	if _, err := client.Replica(t.Context()); err == nil || client.(system.Breakable).Broken() == nil {
		t.Errorf("a copy without data gave %v", err)
	}
}

func TestADriversFailureCanBeAFinding(t *testing.T) {
	for text, want := range map[string]bool{"no leader": false, "bad checksum": true} {
		reply := script(`read request; echo '{"id":1,"outcome":"failed","error":"` + text + `"}'; read more`)
		client := connectTo(t, "workload: {driver: {operations: [put], command: "+reply+"}}\nerrors: {expected: [leader]}", clusterAt(t, system.Address{}))
		if got := client.Do(t.Context(), put); got.Outcome != history.Failed || got.Unexpected != want {
			t.Errorf("got %+v", got)
		}
	}
}

func TestLateReplyIsNotTakenForTheNext(t *testing.T) {
	asked := filepath.Join(t.TempDir(), "asked")
	client := driving(t, `read a; touch '`+asked+`'; read b; echo '{"id":1,"outcome":"ok"}'; echo '{"id":2,"outcome":"ok","leader":true,"term":3}'; read c`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for _, err := os.Stat(asked); err != nil && ctx.Err() == nil; _, err = os.Stat(asked) {
			time.Sleep(time.Millisecond)
		}
	}()
	if got := client.Do(ctx, put); got.Outcome != history.Unknown {
		t.Errorf("a put with no reply: %+v", got)
	}
	if got, err := client.Status(t.Context()); err != nil || got != (system.Status{Leader: true, Term: 3}) {
		t.Errorf("status: %+v, %v", got, err)
	}
	if _, err := client.Replica(t.Context()); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("a request that the driver does not serve: %v", err)
	}
}

func TestARequestIsSentWholeEvenIfItsCallEnds(t *testing.T) {
	// The driver reads nothing until the gate opens, and then expects one request on a line.
	gate := filepath.Join(t.TempDir(), "gate")
	client := driving(t, `until [ -e '`+gate+`' ]; do sleep 0.01; done; read a
		case "$a" in *timeout_ms*timeout_ms*|*'"id":2'*) echo two requests on a line >&2; exit 1; esac
		read b; echo '{"id":2,"outcome":"ok"}'; read c`)
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if got := client.Do(ctx, history.Call{Kind: history.Put, Key: "k", Value: strings.Repeat("v", 256<<10)}); got.Outcome == history.OK {
		t.Errorf("a put with no reply: %+v", got)
	}
	if err := os.WriteFile(gate, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if got := client.Do(t.Context(), put); got.Outcome != history.OK {
		t.Errorf("the next put: %+v", got)
	}
}

func FuzzDriverReplies(f *testing.F) {
	f.Add([]byte(`{"id":1,"outcome":"ok","read":"v","swapped":true,"rows":["a",2]}` + "\n" + `{"id":1,"outcome":"failed","error":"again"}`))
	f.Add([]byte(`{"id":2,"outcome":"unknown"}` + "\r\n" + `{"id":1,"outcome":"ok","leader":true,"term":3,"position":4,"data":{"k":"v"}}`))
	f.Add([]byte("connecting\n"))
	f.Fuzz(func(t *testing.T, output []byte) {
		answer := make(chan driverReply, 1)
		s := &driverSession{waiting: map[int]waiter{1: {history.Put, answer}}}
		lines := make(chan []byte, len(output)+1)
		for line := range bytes.Lines(output) {
			lines <- line
		}
		close(lines)
		_ = s.listen(lines)
		select {
		case reply := <-answer:
			if reply.ID != 1 || reply.Outcome != history.OK && reply.Outcome != history.Failed && reply.Outcome != history.Unknown {
				t.Fatalf("the call got %+v", reply)
			}
		default:
		}
	})
}

func TestOracleCommand(t *testing.T) {
	for text, want := range map[string][2]string{
		`grep -q '"kind":"put"'`:         {},
		`echo {{name}} is wrong; exit 1`: {"n1 is wrong", ""},
		`echo Traceback >&2; exit 1`:     {"", "Traceback"},
		`echo cannot connect; exit 2`:    {"", "cannot connect"},
	} {
		described := describe(t, head+start+puts+"oracle: "+script(text))
		complaint, err := described.Oracle(t.Context(), clusterAt(t, system.Address{}), history.History{{Call: put}})
		if complaint != want[0] || (err == nil) != (want[1] == "") || err != nil && !strings.Contains(err.Error(), want[1]) {
			t.Errorf("%s: got %q, %v", text, complaint, err)
		}
	}
}

func TestOnlyCommandsThatRunGoSourceAreBuilt(t *testing.T) {
	for line, want := range map[string]string{
		`go, run, ./driver, x.go`: "./driver", `go, run, a.go, b.go, ./x`: "a.go b.go", `go, run, .`: ".",
		`go, run, -race, ./driver`: "", `go, run, example.com/x@v1.0.0`: "", `go, run, "{{root}}/x.go"`: "", `python3, run, ./x`: "",
	} {
		described := describe(t, head+"node: {command: [\"{{binary}}\"]}\nworkload: {driver: {operations: [put], command: ["+line+"]}}")
		got := strings.Join(described.Helpers[driverCommand].Sources, " ")
		if got != want || (described.LiveOnly == "") != (want != "") {
			t.Errorf("%s: builds %q, and is live because %q", line, got, described.LiveOnly)
		}
	}
}
