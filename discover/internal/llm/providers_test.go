package llm

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestGLMIsToldNotToThinkUnlessItMust(t *testing.T) {
	var told []bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		told = append(told, strings.Contains(string(body), `"thinking":{"type":"disabled"}`))
		if told[len(told)-1] && strings.Contains(string(body), "stubborn") {
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(w, `{"error":{"message":"thinking cannot be disabled"}}`)
			return
		}
		fmt.Fprint(w, `{"choices":[]}`)
	}))
	defer server.Close()
	for model, want := range map[string][]bool{"other": {false}, "z-ai/GLM-4.7": {true}, "glm-stubborn": {true, false}} {
		told = nil
		if _, err := (&Client{BaseURL: server.URL, Model: model, Timeout: time.Minute}).Ask(t.Context(), nil); err != nil || !slices.Equal(told, want) {
			t.Errorf("%s was told %v, and gave %v", model, told, err)
		}
	}
}

func TestAnAzureAddressKeepsItsQueryAndGetsTheKey(t *testing.T) {
	var got string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got = r.URL.String() + " " + r.Header.Get("Api-Key")
		fmt.Fprint(w, `{"choices":[]}`)
	}))
	defer server.Close()
	for path, want := range map[string]string{
		"/d/m?api-version=1":                  "/d/m/chat/completions?api-version=1 " + key,
		"/d/m/chat/completions?api-version=1": "/d/m/chat/completions?api-version=1 " + key,
		"/v1/":                                "/v1/chat/completions ",
	} {
		if _, err := (&Client{BaseURL: server.URL + path, Key: key, Timeout: time.Minute}).Ask(t.Context(), nil); err != nil || got != want {
			t.Errorf("%s gave %q, %v", path, got, err)
		}
	}
}

func TestAzuresKeyDoesNotFollowARedirectToAnotherHost(t *testing.T) {
	var keys []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if keys = append(keys, r.Header.Get("Api-Key")); len(keys) == 1 {
			http.Redirect(w, r, "http://"+strings.Replace(r.Host, "127.0.0.1", "localhost", 1)+r.URL.String(), http.StatusTemporaryRedirect)
			return
		}
		fmt.Fprint(w, `{"choices":[]}`)
	}))
	defer server.Close()
	_, err := (&Client{BaseURL: server.URL + "?api-version=1", Key: key, Timeout: time.Minute}).Ask(t.Context(), nil)
	if err != nil || !slices.Equal(keys, []string{key, ""}) {
		t.Errorf("sent %q, and got %v", keys, err)
	}
}
