package report

import (
	"strings"
	"testing"
)

func FuzzReplaceFlags(f *testing.F) {
	for _, seed := range []string{"", "go.etcd.io/raft/v3=/a,b c,example.com/x=/x", "m=,n=/a=b,", "seeded bug conflict-kept"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, replace string) {
		flags := replaceFlags(replace)
		if !strings.HasSuffix(replace, strings.Join(flags, ",")) {
			t.Fatalf("%q was split into %q", replace, flags)
		}
		for _, flag := range flags {
			if strings.Index(flag, "=") < 1 {
				t.Fatalf("%q is not MODULE=DIR", flag)
			}
		}
	})
}
