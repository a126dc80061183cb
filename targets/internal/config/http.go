package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

type httpWorkload struct {
	Put     *request `yaml:"put" help:"Stores {{value}} under {{key}}."`
	Get     *read    `yaml:"get" help:"Reads {{key}}."`
	Delete  *request `yaml:"delete" help:"Empties {{key}}."`
	CAS     *swap    `yaml:"cas" help:"Stores {{value}} if {{key}} holds {{expect}}, which is empty for nothing."`
	Insert  *request `yaml:"insert" help:"Adds a row that holds {{value}}."`
	List    *read    `yaml:"list" help:"Reads the value of every row: a JSON array, or words."`
	Append  *request `yaml:"append" help:"Adds a record that holds {{value}} at the end of the log."`
	Records *read    `yaml:"records" help:"Reads the node's own copy of the log, in order: a JSON array, or words."`
}

type read struct {
	request
	Value    template `yaml:"value" help:"Where the JSON answer has the value. Default: the whole answer."`
	Absent   []int    `yaml:"absent" help:"The statuses that mean an empty key. Default: 404."`
	AbsentIf pattern  `yaml:"absent_if" help:"A regular expression for the text of an error that means an empty key."`
}

type swap struct {
	request
	Mismatch []int    `yaml:"mismatch" help:"The statuses that mean that the key held another value."`
	Swapped  template `yaml:"swapped" help:"Where the JSON answer says true if it wrote, and false if not."`
}

func (w *httpWorkload) request(kind history.Kind) *request {
	switch {
	case w.read(kind) != nil:
		return &w.read(kind).request
	case kind == history.CAS && w.CAS != nil:
		return &w.CAS.request
	}
	return map[history.Kind]*request{history.Put: w.Put, history.Delete: w.Delete, history.Insert: w.Insert, history.Append: w.Append}[kind]
}

func (w *httpWorkload) read(kind history.Kind) *read {
	return map[history.Kind]*read{history.Get: w.Get, history.List: w.List, history.Records: w.Records}[kind]
}

// answerPath returns the JSON path that is read in the answer to that kind of call. It may be empty.
func (w *httpWorkload) answerPath(kind history.Kind) template {
	if kind == history.CAS {
		return w.CAS.Swapped
	} else if kind.Reads() {
		return w.read(kind).Value
	}
	return template{}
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
	history.CAS: {"key", "value", "expect"}, history.Insert: {"value"}, history.Append: {"value"},
}

func (w *httpWorkload) validate(doc *yamlfile.Document, known variables) error {
	if err := checkOperations(doc, "workload.http", w.operations()); err != nil {
		return err
	}
	for _, kind := range w.operations() {
		r, path := w.request(kind), "workload.http."+string(kind)
		inCall := known.with(callVariables(history.Call{}))
		if err := cmp.Or(r.validate(doc, path, inCall), w.answerPath(kind).check(inCall)); err != nil {
			return err
		}
		for _, name := range neededVariables[kind] {
			if !r.uses(name) && (!kind.Reads() || !w.answerPath(kind).uses(name)) {
				return doc.Errorf(path, "%s must send {{%s}}, in its path, body or headers", kind, name)
			}
		}
		if r.Method == "" && r.Body.text == "" && !kind.Reads() {
			return doc.Errorf(path, "%s has no body, so name its method, such as \"method: POST\"", kind)
		}
	}
	if w.CAS != nil && len(w.CAS.Mismatch) == 0 && w.CAS.Swapped.text == "" {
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
	case call.Kind.ReadsAll():
		reply.Read, err = s.read(call.Kind).value(ctx, s.node, scope)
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
	_, answered := errors.AsType[refusal](err)
	saysAbsent := answered && patterns{r.AbsentIf}.match(err.Error())
	if saysAbsent || hasStatus(err, r.Absent) || r.Absent == nil && hasStatus(err, []int{http.StatusNotFound}) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	value, err := field(body, r.Value.fill(call, node.scope()))
	return value.String(), err
}

func (s *swap) try(ctx context.Context, node *endpoint, call variables) (swapped bool, err error) {
	body, err := node.ask(ctx, s.request, call)
	if hasStatus(err, s.Mismatch) {
		return false, nil
	} else if err != nil || s.Swapped.text == "" {
		return err == nil, err
	}
	return boolField(body, s.Swapped.fill(call, node.scope()))
}
