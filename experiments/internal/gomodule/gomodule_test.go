package gomodule

import (
	"strings"
	"testing"
)

func TestAFailureGivesTheGoCommandsReason(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	for flags, want := range map[string]string{"": "GOPROXY=off", "-no-such-flag": "no-such-flag"} {
		t.Setenv("GOFLAGS", flags)
		if _, err := Download(t.Context(), "example.test/none@v1.0.0"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with GOFLAGS=%s: got %v, want %s", flags, err, want)
		}
	}
}
