package live_test

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets"
)

// These tests watch each fault through etcd's own API, logs and processes, never through the injector.

// Slow enough that a busy machine causes no election of its own.
const election = time.Second

var etcdLab = sync.OnceValues(func() (*lab.Lab, error) { return open("etcd") })

func open(target string) (*lab.Lab, error) {
	described, err := targets.Resolve(target)
	if err != nil {
		return nil, err
	}
	return lab.Open(context.Background(), lab.Options{System: described, Wish: lab.OnlyLive})
}

func etcdInput(t *testing.T) (*lab.Lab, engine.Input) {
	t.Parallel()
	l, err := etcdLab()
	if err != nil {
		t.Fatal(err)
	}
	input := l.Input(3)
	input.Timing, input.Seed = system.Timing{Heartbeat: 50 * time.Millisecond, Election: election}, 1
	return l, input
}

type etcdCluster struct {
	*live.Cluster
	t   *testing.T
	lab *lab.Lab
}

// bootEtcd returns three nodes, led by n1.
func bootEtcd(t *testing.T) *etcdCluster { return bootEtcdIn(t, engine.DefaultProfile) }

func bootEtcdIn(t *testing.T, profile string) *etcdCluster {
	l, input := etcdInput(t)
	input.Profile = profile
	c, err := l.Boot(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	e := &etcdCluster{c, t, l}
	if !e.status(1).Leader {
		t.Fatal("n1 does not lead after the boot")
	}
	return e
}

// PID is 0 for a node that is down.
func (e *etcdCluster) PID(node int) int {
	if process, up := e.Process(node).(interface{ PID() int }); up {
		return process.PID()
	}
	return 0
}

func (e *etcdCluster) inject(steps string) {
	sequence, err := fault.Parse("[" + steps + "]")
	if err != nil {
		e.t.Fatal(err)
	}
	e.Inject(sequence)
	e.t.Cleanup(func() { e.Injector.Heal() })
}

func (e *etcdCluster) do(node int, timeout time.Duration, call history.Call) history.Reply {
	ctx, cancel := context.WithTimeout(e.t.Context(), timeout)
	defer cancel()
	return e.Clients[node-1].Do(ctx, call)
}

func (e *etcdCluster) tryPut(node int, value string) bool {
	return e.do(node, election/2, history.Call{Kind: history.Put, Key: "k", Value: value}).Outcome == history.OK
}

func (e *etcdCluster) put(node int, value string) {
	e.t.Helper()
	if reply := e.do(node, time.Minute, history.Call{Kind: history.Put, Key: "k", Value: value}); reply.Outcome != history.OK {
		e.t.Fatalf("put through n%d: %s", node, reply.Error)
	}
}

func (e *etcdCluster) get(node int) string {
	return e.do(node, time.Minute, history.Call{Kind: history.Get, Key: "k"}).Read
}

// status is zero for a node that does not answer.
func (e *etcdCluster) status(node int) system.Status {
	ctx, cancel := context.WithTimeout(e.t.Context(), election)
	defer cancel()
	status, _ := e.Clients[node-1].Status(ctx)
	return status
}

func (e *etcdCluster) eventually(what string, holds func() bool) {
	e.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			e.t.Fatalf("it never happened that %s", what)
		}
	}
}

const forwardedWrite = "{trigger: {when: before, role: follower, op: send, message: MsgProp}}, "

func TestDelayedMessageArrivesAfterALaterOne(t *testing.T) {
	e := bootEtcd(t)
	e.inject(forwardedWrite + "{delay: {time: 3s}}")
	if e.tryPut(2, "first") {
		t.Fatal("the held write went through at once")
	}
	e.put(2, "second")
	e.eventually("the first write overwrote the second", func() bool { return e.get(1) == "first" })
}

func TestPapersDelayLetsNothingOvertake(t *testing.T) {
	e := bootEtcdIn(t, engine.PaperProfile)
	e.inject(forwardedWrite + "{delay: {time: 800ms}}")
	if e.tryPut(2, "first") {
		t.Fatal("the held write went through at once")
	}
	e.put(2, "second")
	if replica, err := e.Clients[1].Replica(t.Context()); err != nil || !strings.HasPrefix(replica.Data["k"], "second (version 2,") {
		t.Errorf("the writes did not arrive in order: %v, %v", replica, err)
	}
}

func TestDroppedMessageNeverArrives(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{trigger: {when: before, role: leader, op: receive, message: MsgProp}}, drop")
	e.tryPut(2, "lost")
	e.put(2, "kept")
	if replica, err := e.Clients[1].Replica(t.Context()); err != nil || !strings.HasPrefix(replica.Data["k"], "kept (version 1,") {
		t.Errorf("got %v, %v", replica, err)
	}
}

func TestDroppedSnapshotIsSentAgain(t *testing.T) {
	e := bootEtcd(t)
	restart := e.Kill(3)
	for range 60 {
		e.put(1, "filler")
	}
	e.put(1, "last")
	e.inject("{trigger: {when: before, role: leader, op: send, message: MsgSnap}}, drop")
	restart()
	e.eventually("n3 caught up", func() bool { return e.get(3) == "last" })
	if e.Injector.BusyUntil().IsZero() {
		t.Error("no snapshot was dropped")
	}
}

func TestRaisedTermShowsInTheStatus(t *testing.T) {
	e := bootEtcd(t)
	before := e.status(1).Term
	e.inject("{trigger: {when: before, role: leader, op: send, message: MsgHeartbeat}}, {term: {by: 100}}")
	e.eventually("every node reached the forged term", func() bool {
		return min(e.status(1).Term, e.status(2).Term, e.status(3).Term) >= before+100
	})
}

func TestDuplicateArrivesAgain(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{trigger: {when: before, role: leader, op: send, message: MsgTimeoutNow}}, {duplicate: {time: 500ms}}")
	if err := e.Clients[0].(system.Mover).MoveLeader(t.Context(), e.Clients[1]); err != nil {
		t.Fatal(err)
	}
	e.eventually("n2 logged the message a second time", func() bool {
		log, _ := e.Log(2)
		return bytes.Contains(log, []byte("received MsgTimeoutNow")) && bytes.Contains(log, []byte("ignored a MsgTimeoutNow message with lower term"))
	})
}

func TestStalledLeaderIsReplacedThoughItsProcessAnswers(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{trigger: {when: after, role: leader, op: send}}, {stall: {time: 2m}}")
	e.eventually("n2 or n3 led", func() bool { return e.status(2).Leader || e.status(3).Leader })
	e.eventually("n1 answered, and still took itself for the leader", func() bool { return e.status(1).Leader })
}

func TestRestartedNodeHasANewProcessAndItsOldData(t *testing.T) {
	e := bootEtcd(t)
	e.put(2, "old")
	before := [3]int{e.PID(1), e.PID(2), e.PID(3)}
	// All of them, so that the data can only have come from a disk.
	e.inject("{trigger: {when: after, role: leader, op: receive}}, {restart: {node: self}}, {restart: {node: n2}}, {restart: {node: n3}}")
	for i, old := range before {
		e.eventually("a new process ran", func() bool { return e.PID(i+1) != old && e.PID(i+1) != 0 })
	}
	e.eventually("the data came back", func() bool { return e.get(2) == "old" })
	events := e.Monitor.Events(e.Record.Began)
	if !slices.ContainsFunc(events.Restores, func(r record.Restore) bool { return r.Voted }) || len(check.Safety(events)) > 0 {
		t.Errorf("after the votes %v the nodes started with %v", events.Votes, events.Restores)
	}
}

func TestOnlyASignalThatNobodySendsIsTheNodesFault(t *testing.T) {
	e := bootEtcd(t)
	for node, signal := range map[int]syscall.Signal{2: syscall.SIGTERM, 3: syscall.SIGABRT} {
		if err := syscall.Kill(e.PID(node), signal); err != nil {
			t.Fatal(err)
		}
		e.eventually("the node ended", func() bool { return e.PID(node) == 0 })
	}
	exits := e.Stop().Exits
	if len(exits) != 2 || slices.ContainsFunc(exits, func(exit record.Exit) bool { return exit.External != (exit.Node == 2) }) {
		t.Errorf("got %+v", exits)
	}
}

func TestPartitionedLeaderIsReplacedAndStillHasClients(t *testing.T) {
	e := bootEtcd(t)
	term := e.status(1).Term
	e.inject("{partition: {node: leader, duration: 2m}}")
	e.eventually("n2 or n3 led", func() bool { return e.status(2).Leader || e.status(3).Leader })
	e.eventually("n1 stepped down without hearing of the new term", func() bool { return e.status(1) == system.Status{Term: term} })
}

func TestPartitionKeepsCompanionsTogether(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{partition: {node: leader, with: [n2], duration: 2m}}")
	e.put(2, "a majority")
	if e.tryPut(3, "cut") {
		t.Error("a write got through the node on the far side")
	}
}

func TestPausedNodeIsSilentThenGoesOn(t *testing.T) {
	e := bootEtcd(t)
	pid := e.PID(2)
	e.inject("{pause: {node: n2, duration: 3s}}")
	e.eventually("n2 fell silent", func() bool { return e.status(2) == system.Status{} })
	e.eventually("the same process answered again", func() bool { return e.status(2).Term > 0 && e.PID(2) == pid })
}

func TestNetLossCutsOneNodeOnly(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{netloss: {node: n3, percent: 100, duration: 2m}}")
	e.put(2, "through")
	if e.tryPut(3, "cut") {
		t.Error("a write got through the node that loses every packet")
	}
}

func TestNetDelaySlowsAWrite(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{netdelay: {node: n3, time: 200ms, duration: 2m}}")
	began := time.Now()
	e.put(3, "slow")
	if took := time.Since(began); took < 400*time.Millisecond {
		t.Errorf("a write that crosses the link twice took %s", took)
	}
}

func TestRoundRecordsAndHeals(t *testing.T) {
	l, input := etcdInput(t)
	sequence, err := fault.Parse(`[{restart: {node: follower, down: 100ms}},
		{trigger: {when: before, role: leader, op: send, message: MsgTimeoutNow}}, drop]`)
	if err != nil {
		t.Fatal(err)
	}
	input.Timing.Election, input.Sequence = election/2, sequence
	result := l.Judge(input, l.Engine.Run(t.Context(), input))
	if len(result.Violations) > 0 || result.Inconclusive != "" || result.Recovery.Stage() != record.Healthy {
		t.Fatalf("%+v", result.Verdict)
	}
	if result.StepsReached != 1 || len(result.Fired) != 1 || result.Fired[0].Node == 1 {
		t.Errorf("reached %d steps, and fired %+v", result.StepsReached, result.Fired)
	}
	if len(result.History) == 0 || len(result.Commits) == 0 || len(result.Roles) == 0 || len(result.Votes) == 0 {
		t.Errorf("%d operations, %d commits, %d role changes, %d votes", len(result.History), len(result.Commits), len(result.Roles), len(result.Votes))
	}
	for number, site := range fault.Sites() {
		if site.Role != fault.Candidate && result.Traffic.Messages[number] == [64]uint64{} {
			t.Errorf("no message passed %v", site)
		}
	}
}
