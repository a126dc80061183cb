package config

import (
	"context"
	"fmt"
	"net/http"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

type httpWorkload struct {
	Put    *request `yaml:"put" need:"" help:"Stores {{value}} under {{key}}."`
	Get    *read    `yaml:"get" help:"Reads {{key}}."`
	Delete *request `yaml:"delete" help:"Empties {{key}}."`
	CAS    *swap    `yaml:"cas" help:"Stores {{value}} if {{key}} holds {{expect}}, which is empty for nothing."`
	Insert *request `yaml:"insert" help:"Adds a row that holds {{value}}."`
	List   *read    `yaml:"list" help:"Reads the value of every row: a JSON array, or words."`
}

type read struct {
	request
	Value  string `yaml:"value" help:"Where the JSON answer has the value. Default: the whole answer."`
	Absent []int  `yaml:"absent" help:"The statuses that mean an empty key. Default: 404."`
}

type swap struct {
	request
	Mismatch []int  `yaml:"mismatch" help:"The statuses that mean that the key held another value."`
	Swapped  string `yaml:"swapped" help:"Where the JSON answer says true if it wrote, and false if not."`
}

func (w *httpWorkload) request(kind history.Kind) *request {
	switch {
	case kind == history.Get && w.Get != nil:
		return &w.Get.request
	case kind == history.CAS && w.CAS != nil:
		return &w.CAS.request
	case kind == history.List && w.List != nil:
		return &w.List.request
	}
	return map[history.Kind]*request{history.Put: w.Put, history.Delete: w.Delete, history.Insert: w.Insert}[kind]
}

func (w *httpWorkload) operations() (kinds []history.Kind) {
	for _, kind := range allKinds {
		if w.request(kind) != nil {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// A request that left one of these out would do something other than what the history records.
var neededVariables = map[history.Kind][]string{
	history.Get: {"key"}, history.Put: {"key", "value"}, history.Delete: {"key"},
	history.CAS: {"key", "value", "expect"}, history.Insert: {"value"},
}

func (w *httpWorkload) validate(doc *yamlfile.Document, known variables) error {
	if err := checkOperations(doc, "workload.http", w.operations()); err != nil {
		return err
	}
	for _, kind := range w.operations() {
		r, path := w.request(kind), "workload.http."+string(kind)
		if err := r.validate(doc, path, known.with(callVariables(history.Call{}))); err != nil {
			return err
		}
		for _, name := range neededVariables[kind] {
			if !r.uses(name) {
				return doc.Errorf(path, "%s must send {{%s}}, in its path, body or headers", kind, name)
			}
		}
		if r.Method == "" && r.Body.text == "" && kind != history.Get && kind != history.List {
			return doc.Errorf(path, "%s has no body, so name its method, such as \"method: POST\"", kind)
		}
	}
	if w.CAS != nil && len(w.CAS.Mismatch) == 0 && w.CAS.Swapped == "" {
		return doc.Errorf("workload.http.cas", `say how a cas that found another value answers: "mismatch: [409]" for a status, or "swapped: PATH" for a JSON field`)
	}
	return nil
}

type httpSession struct {
	*httpWorkload
	node *endpoint
}

func (w *httpWorkload) open(_ *config, node *endpoint, _ system.Cluster) (session, error) {
	return httpSession{w, node}, nil
}

func (s httpSession) call(ctx context.Context, call history.Call) (reply history.Reply, err error) {
	scope := callVariables(call)
	switch r := s.request(call.Kind); {
	case r == nil:
		err = unsentError{fmt.Errorf("the workload has no %s", call.Kind)}
	case call.Kind == history.Get:
		reply.Read, err = s.Get.value(ctx, s.node, scope)
	case call.Kind == history.List:
		reply.Read, err = s.List.value(ctx, s.node, scope)
		reply.Read = words(reply.Read)
	case call.Kind == history.CAS:
		reply.Swapped, err = s.CAS.try(ctx, s.node, scope)
	default:
		_, err = s.node.ask(ctx, *r, scope)
	}
	return reply, err
}

func (r *read) value(ctx context.Context, node *endpoint, call variables) (string, error) {
	body, err := node.ask(ctx, r.request, call)
	if hasStatus(err, r.Absent) || r.Absent == nil && hasStatus(err, []int{http.StatusNotFound}) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	value, err := field(body, r.Value)
	return value.String(), err
}

func (s *swap) try(ctx context.Context, node *endpoint, call variables) (swapped bool, err error) {
	body, err := node.ask(ctx, s.request, call)
	if hasStatus(err, s.Mismatch) {
		return false, nil
	} else if err != nil || s.Swapped == "" {
		return err == nil, err
	}
	return boolField(body, s.Swapped)
}
