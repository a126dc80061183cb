package llm

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"conan.example/conan/internal/exit"
)

// A pretendNetwork opens no socket. It notes each request, and redirects the first if it has somewhere to.
type pretendNetwork struct {
	name, redirect string
	seen           *[]string
}

func (n pretendNetwork) RoundTrip(request *http.Request) (*http.Response, error) {
	*n.seen = append(*n.seen, n.name)
	answer := httptest.NewRecorder()
	if n.redirect != "" && len(*n.seen) == 1 {
		http.Redirect(answer, request, n.redirect, http.StatusTemporaryRedirect)
	} else {
		_, _ = answer.WriteString(`{"choices":[]}`)
	}
	return answer.Result(), nil
}

func TestTheKeyCrossesNoNetworkUnencrypted(t *testing.T) {
	original := guarded
	defer func() { guarded = original }()
	for _, test := range []struct {
		address, key, redirect string
		carriedBy              []string
		code                   int
	}{
		{"https://model.invalid", key, "", []string{"usual"}, exit.Clean},
		{"http://model.invalid", "", "", []string{"usual"}, exit.Clean},
		{"http://127.0.0.1:1", key, "", []string{"local"}, exit.Clean},
		{"http://[::1]:1", key, "", []string{"local"}, exit.Clean},
		{"http://LOCALHOST:1", key, "", []string{"local"}, exit.Clean}, // net/http would hand this one to HTTP_PROXY
		{"http://model.invalid", key, "", nil, exit.BadInput},
		{"http://localhost.invalid", key, "", nil, exit.BadInput},
		{"https://model.invalid", key, "http://model.invalid/v1", []string{"usual"}, exit.BadInput},
	} {
		var seen []string
		guarded = &http.Client{Transport: keyGuard{pretendNetwork{"local", test.redirect, &seen}, pretendNetwork{"usual", test.redirect, &seen}}}
		_, err := (&Client{BaseURL: test.address, Key: test.key, Timeout: time.Minute, Sleep: Sleep}).Ask(t.Context(), nil)
		if exit.Code(err) != test.code || !slices.Equal(seen, test.carriedBy) {
			t.Errorf("%+v went by %v, and gave %v", test, seen, err)
		}
	}
}

func TestLocalhostMustResolveToLoopback(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:80": true, "[::1]:80": true, "192.0.2.1:80": false} {
		if err := onlyLoopback("tcp", address, nil); (err == nil) != allowed {
			t.Errorf("%s gave %v", address, err)
		}
	}
}

func TestARefusedKeyIsBadInputWhateverItsStatus(t *testing.T) {
	for body, status := range map[string]int{
		`<html>Unauthorized</html>`:                                http.StatusUnauthorized,
		`{"error":{"message":"API key not valid"}}`:                http.StatusBadRequest,
		`[{"error":{"message":"Please pass a valid API key"}}]`:    http.StatusBadRequest,
		`{"error":{"message":"Incorrect API key provided"}}`:       http.StatusBadRequest,
		`{"error":{"message":"refused","code":"invalid_api_key"}}`: http.StatusOK,
	} {
		if _, _, requests, err := askFixed(t, status, body); exit.Code(err) != exit.BadInput || requests != 1 {
			t.Errorf("%d %s gave %v after %d requests", status, body, err, requests)
		}
	}
}
