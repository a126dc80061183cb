package trace

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

func TestKeyEventsAreThoseThatOnlyTheTroubleHad(t *testing.T) {
	var trace Trace
	add := func(kind, name, function, text string) {
		e := newEvent(kind, 1, time.Duration(len(trace.Events))*time.Second, name, text)
		e.Seq, e.function = int64(len(trace.Events)+1), function
		trace.Events = append(trace.Events, e)
	}
	usual := func() {
		add(Point, "wal.go:1", "save", "a usual point")
		add(Received, "Append", "", "a usual message")
		add(Disk, diskRemove, "purge", "a usual removal")
	}
	usual()
	add(Fault, "restart", "", "the fault")
	usual()
	add(Point, "snap.go:1", "restore", "a new point")
	add(Point, "snap.go:2", "restore", "another point of that function")
	add(Point, "snap.go:2", "restore", "and again")
	add(Received, "Vote", "", "a vote")
	add(Received, "Snapshot", "", "a new message")
	add(Disk, "disk-sync", "", "a sync")
	add(Disk, diskRemove, "release", "a new removal")
	usual()

	var got []string
	for _, e := range trace.Focus(check.Violation{}, nil) {
		got = append(got, e.Text)
	}
	if want := []string{"the fault", "a new point", "a new message", "a new removal"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestVotesWithoutATermAreEvidenceOnlyDuringTheElection(t *testing.T) {
	vote := func(text string) *Event { return newEvent(Received, 1, 0, "Vote", text) }
	trace := Trace{Events: []*Event{
		vote("before"), roleEvent(2, 0, record.Candidate, 5), vote("during"), roleEvent(2, 0, record.Leader, 5), vote("after"),
	}}
	for i, e := range trace.Events {
		e.Seq = int64(i + 1)
	}
	if got := trace.evidenceOf(check.Violation{Term: 5}); !slices.Equal(got, trace.Events[1:4]) {
		t.Errorf("got %v", got)
	}
}

func TestARemovedCommitShowsAtTheNodeThatCutItsLog(t *testing.T) {
	var trace Trace
	add := func(node int, kind, text string, index uint64, entries int64) {
		e := newEvent(kind, node, time.Duration(len(trace.Events))*time.Second, "Append", text)
		e.Seq, e.Index, e.Entries = int64(len(trace.Events)+1), index, entries
		trace.Events = append(trace.Events, e)
	}
	add(3, Received, "the entry", 19, 1)
	add(3, Commit, "its commit", 20, 0)
	add(3, Received, "a usual append", 20, 1)
	add(1, Truncation, "a harmless cut", 13, 0)
	add(3, Received, "the conflicting append", 13, 1)
	add(3, Received, "an empty append", 20, 0)
	add(3, Truncation, "the removal", 14, 0)
	add(1, Commit, "a later commit", 20, 0)

	removed := check.Violation{Cause: check.Cause{Kind: check.CommitsRemoved}, Index: 20}
	if node, at, _ := trace.FailedAt(removed); node != 3 || at != 6*time.Second {
		t.Errorf("failed on n%d at %v", node, at)
	}
	if key := trace.Focus(removed, nil); !slices.Contains(key, trace.Events[4]) || slices.Contains(key, trace.Events[7]) {
		t.Errorf("got %v", key)
	}
}

func TestAWatchFailsAtItsNoticeAndNotAtItsEnd(t *testing.T) {
	written := []history.Version{{Key: "k", Value: "a", Revision: 2}}
	put := history.Operation{
		Call:  history.Call{Kind: history.Put, Key: "k", Value: "a"},
		Reply: history.Reply{Outcome: history.OK, Detail: &history.Detail{Revision: 2, Wrote: written}},
	}
	twice := []history.Notice{{Time: time.Second, Events: written}, {Time: 7 * time.Second, Events: written}}
	watch := history.Operation{
		Node: 1, End: time.Minute, Call: history.Call{Kind: history.Watch, At: 2},
		Reply: history.Reply{Outcome: history.OK, Detail: &history.Detail{Notices: twice}},
	}
	h := history.History{put, watch, watch}
	found := check.Features(h)
	if len(found) != 1 {
		t.Fatalf("got %+v", found)
	}
	trace := Trace{Events: callEvents(h, found)}
	slices.SortStableFunc(trace.Events, func(a, b *Event) int { return cmp.Compare(a.at, b.at) })

	if _, at, _ := trace.FailedAt(found[0]); at != 7*time.Second {
		t.Errorf("failed at %v", at)
	}
	var got []time.Duration
	for _, e := range trace.Focus(found[0], nil) {
		got = append(got, e.at)
	}
	if want := []time.Duration{0, time.Second, 7 * time.Second}; !slices.Equal(got, want) {
		t.Errorf("the key events are at %v, want %v", got, want)
	}
}
