package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

const (
	maxAnswerBytes = 16 << 20
	maxRedirects   = 3
)

// A request is an HTTP request to a node.
type request struct {
	Method  method              `yaml:"method" help:"Default: GET without a body, and POST with one."`
	Path    template            `yaml:"path" need:"" help:"The path and query at the node's client address, or a whole URL such as http://{{spare1}}/status."`
	Body    template            `yaml:"body" help:"The request's body."`
	Headers map[string]template `yaml:"headers" help:"The request's headers."`
	Error   template            `yaml:"error" help:"Where a JSON answer has an error, even though its status is 2xx."`
}

type method string

func (method) choices() []method { return []method{"GET", "PUT", "POST", "PATCH", "DELETE"} }

func (m *method) UnmarshalText(text []byte) (err error) {
	*m, err = suggest.Choose("method", string(text), m.choices())
	return err
}

func (r request) templates() command { return append(command{r.Path, r.Body}, inOrder(r.Headers)...) }

func (r request) uses(name string) bool {
	return slices.ContainsFunc(r.templates(), func(t template) bool { return t.uses(name) })
}

func (r request) validate(doc *yamlfile.Document, path string, known variables) error {
	if !strings.HasPrefix(r.Path.text, "/") && !strings.HasPrefix(r.Path.text, "http://{{") {
		return doc.Errorf(path+".path", "%s needs a path that starts with /, or a URL that starts with one of the node's addresses, as in http://{{spare1}}/", path)
	}
	return append(r.templates(), r.Error).check(known)
}

// An endpoint makes HTTP requests of one node.
type endpoint struct {
	// variables change when the member is replaced.
	variables atomic.Pointer[variables]
	transport *http.Transport
}

func (e *endpoint) scope() variables { return *e.variables.Load() }

// An unsentError says that no node can have acted on the call.
type unsentError struct{ error }

// A refusal is an error that the system itself answered with.
type refusal struct {
	status int
	text   string
}

func (r refusal) Error() string { return r.text }

// A damageError is an answer that no fault explains. It is a finding unless the file's errors list it.
type damageError struct{ error }

func (e damageError) Unwrap() error { return e.error }

func (c *config) endpoint(n system.Node, cluster system.Cluster) *endpoint {
	var ours []string
	for _, member := range cluster.Nodes {
		ours = append(ours, member.Client.String(), member.Spare[0].String(), member.Spare[1].String())
	}
	dial := func(ctx context.Context, _, address string) (net.Conn, error) {
		if !slices.Contains(ours, address) {
			return nil, unsentError{fmt.Errorf("%s is no node's client or spare address", address)}
		}
		conn, err := cluster.Dial(ctx, address)
		if err != nil {
			return nil, unsentError{err}
		}
		return conn, nil
	}
	made := &endpoint{transport: &http.Transport{DialContext: dial, MaxIdleConnsPerHost: 64, DisableCompression: true}}
	made.variables.Store(new(c.variables(n, cluster)))
	return made
}

func (e *endpoint) close() { e.transport.CloseIdleConnections() }

// ask returns the body of a good answer. It follows redirects to other nodes with the same method and
// body: net/http would turn a redirected write into a GET, whose success would pass for the write's.
func (e *endpoint) ask(ctx context.Context, r request, call variables) ([]byte, error) {
	target, err := (&url.URL{Scheme: "http", Host: e.scope()["client"]}).Parse(r.Path.fill(call, e.scope()))
	if err != nil {
		return nil, unsentError{err}
	}
	for redirects := 0; ; redirects++ {
		response, err := e.send(ctx, r, target, call)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return nil, err
		}
		if len(body) > maxAnswerBytes {
			return nil, fmt.Errorf("%s of %d MiB", bounded.OverLimit, maxAnswerBytes>>20)
		}
		// After a 303, or a redirect within one node, the request may have been carried out.
		elsewhere := response.StatusCode/100 == 3 && response.StatusCode != http.StatusSeeOther
		if next, err := response.Location(); err == nil && elsewhere && next.Host != target.Host && redirects < maxRedirects {
			target = next
			continue
		}
		if response.StatusCode/100 == 3 {
			// Nodes may well point at each other during an election.
			return nil, fmt.Errorf("HTTP %d: redirected to %q", response.StatusCode, response.Header.Get("Location"))
		}
		if response.StatusCode/100 != 2 {
			return nil, refusal{response.StatusCode, strings.TrimSpace(fmt.Sprintf("HTTP %d: %.300s", response.StatusCode, body))}
		}
		if r.Error.text != "" {
			if problem, err := field(body, r.Error.fill(call, e.scope())); err != nil {
				return nil, err
			} else if text := problem.String(); text != "" && problem.Type != gjson.False {
				return nil, refusal{response.StatusCode, text}
			}
		}
		return body, nil
	}
}

func (e *endpoint) send(ctx context.Context, r request, target *url.URL, call variables) (*http.Response, error) {
	body := r.Body.fill(call, e.scope())
	verb := cmp.Or(string(r.Method), http.MethodGet)
	if r.Method == "" && r.Body.text != "" {
		verb = http.MethodPost
	}
	outgoing, err := http.NewRequestWithContext(ctx, verb, target.String(), nil)
	if err != nil {
		return nil, unsentError{err}
	}
	// When a connection breaks, net/http repeats a GET, and any request with an idempotency key, unless
	// it has a body that cannot be read twice. Some systems write on a GET.
	if body != "" || verb == http.MethodGet || len(r.Headers) > 0 {
		outgoing.Body, outgoing.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	}
	if body == "" && verb != http.MethodGet {
		// Otherwise an empty body goes out in chunks, which simple servers mishandle.
		outgoing.TransferEncoding = []string{"identity"}
	}
	for name, value := range r.Headers {
		outgoing.Header.Set(name, value.fill(call, e.scope()))
	}
	return e.transport.RoundTrip(outgoing)
}

func hasStatus(err error, statuses []int) bool {
	answer, ok := errors.AsType[refusal](err)
	return ok && slices.Contains(statuses, answer.status)
}
