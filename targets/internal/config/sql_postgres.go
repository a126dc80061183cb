package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

type postgresLogin struct {
	User     string  `yaml:"user" need:"" help:"The user to log in as."`
	Password string  `yaml:"password" help:"The user's password, if the nodes ask for one."`
	Database string  `yaml:"database" help:"The database to make the tables in. Default: postgres."`
	Dialect  dialect `yaml:"dialect" help:"Whose SQL the nodes speak. Default: postgresql."`
}

type dialect string

const openGauss dialect = "opengauss"

func (dialect) choices() []dialect { return []dialect{"postgresql", openGauss} }

func (d *dialect) UnmarshalText(text []byte) (err error) {
	*d, err = suggest.Choose("dialect", string(text), d.choices())
	return err
}

// openGauss 5 has no ON CONFLICT.
var openGaussUpserts = strings.NewReplacer(
	"ON CONFLICT (k) DO UPDATE SET", "ON DUPLICATE KEY UPDATE",
	"ON CONFLICT (k) DO NOTHING", "ON DUPLICATE KEY UPDATE NOTHING",
)

// Only a transaction that writes waits for the replicas. A read, or a delete or CAS that changes no
// row, would otherwise be answered by a primary that has been replaced, and look like a lost write.
const (
	createCommits = "CREATE TABLE IF NOT EXISTS conan_commits (n INTEGER)"
	addCommit     = "INSERT INTO conan_commits (n) VALUES (1)"
)

func (l *postgresLogin) validate(doc *yamlfile.Document) error {
	if l.User == "" {
		return doc.Errorf("workload.sql.postgres", `say which user to log in as, such as "user: conan"`)
	}
	return nil
}

const maxIdleConnections = 16

type postgresDatabase struct {
	*postgresLogin
	dial pgconn.DialFunc
	idle chan *pgconn.PgConn
}

func (l *postgresLogin) database(node *endpoint, cluster system.Cluster) postgresDatabase {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return cluster.Dial(ctx, node.scope()["client"])
	}
	return postgresDatabase{l, dial, make(chan *pgconn.PgConn, maxIdleConnections)}
}

func (d postgresDatabase) connect(ctx context.Context) (*pgconn.PgConn, error) {
	select {
	case conn := <-d.idle:
		return conn, nil
	default:
	}
	// All is spelled out, so that the user's PG variables, meant for other servers, have no say.
	settings, err := pgconn.ParseConfig("host=127.0.0.1 port=5432 password=unused sslmode=disable sslnegotiation=postgres " +
		"channel_binding=disable require_auth='' target_session_attrs=any connect_timeout=0 min_protocol_version=3.0 max_protocol_version=3.0")
	if err != nil {
		return nil, unsentError{err}
	}
	settings.User, settings.Password, settings.Database = d.User, d.Password, cmp.Or(d.Database, "postgres")
	settings.DialFunc, settings.RuntimeParams = d.dial, nil
	// A server that gives up waiting for its replicas warns, and then reports the commit as done.
	settings.OnNotice = func(conn *pgconn.PgConn, notice *pgconn.Notice) {
		if cmp.Or(notice.SeverityUnlocalized, notice.Severity) == "WARNING" {
			var warning error = refusal{text: "WARNING: " + notice.Message}
			if notice.Code == dataCorrupted || notice.Code == indexCorrupted {
				warning = damageError{warning}
			}
			earlier, _ := conn.CustomData()["warning"].(error)
			conn.CustomData()["warning"] = errors.Join(earlier, warning)
		}
	}
	conn, err := pgconn.ConnectConfig(ctx, settings)
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		// Its own text names the stand-in host above.
		text := strings.TrimPrefix(failure.Unwrap().Error(), "127.0.0.1:5432 (127.0.0.1): ")
		return nil, markDamage(unsentError{fmt.Errorf("logging in as %s: %s", d.User, text)}, err)
	}
	return conn, err
}

// markDamage makes err a damageError if its cause is a server's error that no fault excuses.
func markDamage(err, cause error) error {
	if answer, ok := errors.AsType[*pgconn.PgError](cause); ok && !excusedState(answer.Code) {
		return damageError{err}
	}
	return err
}

// run sends the statements as one message. The server skips those that follow an error.
func (d postgresDatabase) run(ctx context.Context, statements ...string) ([]*pgconn.Result, error) {
	conn, err := d.connect(ctx)
	if err != nil {
		return nil, err
	}
	delete(conn.CustomData(), "warning")
	results, err := conn.Exec(ctx, strings.Join(statements, "; ")).ReadAll()
	if warning, warned := conn.CustomData()["warning"].(error); err == nil && warned {
		err = warning
	} else if answer, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = refusal{text: answer.Error()}
		// The error came in the place of a result. Unless that was the last, no COMMIT has run.
		if completed(results) < len(statements)-1 {
			err = unsentError{err}
		}
		err = markDamage(err, answer)
	}
	if err == nil {
		select {
		case d.idle <- conn:
			return results, nil
		default:
		}
	}
	_ = conn.Close(ctx)
	return results, err
}

func completed(results []*pgconn.Result) (count int) {
	for _, result := range results {
		if result.Err == nil {
			count++
		}
	}
	return count
}

// commit runs a statement in a transaction that the replicas must accept.
func (d postgresDatabase) commit(ctx context.Context, statement string) (*pgconn.Result, error) {
	if d.Dialect == openGauss {
		statement = openGaussUpserts.Replace(statement)
	}
	results, err := d.run(ctx, "START TRANSACTION", statement, addCommit, "COMMIT")
	if err != nil {
		return nil, err
	}
	return results[1], nil
}

func (d postgresDatabase) execute(ctx context.Context, statement string) (int64, error) {
	result, err := d.commit(ctx, statement)
	if err != nil {
		return 0, err
	}
	return result.CommandTag.RowsAffected(), nil
}

func (d postgresDatabase) query(ctx context.Context, statement string, local bool) ([][]string, error) {
	if !local {
		result, err := d.commit(ctx, statement)
		if err != nil {
			return nil, err
		}
		return rowsAsText(result), nil
	}
	results, err := d.run(ctx, statement)
	if err != nil {
		return nil, err
	}
	return rowsAsText(results[0]), nil
}

func rowsAsText(result *pgconn.Result) [][]string {
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		for _, column := range row {
			rows[i] = append(rows[i], string(column))
		}
	}
	return rows
}

func (d postgresDatabase) status(ctx context.Context) (system.Status, error) {
	primaries, err := d.query(ctx, "SELECT 1 WHERE NOT pg_is_in_recovery()", true)
	return system.Status{Leader: len(primaries) > 0}, err
}

func (d postgresDatabase) close() {
	for {
		select {
		case conn := <-d.idle:
			_ = conn.Close(context.Background())
		default:
			return
		}
	}
}
