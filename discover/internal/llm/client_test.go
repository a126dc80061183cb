package llm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/exit"
)

const key = "sk-very-secret"

type outcome struct {
	reply  Reply
	err    error
	bodies []string
	waits  []time.Duration
}

// ask talks to a server that fails each request for which status is not 200, quoting the key.
func ask(t *testing.T, message string, status func(attempt int, body string, header http.Header) int) outcome {
	var o outcome
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		o.bodies = append(o.bodies, string(body))
		if code := status(len(o.bodies), string(body), w.Header()); code != http.StatusOK {
			w.WriteHeader(code)
			fmt.Fprintf(w, `{"error":{"message":"%s %s"}}`, message, r.Header.Get("Authorization"))
			return
		}
		fmt.Fprint(w, `{"choices":[{"finish_reason":"length","message":{"content":"hello"}}],"usage":{"total_tokens":7}}`)
	}))
	defer server.Close()
	client := Client{BaseURL: server.URL, Key: key, Model: "m", AnswerTokens: 9, Timeout: time.Minute, Sleep: func(_ context.Context, wait time.Duration) error {
		o.waits = append(o.waits, wait)
		return nil
	}}
	o.reply, o.err = client.Ask(t.Context(), nil)
	if o.err != nil && strings.Contains(o.err.Error(), key) {
		t.Errorf("the key is in %q", o.err)
	}
	return o
}

// askFixed talks to a server that gives every request the same answer.
func askFixed(t *testing.T, status int, body string) (client *Client, reply Reply, requests int, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests++
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	client = &Client{BaseURL: server.URL, Timeout: time.Minute, Sleep: func(context.Context, time.Duration) error { return nil }}
	reply, err = client.Ask(t.Context(), nil)
	server.Close()
	return client, reply, requests, err
}

func always(code int) func(int, string, http.Header) int {
	return func(int, string, http.Header) int { return code }
}

func TestARefusedKeyIsNotRetried(t *testing.T) {
	if o := ask(t, "bad key", always(401)); exit.Code(o.err) != exit.BadInput || len(o.bodies) != 1 {
		t.Errorf("got %+v", o)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	o := ask(t, "slow down", func(attempt int, _ string, header http.Header) int {
		header.Set("Retry-After", "17")
		return []int{429, 200}[attempt-1]
	})
	if o.reply != (Reply{"hello", true, Tokens{Total: 7}}) || !slices.Equal(o.waits, []time.Duration{17 * time.Second}) {
		t.Errorf("got %+v", o)
	}
	o = ask(t, "tomorrow", func(_ int, _ string, header http.Header) int {
		header.Set("Retry-After", time.Now().Add(24*time.Hour).UTC().Format(http.TimeFormat))
		return 429
	})
	if o.err == nil || errors.Is(o.err, ErrUnanswered) || len(o.waits) != 0 {
		t.Errorf("a day's wait gave %+v", o)
	}
}

func TestARateLimitIsWaitedOutForAMinute(t *testing.T) {
	if o := ask(t, "slow down", always(429)); !slices.Equal(o.waits, []time.Duration{10 * time.Second, 20 * time.Second, 40 * time.Second}) {
		t.Errorf("got %+v", o)
	}
}

func TestARetryAfterThatHasPassedDoesNotShortenTheWait(t *testing.T) {
	o := ask(t, "slow down", func(_ int, _ string, header http.Header) int {
		header.Set("Retry-After", time.Now().Add(-time.Hour).UTC().Format(http.TimeFormat))
		return 429
	})
	if len(o.waits) == 0 || o.waits[0] != 10*time.Second {
		t.Errorf("got %+v", o)
	}
}

func TestWhatNoRetryMendsIsAskedOnce(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{429, `{"error":{"message":"quota","type":"insufficient_quota"}}`, "no credit"},
		{429, `{"error":{"message":"recharge","code":"1113"}}`, "no credit"},
		{400, `{"error":{"message":"filtered","code":"content_filter"}}`, "content filter"},
		{402, `{"error":{"message":"pay","code":402}}`, "no credit"},
		{200, `{"error":{"message":"pay","code":402}}`, "no credit"},
		{400, `{"error":{"message":"against policy","code":"invalid_prompt"}}`, "content filter"},
		{403, `{"error":{"message":"your input was flagged","code":403}}`, "content filter"},
		{400, `{"error":{"message":"'max_completion_tokens' is too large: the maximum context length is 9"}}`, "lower --context"},
		{400, `{"error":{"message":"max_tokens or model output limit was reached"}}`, "--answer-tokens"},
		{200, `{"choices":[{"finish_reason":"content_filter","message":{"content":""}}]}`, "content filter"},
		{200, `{"choices":[{"finish_reason":"stop","message":{"refusal":"I would rather not"}}]}`, "rather not"},
	} {
		client, reply, requests, err := askFixed(t, test.status, test.body)
		if err == nil {
			_, err = reply.Claims()
		}
		if err == nil || !strings.Contains(err.Error(), test.want) || requests != 1 || client.formatsRefused.Load() != 0 {
			t.Errorf("%s gave %v after %d requests", test.body, err, requests)
		}
	}
}

func TestOddRepliesAreRead(t *testing.T) {
	for _, test := range []struct {
		status     int
		body, want string
		requests   int
	}{
		{200, `{"choices":[{"message":{"content":[{"type":"thinking"},{"type":"text","text":"hello"}]}}]}`, "hello", 1},
		{200, `{"error":null,"choices":[{"message":{"content":"hello"}}]}`, "hello", 1},
		{200, `{"error":{"message":"the provider is down"}}`, "the provider is down", attempts},
		// A request that fails in every format says nothing of the formats.
		{400, `{"error":{"message":"this one is odd"}}`, "this one is odd", len(formats)},
	} {
		client, reply, requests, err := askFixed(t, test.status, test.body)
		if !strings.Contains(fmt.Sprint(reply.Text, err), test.want) || requests != test.requests || client.formatsRefused.Load() != 0 {
			t.Errorf("%s gave %q and %v after %d requests", test.body, reply.Text, err, requests)
		}
	}
}

func TestServerErrorsBackOffAndEnd(t *testing.T) {
	o := ask(t, "oops", always(500))
	if !errors.Is(o.err, ErrUnanswered) || !slices.Equal(o.waits, []time.Duration{time.Second / 2, time.Second, 2 * time.Second}) {
		t.Errorf("got %+v", o)
	}
}

func TestRefusedFeaturesAreGivenUp(t *testing.T) {
	for _, test := range []struct{ refused, message, then string }{
		{`"json_schema"`, "unknown type", `"json_object"`},
		{`"response_format"`, "unknown field", `"max_tokens":9`},
		{`"max_tokens"`, "use max_completion_tokens", `"max_completion_tokens":9`},
		{`"temperature"`, "'temperature' does not support 0.01", `"json_schema"`},
	} {
		o := ask(t, test.message, func(_ int, body string, _ http.Header) int {
			if strings.Contains(body, test.refused) {
				return 400
			}
			return 200
		})
		if o.err != nil || len(o.bodies) < 2 || !strings.Contains(o.bodies[len(o.bodies)-1], test.then) {
			t.Errorf("without %s: got %+v", test.refused, o)
		}
	}
	if o := ask(t, "exceeds the context size", always(400)); len(o.bodies) != 1 || !strings.Contains(o.err.Error(), "--context") {
		t.Errorf("a long request gave %+v", o)
	}
}

func TestASilentServerTimesOut(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	client := Client{BaseURL: server.URL, Timeout: 10 * time.Millisecond, Sleep: func(context.Context, time.Duration) error { return nil }}
	if _, err := client.Ask(t.Context(), nil); !errors.Is(err, ErrUnanswered) || !strings.Contains(err.Error(), "--timeout") {
		t.Errorf("got %v", err)
	}
}
