package round

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestOnlyMessagesThatGoOnAndOnAreAStorm(t *testing.T) {
	for name, test := range map[string]struct {
		inSecond func(second int) uint64
		storm    bool
	}{
		"heartbeats":            {func(int) uint64 { return 100 }, false},
		"bursts of catching up": {func(second int) uint64 { return uint64(second%3) * 5000 }, false},
		"a loop":                {func(second int) uint64 { return uint64(second/10) * 5000 }, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			began, total := time.Now(), uint64(0)
			if got := awaitStorm(ctx, time.Second, func() uint64 {
				total += test.inSecond(int(time.Since(began).Seconds()))
				return total
			}); got != test.storm {
				t.Errorf("%s: a storm is %v", name, got)
			}
		})
	}
}
