package config

import (
	"context"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

func serve(t *testing.T, handler http.HandlerFunc) system.Address {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	address := server.Listener.Addr().(*net.TCPAddr)
	return system.Address{Host: address.IP.String(), Port: address.Port}
}

func connectTo(t *testing.T, text string, cluster system.Cluster) system.Client {
	t.Helper()
	client, err := describe(t, head+start+text).Connect(cluster.Nodes[0], cluster)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func answering(t *testing.T, text string, status int, body string) system.Client {
	return connectTo(t, text, clusterAt(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})))
}

var put = history.Call{Kind: history.Put, Key: "k1", Value: "v"}

func TestChoresTakeTurnsAndTheirErrorsAreNoFinding(t *testing.T) {
	const file = puts + "  chores: [{path: /backup}, {method: POST, path: /snapshot}]\n  large_values: true\nerrors: {expected: [timeout]}"
	if kinds := describe(t, head+start+file).Operations; !slices.Equal(kinds, []history.Kind{history.Put, history.Chore, history.Large}) {
		t.Errorf("the operations are %v", kinds)
	}
	client := connectTo(t, file, clusterAt(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.Method+" "+r.URL.Path, http.StatusConflict)
	})))
	for _, want := range []string{"GET /backup", "POST /snapshot", "GET /backup"} {
		if reply := client.Do(t.Context(), history.Call{Kind: history.Chore}); reply.Error != "HTTP 409: "+want || reply.Unexpected {
			t.Errorf("got %+v, want the answer to %s", reply, want)
		}
	}
}

func TestStockTimingLeavesOutTheQuerysTuning(t *testing.T) {
	for stock, want := range map[bool]string{
		false: "/db/execute?timeout=100ms /db/query?level=strong&timeout=100ms",
		true:  "/db/execute /db/query?level=strong",
	} {
		asked := make(chan string, 2)
		cluster := clusterAt(t, serve(t, func(_ http.ResponseWriter, r *http.Request) { asked <- r.RequestURI }))
		cluster.Untuned = stock
		client := connectTo(t, "workload: {sql: {rqlite: {tuning: 'timeout={{election}}'}}}", cluster)
		client.Do(t.Context(), put)
		client.Do(t.Context(), history.Call{Kind: history.Get, Key: "k1"})
		if len(asked) != 2 {
			t.Fatalf("%d requests arrived", len(asked))
		}
		if got := <-asked + " " + <-asked; got != want {
			t.Errorf("with stock %t, got %s, want %s", stock, got, want)
		}
	}
}

func TestAnswersBecomeOutcomes(t *testing.T) {
	const (
		rules = "errors: {failed: [not leader], reads: [i.o error], expected: [timeout]}\n"
		plain = puts + `    get: {path: "/{{key}}"}
    cas: {path: "/{{key}}/{{expect}}", body: "{{value}}", mismatch: [409]}
    insert: {path: /rows, body: "{{value}}", error: problem}
    list: {path: /rows, value: rows}
` + rules
		nested = puts + `    get: {path: "/{{key}}", value: node.value}
    cas: {path: "/{{key}}/{{expect}}", body: "{{value}}", swapped: done}
`
		sql = "workload: {sql: {rqlite: {}}}\n" + rules
	)
	ok, failed, unknown := history.Reply{Outcome: history.OK}, history.Reply{Outcome: history.Failed}, history.Reply{Outcome: history.Unknown}
	swapped, unexpected := history.Reply{Outcome: history.OK, Swapped: true}, history.Reply{Outcome: history.Unknown, Unexpected: true}
	read := func(value string) history.Reply { return history.Reply{Outcome: history.OK, Read: value} }
	for _, test := range []struct {
		file   string
		kind   history.Kind
		status int
		body   string
		want   history.Reply
	}{
		{plain, history.Put, 204, "", ok},
		{plain, history.Put, 503, "not leader", failed},
		{plain, history.Put, 503, "timeout", unknown},
		{plain, history.Put, 500, "disk is corrupt", unexpected},
		{plain, history.Get, 500, "i/o error", failed},
		{plain, history.Put, 500, "i/o error", unexpected},
		{plain, history.Get, 500, "disk is corrupt", history.Reply{Outcome: history.Failed, Unexpected: true}},
		{nested, history.Put, 500, "disk is corrupt", unknown},
		{plain, history.Get, 200, "v\n", read("v")},
		{plain, history.Get, 404, "no such key", ok},
		{plain, history.Get, 503, "timeout", failed},
		{nested, history.Get, 200, `{"node":{"value":"v"}}`, read("v")},
		{nested, history.Get, 200, `{"node":null}`, ok},
		{nested, history.Get, 200, `{"node":{"val`, failed},
		{plain, history.CAS, 200, "", swapped},
		{plain, history.CAS, 409, "", ok},
		{nested, history.CAS, 200, `{"done":true}`, swapped},
		{nested, history.CAS, 200, `{"done":false}`, ok},
		{nested, history.CAS, 200, `{}`, unknown},
		{nested, history.CAS, 200, `{"done":1}`, swapped},
		{nested, history.CAS, 200, `{"done":"maybe"}`, unknown},
		{nested + rules, history.CAS, 200, `{}`, unexpected},
		{nested + rules, history.CAS, 200, `<html>`, unexpected},
		{nested + rules, history.CAS, 200, `{"done":tr`, unknown},
		{"workload: {sql: {rqlite: {}}}", history.Put, 200, `{"results":[{"error":"database disk image is malformed"}]}`, unexpected},
		{plain, history.Insert, 200, `{"problem":null}`, ok},
		{plain, history.Insert, 200, `{"problem":"timeout"}`, unknown},
		{plain, history.List, 200, `{"rows":["a","a","b"]}`, read("a a b")},
		{sql, history.Insert, 200, `{"results":[{"rows_affected":1}]}`, ok},
		{sql, history.Insert, 200, `{"results":[],"error":"timeout"}`, unknown},
		{sql, history.Insert, 200, `{"results":[{"error":"malformed"}]}`, unexpected},
		{sql, history.Insert, 200, `{"results":[]}`, unexpected},
		{sql, history.CAS, 200, `{"results":[{"rows_affected":1}]}`, swapped},
		{sql, history.CAS, 200, `{"results":[{"last_insert_id":3}]}`, ok},
		{sql, history.Get, 200, `{"results":[{"columns":["v"]}]}`, ok},
		{sql, history.Get, 200, `{"results":[{"error":"timeout"}]}`, failed},
		{sql, history.List, 200, `{"results":[{"values":[["a"],["a"]]}]}`, read("a a")},
	} {
		got := answering(t, test.file, test.status, test.body).Do(t.Context(), history.Call{Kind: test.kind, Key: "k1", Value: "v"})
		if (got.Error == "") != (got.Outcome == history.OK) {
			t.Errorf("%s, answered %d %s: %+v", test.kind, test.status, test.body, got)
		}
		if got.Error = ""; got != test.want {
			t.Errorf("%s, answered %d %s: got %+v, want %+v", test.kind, test.status, test.body, got, test.want)
		}
	}
}

func TestAWriteIsNeverRepeated(t *testing.T) {
	for _, request := range []string{"method: GET", "method: POST", "method: POST, headers: {Idempotency-Key: a}", "body: text"} {
		var writes atomic.Int32
		client := connectTo(t, "workload: {http: {put: {path: '/{{key}}/{{value}}', "+request+"}}}", clusterAt(t, serve(t, func(http.ResponseWriter, *http.Request) {
			// The second write breaks a connection that has been used before.
			if writes.Add(1) == 2 {
				panic(http.ErrAbortHandler)
			}
		})))
		first, second := client.Do(t.Context(), put), client.Do(t.Context(), put)
		if first.Outcome != history.OK || second.Outcome != history.Unknown || writes.Load() != 2 {
			t.Errorf("%s: two calls made %d writes, and ended %+v and %+v", request, writes.Load(), first, second)
		}
	}
}

func TestAWriteThatWasNotSentFails(t *testing.T) {
	cluster := clusterAt(t, system.Address{})
	cluster.Dial = func(context.Context, string) (net.Conn, error) { return nil, net.ErrClosed }
	if got := connectTo(t, puts, cluster).Do(t.Context(), put); got.Outcome != history.Failed {
		t.Errorf("got %+v", got)
	}
}

func TestRedirectsKeepTheWriteAndStayInTheCluster(t *testing.T) {
	received := make(chan string, 2)
	leader := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received <- r.Method + " " + string(body)
	})
	follower := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "http://"+leader.String()+r.URL.Path, http.StatusMovedPermanently)
	})
	if got := connectTo(t, puts, clusterAt(t, follower, leader)).Do(t.Context(), put); got.Outcome != history.OK || <-received != "PUT v" {
		t.Errorf("to a member: %+v", got)
	}
	if got := connectTo(t, puts, clusterAt(t, follower)).Do(t.Context(), put); got.Outcome == history.OK || len(received) > 0 {
		t.Errorf("to a stranger: %+v", got)
	}
}

func TestStatusAndReplica(t *testing.T) {
	const body = `{"raft":{"state":"Leader","term":"7"},"data":{"k1":"v"},"applied":9}`
	client := answering(t, puts+"status: {path: /, role: raft.state, term: raft.term}\nreplica: {path: /, value: data, position: applied}", 200, body)
	if got, err := client.Status(t.Context()); err != nil || got != (system.Status{Leader: true, Term: 7}) {
		t.Errorf("status: %+v, %v", got, err)
	}
	if got, err := client.Replica(t.Context()); err != nil || got.Position != 9 || !maps.Equal(got.Data, map[string]string{"k1": "v"}) {
		t.Errorf("replica: %+v, %v", got, err)
	}

	client = answering(t, puts+"status: {path: /, role: state}\nreplica: {path: '/{{key}}', value: data.k1}", 200, body)
	if _, err := client.Status(t.Context()); err == nil || !strings.Contains(err.Error(), `nothing at "state"`) {
		t.Errorf("a wrong path to the role gave %v", err)
	}
	client.Do(t.Context(), put)
	if got, err := client.Replica(t.Context()); err != nil || !maps.Equal(got.Data, map[string]string{"k1": "v"}) {
		t.Errorf("replica by key: %+v, %v", got, err)
	}
}

func TestStatusFollowsTheNameOfANewMember(t *testing.T) {
	client := answering(t, puts+"status: {path: /, role: leader, leader: '{{name}}'}", 200, `{"leader":"n1-2"}`)
	before, _ := client.Status(t.Context())
	err := new(replace).Announce(t.Context(), system.Node{Number: 1, Name: "n1-2", Replacements: 1}, []system.Client{client})
	after, _ := client.Status(t.Context())
	if err != nil || before.Leader || !after.Leader {
		t.Errorf("before %+v, after %+v, %v", before, after, err)
	}
}

func TestAKeysSecondRowIsPartOfTheReplica(t *testing.T) {
	client := answering(t, "workload: {sql: {rqlite: {}}}", 200, `{"results":[{"values":[["k1","a"],["k1","b"]]}]}`)
	if got, err := client.Replica(t.Context()); err != nil || got.Data["k1"] != "a b" {
		t.Errorf("got %+v, %v", got, err)
	}
}
