package inject

import (
	"testing"
	"time"
)

func TestHoldsAddUpWithinTheSpan(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	var h holds
	for _, one := range [][3]int64{{1, 0, 2}, {1, 5, 10}, {1, 11, 2}, {1, 14, 3}, {2, 18, 9}, {1, 28, 9}} {
		h.add(int(one[0]), at(one[1]), time.Duration(one[2])*time.Second)
	}
	if got := h.between(1, at(10), at(30)); got != (5+2+3+2)*time.Second {
		t.Errorf("got %s", got)
	}
}
