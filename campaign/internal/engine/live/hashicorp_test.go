package live_test

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/lab"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

// These tests judge a fault by what clients and the library's own log show, never by the injector's
// record. A slow machine can only make them wait longer.
const (
	nodes    = 3
	patience = time.Minute
)

// An append and its response each pass two trigger points at which they can still be changed.
var appendPath = []string{
	"role: leader, op: send, message: AppendEntriesRequest",
	"role: follower, op: receive, message: AppendEntriesRequest",
	"role: follower, op: send, message: AppendEntriesResponse",
	"role: leader, op: receive, message: AppendEntriesResponse",
}

var hashicorpLab = sync.OnceValues(func() (*lab.Lab, error) { return open("hashicorp-raft") })

type running struct {
	*live.Cluster
	t    *testing.T
	heal func()
}

func boot(t *testing.T) *running {
	if testing.Short() {
		t.Skip("boots a cluster")
	}
	l, err := hashicorpLab()
	if err != nil {
		t.Fatal(err)
	}
	c, err := l.Boot(t.Context(), l.Input(nodes))
	if err != nil {
		t.Fatal(err)
	}
	r := &running{c, t, sync.OnceFunc(func() { c.Injector.Heal() })}
	t.Cleanup(func() { r.heal(); c.Close() })
	return r
}

func (r *running) leader() int { return max(1, r.Monitor.Leader(fault.Trigger{}.InGroup)) }

func (r *running) inject(format string, args ...any) {
	sequence, err := fault.Parse(fmt.Sprintf(format, args...))
	if err != nil {
		r.t.Fatal(err)
	}
	r.Inject(sequence)
}

// always runs a fault on every message at a trigger point.
func (r *running) always(point, step string) {
	r.inject("[{trigger: {when: before, %s, count: 100000}}, {%s}]", point, step)
}

func (r *running) eventually(what string, holds func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("waited %s for %s", patience, what)
		}
	}
}

func (r *running) put(value string, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(r.t.Context(), timeout)
	defer cancel()
	return r.Clients[r.leader()-1].Do(ctx, history.Call{Kind: history.Put, Key: "k", Value: value}).Outcome == history.OK
}

func (r *running) mustPut(value string) {
	r.eventually("a write", func() bool { return r.put(value, 2*time.Second) })
}

func (r *running) holders(value string) (count int) {
	for _, client := range r.Clients {
		if replica, err := client.Replica(r.t.Context()); err == nil && replica.Data["k"] == value {
			count++
		}
	}
	return count
}

func (r *running) term() (highest uint64) {
	for _, client := range r.Clients {
		status, _ := client.Status(r.t.Context())
		highest = max(highest, status.Term)
	}
	return highest
}

func (r *running) logged(text string) bool {
	for node := 1; node <= nodes; node++ {
		if log, _ := r.Log(node); bytes.Contains(log, []byte(text)) {
			return true
		}
	}
	return false
}

func (r *running) awaitLog(text string) {
	r.t.Helper()
	r.eventually("a node to log "+text, func() bool { return r.logged(text) })
}

func alongAppendPath(t *testing.T, test func(r *running, point string)) {
	for _, point := range appendPath {
		t.Run(point, func(t *testing.T) { test(boot(t), point) })
	}
}

func TestDropStopsWritesUntilHealed(t *testing.T) {
	alongAppendPath(t, func(r *running, point string) {
		r.always(point, "drop: {}")
		if r.put("lost", 300*time.Millisecond) || r.holders("lost") > 0 {
			r.t.Error("a write was committed")
		}
		r.awaitLog("connection reset by peer (injected by Conan)")
		r.heal()
		r.mustPut("healed")
		r.eventually("every replica to catch up", func() bool { return r.holders("healed") == nodes })
	})
}

func TestDropSparesOtherPeers(t *testing.T) {
	alongAppendPath(t, func(r *running, point string) {
		// The messages between n1, which leads first, and n3.
		ends := ", node: n1, peer: n3"
		if strings.Contains(point, "follower") {
			ends = ", node: n3, peer: n1"
		}
		r.always(point+ends, "drop: {}")
		r.eventually("a lost message", func() bool { return r.logged("injected by Conan") || r.leader() != 1 })
		r.mustPut("through-n2")
		if log, _ := r.Log(1); regexp.MustCompile(`Voter n2 .*injected by Conan`).Match(log) {
			r.t.Errorf("a message of n2's was lost:\n%s", log)
		}
	})
	t.Run("the wrong peer", func(t *testing.T) {
		r := boot(t)
		r.always(appendPath[1]+", node: n3, peer: n2", "drop: {}")
		r.mustPut("everywhere")
		r.eventually("every replica to catch up", func() bool { return r.holders("everywhere") == nodes || r.leader() == 2 })
	})
}

func TestTheFirstNodeLeadsFirst(t *testing.T) {
	events := boot(t).Monitor.Events(time.Now())
	first := events.Roles[slices.IndexFunc(events.Roles, func(c record.RoleChange) bool { return c.Role == record.Leader })]
	if first.Node != 1 {
		t.Errorf("n%d led first", first.Node)
	}
	if !slices.ContainsFunc(events.Votes, func(v record.Vote) bool { return v.Candidate == 1 && v.Term == first.Term }) {
		t.Errorf("it won term %d with none of the votes %v", first.Term, events.Votes)
	}
}

func TestDelaySlowsWrites(t *testing.T) {
	const delay = 150 * time.Millisecond
	alongAppendPath(t, func(r *running, point string) {
		r.always(point, "delay: {time: "+delay.String()+"}")
		r.eventually("a write", func() bool {
			began := time.Now()
			written := r.put("late", patience)
			if took := time.Since(began); written && took < delay {
				r.t.Errorf("a write took only %s", took)
			}
			return written
		})
	})
}

func TestLaterAppendsOvertakeADelayButNotAStall(t *testing.T) {
	const first = "[{trigger: {when: before, %s}}, {%s: {time: 10m}}]"
	t.Run("delay", func(t *testing.T) {
		r := boot(t)
		r.inject(first, appendPath[1], "delay")
		r.mustPut("later")
		r.eventually("the leader to reconnect", func() bool { return r.holders("later") == nodes })
	})
	t.Run("stall", func(t *testing.T) {
		r := boot(t)
		r.inject(first, appendPath[1], "stall")
		r.mustPut("later")
		r.awaitLog("failed to appendEntries") // the leader has reconnected, to no avail
		if r.holders("later") == nodes {
			t.Error("the stalled node applied a later write")
		}
	})
}

func TestForgedTerm(t *testing.T) {
	alongAppendPath(t, func(r *running, point string) {
		r.always(point, "term: {by: 1000000}")
		r.awaitLog("peer has newer term")
		// The library adopts the term of a request, but only steps down at that of a response.
		if slices.Index(appendPath, point) < 2 {
			r.eventually("the term to spread", func() bool { return r.term() > 1000000 })
		}
	})
}

func TestDuplicateVoteRequestArrivesTwice(t *testing.T) {
	// A node gives its vote only once it has timed out itself, so the voter is a candidate too.
	for _, point := range []string{"role: candidate, op: send", "role: candidate, op: receive"} {
		t.Run(point, func(t *testing.T) {
			r := boot(t)
			r.always(point+", message: RequestVoteRequest", "duplicate: {time: 10ms}")
			r.eventually("a vote to be asked for twice", func() bool {
				defer r.Kill(r.leader())()
				time.Sleep(500 * time.Millisecond)
				return r.logged("duplicate requestVote from")
			})
		})
	}
}

func TestLostHeartbeatsFailOnTheFastPath(t *testing.T) {
	r := boot(t)
	r.always("role: follower, op: receive, message: HeartbeatRequest", "drop: {}")
	r.awaitLog("failed to heartbeat")
	r.awaitLog("injected by Conan")
	r.mustPut("appends-still-pass")
}

func TestLostSnapshotIsSentAgain(t *testing.T) {
	r := boot(t)
	restart := r.Kill(r.leader()%nodes + 1)
	r.inject("[{trigger: {when: before, role: follower, op: receive, message: InstallSnapshotRequest}}, drop]")
	r.eventually("the log to be cut", func() bool { return r.put("filler", time.Second) && r.logged("failed to get log") })
	r.mustPut("last")
	restart()
	r.awaitLog("injected by Conan")
	r.awaitLog("Installed remote snapshot")
	r.eventually("every replica to catch up", func() bool { return r.holders("last") == nodes })
}
