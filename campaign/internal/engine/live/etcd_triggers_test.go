package live_test

import (
	"strings"
	"testing"

	"conan.example/conan/internal/history"
)

func (e *etcdCluster) holds(node int, value string) bool {
	replica, err := e.Clients[node-1].Replica(e.t.Context())
	return err == nil && strings.HasPrefix(replica.Data["k"], value+" ")
}

func TestTriggerOnOnePeerLeavesTheOtherAlone(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{trigger: {when: before, role: leader, op: send, message: MsgApp, peer: n3, count: 100000}}, drop")
	e.put(1, "first")
	e.put(2, "second")
	e.eventually("n2 applied both writes", func() bool { return e.holds(2, "second") })
	if e.holds(3, "first") || e.holds(3, "second") {
		t.Error("n3 got a write")
	}
}

func TestStallAtAMarkerHoldsOnlyTheNamedNode(t *testing.T) {
	e := bootEtcd(t)
	e.inject("{trigger: {point: raftBeforeSave, node: n3}}, {stall: {time: 2m}}")
	e.eventually("n3 stalled", func() bool { return !e.Injector.BusyUntil().IsZero() })
	e.put(1, "first")
	e.put(2, "second")
	if e.holds(3, "second") {
		t.Error("n3 applied a write while its Raft loop stood still")
	}
}

func TestCrashAtAMarkerWaitsForTheStallBeforeIt(t *testing.T) {
	e := bootEtcd(t)
	before := e.PID(3)
	e.inject("{trigger: {point: raftBeforeSave, node: n3}}, {stall: {time: 3s}}, {restart: {node: self}}")
	e.eventually("n3 stalled", func() bool { return !e.Injector.BusyUntil().IsZero() })
	if e.PID(3) != before {
		t.Error("n3 was killed at the start of the stall")
	}
	e.eventually("n3 had a new process", func() bool { pid := e.PID(3); return pid != before && pid != 0 })
}

func TestSequenceGoesOnPastATriggerThatTimesOut(t *testing.T) {
	e := bootEtcd(t)
	first, second := e.PID(2), e.PID(3)
	e.inject("{trigger: {when: before, role: leader, op: send, message: MsgTimeoutNow, within: 200ms}}, {restart: {node: n2}}, " +
		"{wait: {time: 1ms}}, {restart: {node: n3}}")
	e.eventually("n3 was restarted", func() bool { return e.PID(3) != second })
	if e.PID(2) != first || e.do(1, 60*election, history.Call{Kind: history.Get, Key: "k"}).Outcome != history.OK {
		t.Error("the fault of a trigger that never matched was run")
	}
}
