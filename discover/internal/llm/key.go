package llm

import (
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"

	"conan.example/conan/internal/exit"
)

// CheckKeyMayGo returns an error if a key that is sent to address would cross a network unencrypted.
func CheckKeyMayGo(address *url.URL) error {
	if address.Scheme == "https" || isLoopback(address.Hostname()) {
		return nil
	}
	return keyWouldLeak(address.Host)
}

func keyWouldLeak(host string) error {
	return exit.Inputf("OPENAI_API_KEY would go to %s over plain HTTP, where others can read it; use https, or unset the key if the server needs none", host)
}

func isLoopback(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// A keyGuard sees every request, also those that follow a redirect: net/http keeps the key on one from https to http.
type keyGuard struct {
	// local carries the key over plain HTTP, and usual carries everything else.
	local, usual http.RoundTripper
}

// The local transport uses no proxy, and checks the address that a name resolves to.
var guarded = &http.Client{Transport: keyGuard{
	local: &http.Transport{DialContext: (&net.Dialer{Control: onlyLoopback}).DialContext},
	usual: http.DefaultTransport,
}}

func onlyLoopback(_, address string, _ syscall.RawConn) error {
	if host, _, _ := net.SplitHostPort(address); !isLoopback(host) {
		return keyWouldLeak(address)
	}
	return nil
}

func (g keyGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	request = withAzureKey(request)
	if request.URL.Scheme == "https" || !strings.HasPrefix(request.Header.Get("Authorization"), "Bearer ") {
		return g.usual.RoundTrip(request)
	}
	if err := CheckKeyMayGo(request.URL); err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return g.local.RoundTrip(request)
}
