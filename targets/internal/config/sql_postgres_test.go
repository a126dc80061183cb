//go:build unix

package config

import (
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/system"
)

const postgresWorkload = "workload: {sql: {postgres: {user: conan, password: 'pass word'}}}\n"

// A postgres is a real server that asks for an MD5 password, as openGauss does of PostgreSQL's drivers.
type postgres struct {
	t        *testing.T
	bin, dir string
	cluster  system.Cluster
}

func newPostgres(t *testing.T) *postgres {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		needs.Programs(t, "initdb")
		path, _ := exec.LookPath("initdb")
		found = []string{path}
	}
	if exec.Command("id", "-un").Run() != nil {
		needs.Skip(t, "PostgreSQL refuses a user that has no name")
	}
	// The server's own user must be able to enter it, which rules out t.TempDir.
	dir, err := os.MkdirTemp("", "conan-postgres-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "password"), []byte("pass word"), 0o644))
	p := &postgres{t: t, bin: filepath.Dir(found[len(found)-1]), dir: dir, cluster: clusterAt(t, system.Address{Host: "n1", Port: 5432})}
	p.cluster.Dial = func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", filepath.Join(dir, ".s.PGSQL.5432"))
	}
	p.run("initdb", "-D", "data", "-U", "conan", "--pwfile=password", "--auth=md5", "--no-sync", "--no-locale")
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *postgres) run(program string, args ...string) {
	p.t.Helper()
	cmd := exec.Command(filepath.Join(p.bin, program), args...)
	cmd.Dir = p.dir
	if os.Geteuid() == 0 {
		const nobody = 65534 // PostgreSQL refuses to run as root
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", program, err, output)
	}
}

// start runs the server until t ends, and returns a client of it.
func (p *postgres) start(t *testing.T, options string) system.Client {
	p.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", fmt.Sprintf("-F -h '' -p 5432 -k '%s' %s", p.dir, options))
	t.Cleanup(func() { p.run("pg_ctl", "stop", "-D", "data", "-m", "fast") })
	return connectTo(t, postgresWorkload, p.cluster)
}

// ask runs a statement apart from the workload, and returns how many rows it gave.
func (p *postgres) ask(t *testing.T, statement string) int {
	login := postgresLogin{User: "conan", Password: "pass word"}
	var node endpoint
	node.variables.Store(&variables{})
	db := login.database(&node, p.cluster)
	defer db.close()
	rows, err := db.query(t.Context(), statement, true)
	must(t, err)
	return len(rows)
}

// interrupt makes a call, and applies a function such as pg_cancel_backend to it once it waits for a standby.
func (p *postgres) interrupt(t *testing.T, client system.Client, call history.Call, function string) history.Reply {
	done := make(chan history.Reply, 1)
	go func() { done <- client.Do(t.Context(), call) }()
	for len(done) == 0 && p.ask(t, "SELECT "+function+"(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'") == 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return <-done
}

func wantOutcome(t *testing.T, got history.Reply, want history.Outcome, says string) {
	t.Helper()
	if got.Outcome != want || got.Unexpected || !strings.Contains(got.Error, says) {
		t.Errorf("got %+v, want %v and %q", got, want, says)
	}
}

func TestPostgres(t *testing.T) {
	t.Setenv("PGOPTIONS", "-c default_transaction_read_only=on")
	t.Setenv("PGSSLMODE", "require")
	p := newPostgres(t)
	get := history.Call{Kind: history.Get, Key: "k1"}

	t.Run("every operation", func(t *testing.T) {
		client := p.start(t, "")
		must(t, describe(t, head+start+postgresWorkload).Setup(t.Context(), p.cluster))
		for i, step := range []struct {
			history.Call
			read    string
			swapped bool
		}{
			{Call: get},
			{Call: history.Call{Kind: history.CAS, Key: "k1", Value: "a"}, swapped: true},
			{Call: history.Call{Kind: history.CAS, Key: "k1", Value: "b"}},
			{Call: history.Call{Kind: history.CAS, Key: "k1", Expect: "it's", Value: "b"}},
			{Call: history.Call{Kind: history.CAS, Key: "k1", Expect: "a", Value: "c"}, swapped: true},
			{Call: get, read: "c"},
			{Call: history.Call{Kind: history.Put, Key: "k1", Value: "d"}},
			{Call: get, read: "d"},
			{Call: history.Call{Kind: history.Delete, Key: "k1"}},
			{Call: get},
			{Call: put},
			{Call: history.Call{Kind: history.Insert, Value: "r"}},
			{Call: history.Call{Kind: history.Insert, Value: "r"}},
			{Call: history.Call{Kind: history.List}, read: "r r"},
		} {
			if got := client.Do(t.Context(), step.Call); got.Outcome != history.OK || got.Read != step.read || got.Swapped != step.swapped {
				t.Errorf("step %d, %+v: got %+v", i, step, got)
			}
		}
		if status, err := client.Status(t.Context()); err != nil || !status.Leader {
			t.Errorf("a primary has the status %+v, %v", status, err)
		}
		stranger := connectTo(t, "workload: {sql: {postgres: {user: conan, password: wrong}}}", p.cluster)
		wantOutcome(t, stranger.Do(t.Context(), put), history.Failed, "logging in as conan: ")

		p.ask(t, "ALTER TABLE conan_rows ADD CONSTRAINT late UNIQUE (v, v2) DEFERRABLE INITIALLY DEFERRED, ADD v2 TEXT")
		p.ask(t, "ALTER TABLE conan_rows ALTER v2 SET DEFAULT 'same'")
		row := history.Call{Kind: history.Insert, Value: "s"}
		wantOutcome(t, client.Do(t.Context(), row), history.OK, "")
		// Conan cannot tell how far a COMMIT got.
		if got := client.Do(t.Context(), row); got.Outcome != history.Unknown || !got.Unexpected || !strings.Contains(got.Error, "23505") {
			t.Errorf("an error at COMMIT gave %+v", got)
		}
		p.ask(t, "DELETE FROM conan_rows WHERE v = 's'")
	})

	t.Run("errors before COMMIT", func(t *testing.T) {
		client := p.start(t, "")
		lenient := connectTo(t, postgresWorkload+"errors: {expected: [XX000]}", p.cluster)
		for _, test := range []struct {
			client     system.Client
			level      string
			code       string
			outcome    history.Outcome
			unexpected bool
		}{
			{client, "EXCEPTION", "XX001", history.Failed, true},
			{client, "EXCEPTION", "XX000", history.Failed, true},
			{client, "EXCEPTION", "58P01", history.Failed, true},
			{client, "EXCEPTION", "40001", history.Failed, false},
			{client, "EXCEPTION", "53100", history.Failed, false},
			{client, "WARNING", "XX001", history.Unknown, true},
			{lenient, "EXCEPTION", "XX000", history.Failed, false},
			{lenient, "EXCEPTION", "25006", history.Failed, false},
			{lenient, "EXCEPTION", "XX002", history.Failed, true},
		} {
			p.ask(t, fmt.Sprintf("CREATE FUNCTION complain() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE %s SQLSTATE '%s'; RETURN NULL; END$$", test.level, test.code))
			p.ask(t, "CREATE TRIGGER complain BEFORE INSERT ON conan_registers EXECUTE FUNCTION complain()")
			if got := test.client.Do(t.Context(), put); got.Outcome != test.outcome || got.Unexpected != test.unexpected {
				t.Errorf("%s %s gave %+v", test.level, test.code, got)
			}
			p.ask(t, "DROP FUNCTION complain CASCADE")
		}
	})

	t.Run("a server that is down", func(t *testing.T) {
		wantOutcome(t, connectTo(t, postgresWorkload, p.cluster).Do(t.Context(), put), history.Failed, "logging in")
	})

	t.Run("a primary cut off from its standby", func(t *testing.T) {
		client := p.start(t, "-c synchronous_standby_names=absent")
		// The server reports this write as done, with a warning.
		wantOutcome(t, p.interrupt(t, client, put, "pg_cancel_backend"), history.Unknown, "canceling wait")
		wantOutcome(t, p.interrupt(t, client, put, "pg_terminate_backend"), history.Unknown, "")
		// None of these changes a row, and none may be answered from this node's copy alone.
		wantOutcome(t, p.interrupt(t, client, get, "pg_cancel_backend"), history.Failed, "canceling wait")
		for _, kind := range []history.Kind{history.Delete, history.CAS} {
			wantOutcome(t, p.interrupt(t, client, history.Call{Kind: kind, Key: "k2", Expect: "x", Value: "y"}, "pg_cancel_backend"), history.Unknown, "canceling wait")
		}
	})

	t.Run("a standby", func(t *testing.T) {
		must(t, os.WriteFile(filepath.Join(p.dir, "data", "standby.signal"), nil, 0o666))
		must(t, os.Chmod(filepath.Join(p.dir, "data", "standby.signal"), 0o666)) // the server may be another user
		client := p.start(t, "")
		wantOutcome(t, client.Do(t.Context(), put), history.Failed, "25006")
		wantOutcome(t, client.Do(t.Context(), get), history.Failed, "25006")
		if status, err := client.Status(t.Context()); err != nil || status.Leader {
			t.Errorf("a standby has the status %+v, %v", status, err)
		}
		if replica, err := client.Replica(t.Context()); err != nil || !maps.Equal(replica.Data, map[string]string{"k1": "v", "row r": "2"}) {
			t.Errorf("its copy is %+v, %v", replica, err)
		}
	})
}

func TestNoStatementForOpenGaussSaysOnConflict(t *testing.T) {
	for _, statement := range []string{statements[history.Put], insertRegister + "NOTHING"} {
		if got := openGaussUpserts.Replace(statement); strings.Contains(got, "CONFLICT") || !strings.Contains(got, ") ON DUPLICATE KEY UPDATE ") {
			t.Error(got)
		}
	}
}
