package etcd

import "testing"

func TestOnlyAListenerThatEndsWithItsServerIsExpected(t *testing.T) {
	for cause, want := range map[string]bool{"server is stopping": true, "accept tcp: too many open files": false} {
		line := `{"level":"fatal","caller":"etcdmain/etcd.go:172","msg":"listener failed","error":"` + cause + `"}`
		if got := stoppedWhileStarting.MatchString(line); got != want {
			t.Errorf("%s: expected is %t", line, got)
		}
	}
}
