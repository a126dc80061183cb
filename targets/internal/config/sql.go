package config

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

// An sqlWorkload has a field for each way to carry statements to a node.
type sqlWorkload struct {
	Rqlite   *rqliteAPI     `yaml:"rqlite" help:"Send the statements over rqlite's HTTP API."`
	Postgres *postgresLogin `yaml:"postgres" help:"Send the statements over the PostgreSQL protocol."`
}

// A database runs one statement at a time, each in a transaction of its own, and never repeats one.
type database interface {
	execute(ctx context.Context, statement string) (rowsChanged int64, err error)
	// query reads the node's own copy if local is set. It returns each row's columns as text.
	query(ctx context.Context, statement string, local bool) ([][]string, error)
	status(context.Context) (system.Status, error)
	close()
}

// The statements mean the same to SQLite and PostgreSQL. conan_rows has no key, so that it keeps duplicates.
var schema = []string{
	"CREATE TABLE IF NOT EXISTS conan_registers (k TEXT PRIMARY KEY, v TEXT NOT NULL)",
	"CREATE TABLE IF NOT EXISTS conan_rows (v TEXT NOT NULL)",
}

const (
	insertRegister = "INSERT INTO conan_registers (k, v) VALUES ('{{key}}', '{{value}}') ON CONFLICT (k) DO "
	everything     = "SELECT k, v FROM conan_registers UNION ALL SELECT 'row ' || v, CAST(COUNT(*) AS TEXT) FROM conan_rows GROUP BY v"
)

var statements = map[history.Kind]string{
	history.Get:    "SELECT v FROM conan_registers WHERE k = '{{key}}'",
	history.Put:    insertRegister + "UPDATE SET v = excluded.v",
	history.Delete: "DELETE FROM conan_registers WHERE k = '{{key}}'",
	history.CAS:    "UPDATE conan_registers SET v = '{{value}}' WHERE k = '{{key}}' AND v = '{{expect}}'",
	history.Insert: "INSERT INTO conan_rows (v) VALUES ('{{value}}')",
	history.List:   "SELECT v FROM conan_rows",
}

func (w *sqlWorkload) operations() []history.Kind {
	return slices.DeleteFunc(slices.Clone(allKinds), history.Kind.OnLog)
}

func (w *sqlWorkload) validate(doc *yamlfile.Document, known variables) error {
	switch {
	case (w.Rqlite == nil) == (w.Postgres == nil):
		return doc.Errorf("workload.sql", `say how statements reach a node, with one of "rqlite: {}" and "postgres: {user: NAME}"`)
	case w.Postgres != nil:
		return w.Postgres.validate(doc)
	}
	return w.Rqlite.validate(doc, known)
}

func (w *sqlWorkload) database(node *endpoint, cluster system.Cluster) database {
	if w.Postgres != nil {
		return w.Postgres.database(node, cluster)
	}
	if cluster.Untuned {
		return rqliteDatabase{w.Rqlite, node}
	}
	return rqliteDatabase{w.Rqlite.tuned(), node}
}

func (w *sqlWorkload) open(_ *config, node *endpoint, cluster system.Cluster) (session, error) {
	return sqlSession{w.database(node, cluster)}, nil
}

// createTables asks each node in turn, since only the leader may serve.
func (c *config) createTables(ctx context.Context, cluster system.Cluster) (err error) {
	tables := schema
	if c.Workload.SQL.Postgres != nil {
		tables = append([]string{createCommits}, schema...)
	}
	for _, n := range cluster.Nodes {
		node := c.endpoint(n, cluster)
		db := c.Workload.SQL.database(node, cluster)
		for _, statement := range tables {
			if _, err = db.execute(ctx, statement); err != nil {
				break
			}
		}
		db.close()
		if err == nil {
			return nil
		}
	}
	return fmt.Errorf("creating the tables: %w", err)
}

type sqlSession struct{ database }

func (s sqlSession) call(ctx context.Context, call history.Call) (reply history.Reply, err error) {
	text := statements[call.Kind]
	if call.Kind == history.CAS && call.Expect == "" {
		text = insertRegister + "NOTHING"
	}
	// What a CAS expects was read from the system, and so could be anything.
	call.Expect = strings.ReplaceAll(call.Expect, "'", "''")
	statement := template{text: text}.fill(callVariables(call))
	if call.Kind != history.Get && call.Kind != history.List {
		changed, err := s.execute(ctx, statement)
		return history.Reply{Swapped: call.Kind == history.CAS && changed > 0}, err
	}
	rows, err := s.query(ctx, statement, false)
	var values []string
	for _, row := range rows {
		values = append(values, row...)
	}
	return history.Reply{Read: strings.Join(values, " ")}, err
}

func (s sqlSession) replica(ctx context.Context) (system.Replica, error) {
	rows, err := s.query(ctx, everything, true)
	found := system.Replica{Data: map[string]string{}}
	for _, row := range rows {
		if len(row) != 2 {
			return found, fmt.Errorf("a row of the node's copy has %d columns, not 2", len(row))
		}
		// A damaged index lets a key have two rows, and the second must not hide the first.
		if earlier, twice := found.Data[row[0]]; twice {
			row[1] = earlier + " " + row[1]
		}
		found.Data[row[0]] = row[1]
	}
	return found, err
}
