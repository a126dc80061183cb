package config

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

type rqliteAPI struct {
	Execute template `yaml:"execute" help:"The path for writes. Default: /db/execute."`
	Query   template `yaml:"query" help:"The path for reads. Default: /db/query?level=strong."`
	Local   template `yaml:"local" help:"The path for reads of a node's own copy. Default: /db/query?level=none."`
	Tuning  template `yaml:"tuning" help:"More query parameters for execute and query that suit short rounds. Overhead measurements leave them out."`
}

func (a *rqliteAPI) validate(doc *yamlfile.Document, known variables) error {
	a.Execute.text = cmp.Or(a.Execute.text, "/db/execute")
	a.Query.text = cmp.Or(a.Query.text, "/db/query?level=strong")
	a.Local.text = cmp.Or(a.Local.text, "/db/query?level=none")
	for _, path := range []template{a.Execute, a.Query, a.Local} {
		if err := (request{Path: path}).validate(doc, "workload.sql.rqlite", known); err != nil {
			return err
		}
	}
	return a.Tuning.check(known)
}

// tuned returns the paths that a round uses.
func (a rqliteAPI) tuned() *rqliteAPI {
	for _, path := range []*template{&a.Execute, &a.Query} {
		switch {
		case a.Tuning.text == "":
		case strings.Contains(path.text, "?"):
			path.text += "&" + a.Tuning.text
		default:
			path.text += "?" + a.Tuning.text
		}
	}
	return &a
}

type rqliteDatabase struct {
	*rqliteAPI
	node *endpoint
}

type rqliteResult struct {
	Error        string     `json:"error"`
	RowsAffected int64      `json:"rows_affected"`
	Values       [][]string `json:"values"`
}

// How SQLite words SQLITE_CORRUPT and SQLITE_NOTADB.
var sqliteDamage = regexp.MustCompile(`database disk image is malformed|malformed database schema|file is not a database`)

func (d rqliteDatabase) run(ctx context.Context, path template, statement string) (rqliteResult, error) {
	list, err := json.Marshal([]string{statement})
	if err != nil {
		return rqliteResult{}, unsentError{err}
	}
	// A failure has status 200, and an error either beside the results or in one of them.
	body, err := d.node.ask(ctx, request{
		Path: path, Body: template{text: "{{statements}}"}, Error: template{text: "error"},
		Headers: map[string]template{"Content-Type": {text: "application/json"}},
	}, variables{"statements": string(list)})
	if err != nil {
		return rqliteResult{}, err
	}
	var answer struct {
		Results []rqliteResult `json:"results"`
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Results) != 1 {
		return rqliteResult{}, refusal{http.StatusOK, fmt.Sprintf("an answer without one result: %.200s", body)}
	}
	if problem := answer.Results[0].Error; sqliteDamage.MatchString(problem) {
		return rqliteResult{}, damageError{refusal{http.StatusOK, problem}}
	} else if problem != "" {
		return rqliteResult{}, refusal{http.StatusOK, problem}
	}
	return answer.Results[0], nil
}

func (d rqliteDatabase) execute(ctx context.Context, statement string) (int64, error) {
	result, err := d.run(ctx, d.Execute, statement)
	return result.RowsAffected, err
}

func (d rqliteDatabase) query(ctx context.Context, statement string, local bool) ([][]string, error) {
	path := d.Query
	if local {
		path = d.Local
	}
	result, err := d.run(ctx, path, statement)
	return result.Values, err
}

func (rqliteDatabase) status(context.Context) (system.Status, error) {
	return system.Status{}, errors.ErrUnsupported
}

func (d rqliteDatabase) close() { d.node.close() }
