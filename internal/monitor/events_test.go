package monitor

import (
	"sync/atomic"
	"testing"
	"time"

	"conan.example/conan/internal/protocol"
)

func newMonitor(t *testing.T) *Monitor {
	m, err := New(t.TempDir(), 1, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func TestNoEventIsLostUnsaid(t *testing.T) {
	const many = 100_000
	m := newMonitor(t)
	for index := range uint64(many) {
		m.files[0].append(entry{tag: uint64(protocol.Event_EVENT_COMMIT), subject: index})
	}
	if events := m.Events(time.Time{}); len(events.Commits) != many || events.Overflowed {
		t.Errorf("%d commits, overflowed %t", len(events.Commits), events.Overflowed)
	}
	atomic.StoreUint64(&m.files[0].words[headAt], capacity+1)
	if !m.files[0].overflowed() {
		t.Error("a full log is not noticed")
	}
}

func TestOnlyTheClustersInstanceCounts(t *testing.T) {
	commit := func(instance uint64) entry { return entry{tag: instance<<32 | uint64(protocol.Event_EVENT_COMMIT)} }
	heard := func(instance uint64) entry { return entry{tag: instance<<32 | uint64(eventHeard)} }
	start := entry{tag: uint64(eventStart)}
	for name, c := range map[string]struct {
		log     []entry
		commits int
		several bool
	}{
		"one in each process":            {[]entry{start, commit(1), heard(1), start, commit(2)}, 2, false},
		"an idle one":                    {[]entry{start, commit(1), commit(2), commit(2), heard(2)}, 2, false},
		"a kill before the real one ran": {[]entry{start, commit(1), commit(2), heard(2), start, commit(3)}, 1, false},
		"two groups":                     {[]entry{start, commit(1), heard(1), commit(2), heard(2)}, 2, true},
		"two, and no peer":               {[]entry{start, commit(1), commit(2)}, 2, true},
	} {
		m := newMonitor(t)
		for _, r := range c.log {
			m.files[0].append(r)
		}
		if events := m.Events(time.Time{}); len(events.Commits) != c.commits || events.GroupsMixed != c.several {
			t.Errorf("%s: %+v", name, events)
		}
	}
}
