package rows

import "testing"

func TestCallsMustSucceedNowAndThen(t *testing.T) {
	for _, c := range []struct {
		made, ok, nodesPerServer int
		enough                   bool
	}{{1000, 500, 1, true}, {1000, 20, 1, false}, {1000, 20, 15, true}, {10, 0, 1, false}, {3, 0, 1, true}} {
		if err := (Calls{"cas": {Made: c.made, OK: c.ok}, "chore": {Made: 100}}).TooFew(c.nodesPerServer); (err == nil) != c.enough {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
