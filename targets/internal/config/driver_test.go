package config

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"conan.example/conan/campaign/history"
	"conan.example/conan/targets/system"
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

func TestLateReplyIsNotTakenForTheNext(t *testing.T) {
	client := driving(t, `read a; read b; echo '{"id":1,"outcome":"ok"}'; echo '{"id":2,"outcome":"ok","leader":true,"term":3}'; read c`)
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(10*time.Millisecond, cancel)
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
