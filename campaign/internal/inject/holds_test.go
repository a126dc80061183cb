package inject

import (
	"testing"
	"time"
)

func TestHoldsAddUpWithinTheSpan(t *testing.T) {
	at := func(seconds int64) time.Time { return time.Unix(seconds, 0) }
	var h holds
	for _, one := range [][3]int64{{1, 0, 2}, {1, 5, 10}, {1, 11, 2}, {1, 14, 3}, {2, 18, 9}, {1, 28, 9}} {
		h.addDelay(hold{int(one[0]), at(one[1]), time.Duration(one[2]) * time.Second})
	}
	if got := h.between(1, at(10), at(30)); got != (5+2+3+2)*time.Second {
		t.Errorf("got %s", got)
	}
}

func TestAPausedNodeHearsAnOrderWhenItWakes(t *testing.T) {
	at := func(millis int) time.Time { return time.UnixMilli(int64(millis)) }
	for name, c := range map[string]struct {
		pauses []hold
		until  int
	}{
		"no pause":                 {nil, 1300},
		"a pause of another node":  {[]hold{{2, at(1000), time.Second}}, 1300},
		"a pause that is over":     {[]hold{{1, at(0), time.Second}}, 1300},
		"a pause during the stall": {[]hold{{1, at(1100), time.Second}}, 1300},
		"a pause just before":      {[]hold{{1, at(999), time.Second}}, 2299},
		"a pause just after":       {[]hold{{1, at(1001), time.Second}}, 2301},
		"two pauses that overlap":  {[]hold{{1, at(1000), time.Second}, {1, at(1500), time.Second}}, 2800},
	} {
		in := Injector{holds: holds{pauses: c.pauses}}
		in.holds.addOrder(order{hold: hold{1, at(1000), 300 * time.Millisecond}})
		if got := in.HeldUntil(); !got.Equal(at(c.until)) {
			t.Errorf("%s: held until %d, want %d", name, got.UnixMilli(), c.until)
		}
	}
}
