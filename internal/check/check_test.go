package check

import (
	"regexp"
	"strings"
	"testing"

	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

func healthyRound() Round {
	node := record.NodeState{Term: 2, Served: true, Position: 7, Data: map[string]string{"k": "v"}}
	round := Round{
		Round:    &record.Round{Booted: true, Logs: make([][]byte, 3), Recovery: record.Recovery{Nodes: []record.NodeState{node, node, node}}},
		Contract: Contract{FatalLogs: []*regexp.Regexp{regexp.MustCompile(`FATAL (.*)`)}},
	}
	round.Recovery.Nodes[0].Leader = true
	return round
}

func writeThenRead(write history.Outcome, read string) history.History {
	return history.History{
		{Call: history.Call{Kind: history.Put, Key: "k", Value: "v"}, Reply: history.Reply{Outcome: write}, Start: 1, End: 2},
		{Client: 1, Call: history.Call{Kind: history.Get, Key: "k"}, Reply: history.Reply{Outcome: history.OK, Read: read}, Start: 3, End: 4},
	}
}

const panicLog = `{"level":"info","msg":"applying"}
panic: tocommit(45) is out of range [lastIndex(0x2a)] in /dev/shm/x1/n2 [recovered]

goroutine 212 [running]:
go.uber.org/zap/zapcore.CheckWriteAction.OnWrite(0x2?, 0x2?, {0x0?, 0x0?, 0xc000322000?})
	go.uber.org/zap@v1.27.0/zapcore/entry.go:196 +0x54
go.etcd.io/etcd/server/v3/etcdserver.(*zapRaftLogger).Panicf(0x0?, {0x1211d2f?, 0x0?}, {0xc000690000?, 0x0?, 0x0?})
	go.etcd.io/etcd/server/v3@v3.7.4/etcdserver/zap_raft.go:101 +0x45
go.etcd.io/raft/v3.(*raftLog).commitTo(0xc0004a0000, 0x2d)
	go.etcd.io/raft/v3@v3.7.0/log.go:324 +0xf3
`

func stopOnBadDisk(r *Round, output string) {
	r.BadDisks, r.Logs[0] = []int{1}, []byte(output)
	r.Exits = []record.Exit{{Node: 1, How: "exit status 2", Output: output, BadDisk: true, Restarted: true}}
}

func lostLease() history.History {
	ok := history.Reply{Outcome: history.OK}
	return history.History{
		{Call: history.Call{Kind: history.Grant, ID: 7, TTL: 100}, Reply: ok, Start: 1, End: 2},
		{Call: history.Call{Kind: history.Renew, ID: 7}, Reply: ok, Start: 3, End: 4},
	}
}

func TestEvidenceNamesNodesBesideAnAbsentOne(t *testing.T) {
	round := healthyRound()
	round.Recovery.Absent, round.Recovery.Nodes[2].Position = []int{1, 3}, 6
	if evidence := Judge(round).Violations[0].Evidence; evidence != "n2 is at position 7, and n5 at 6." {
		t.Error(evidence)
	}
}

func TestJudge(t *testing.T) {
	const pass, inconclusive = "", "inconclusive"
	votedInTerm2 := []record.Vote{{Voter: 3, Candidate: 1, Term: 2, Time: 5}}
	for name, c := range map[string]struct {
		change func(*Round)
		want   string
	}{
		"a healthy round": {func(*Round) {}, pass},

		"a lost write":                     {func(r *Round) { r.History = writeThenRead(history.OK, "") }, "inconsistency: history is not linearizable: lost write"},
		"a timed-out write that happened":  {func(r *Round) { r.History = writeThenRead(history.Unknown, "v") }, pass},
		"a timed-out write that never did": {func(r *Round) { r.History = writeThenRead(history.Unknown, "") }, pass},
		"replicas that differ at one position": {
			func(r *Round) { r.Recovery.Nodes[2].Data = map[string]string{"k": "w"} }, "inconsistency: replicas differ: at one position"},
		"a replica that never catches up": {func(r *Round) { r.Recovery.Nodes[2].Position = 6 }, "inconsistency: replicas differ: one never catches up"},
		"a replica that lags on a starved machine": {
			func(r *Round) {
				r.Recovery.Nodes[2].Position, r.Recovery.Nodes[2].Data, r.Recovery.Starved = 6, nil, true
			}, inconclusive},
		"a replica that cannot be read": {func(r *Round) {
			r.Recovery.Nodes[2].Data, r.Recovery.Nodes[2].Position, r.Recovery.Nodes[2].ReplicaError = nil, 0, "EOF"
		}, "out-of-service: a node does not answer"},
		"a replica too large to read": {func(r *Round) {
			r.Recovery.Nodes[2].Data, r.Recovery.Nodes[2].Position, r.Recovery.Nodes[2].ReplicaError = nil, 0, bounded.OverLimit
		}, inconclusive},
		"different commits": {func(r *Round) {
			r.Commits = []record.Commit{{Node: 1, Index: 4, Term: 2, Checksum: 1}, {Node: 2, Index: 4, Term: 2, Checksum: 9}}
		}, "inconsistency: different entries committed at one index, in one term"},
		"commits of different terms": {func(r *Round) {
			r.Commits = []record.Commit{{Node: 1, Index: 4, Term: 2}, {Node: 2, Index: 4, Term: 3}}
		}, "inconsistency: different entries committed at one index"},
		"the same commit again after a restart": {func(r *Round) {
			r.Commits = []record.Commit{{Node: 1, Index: 4, Term: 2, Checksum: 1}, {Node: 1, Index: 4, Term: 2, Checksum: 1}, {Node: 2, Index: 5, Term: 3}}
		}, pass},

		"two leaders in a term": {func(r *Round) {
			r.Roles = []record.RoleChange{{Node: 1, Role: record.Leader, Term: 2}, {Node: 2, Role: record.Leader, Term: 2}}
		}, "cluster-status: two leaders in one term"},
		"two leaders in a term of a quiet group": {func(r *Round) {
			r.OtherGroups = []record.Group{{GroupName: "b", Roles: []record.RoleChange{{Node: 1, Role: record.Leader, Term: 2}, {Node: 2, Role: record.Leader, Term: 2}}}}
		}, "cluster-status: two leaders in one term"},
		"a leader of each of two groups in a term": {func(r *Round) {
			r.Roles = []record.RoleChange{{Node: 1, Role: record.Leader, Term: 2}}
			r.OtherGroups = []record.Group{{GroupName: "b", Roles: []record.RoleChange{{Node: 2, Role: record.Leader, Term: 2}}}}
		}, pass},
		"two leaders in a term, by status requests": {func(r *Round) {
			r.Roles, r.RolesFromStatus = []record.RoleChange{{Node: 1, Role: record.Leader}, {Node: 2, Role: record.Leader}}, true
		}, pass},
		"a failed assertion": {func(r *Round) { r.Logs[1] = []byte(`conan: assertion failed: "terms \"grow\"" map[term:3]`) },
			`unexpected-output: assertion failed: terms \"grow\"`},
		"a failed assertion on a bad disk": {func(r *Round) { r.Logs[1], r.BadDisks = []byte(`conan: assertion failed: "writes work"`), []int{2} }, pass},
		"data that is gone": {func(r *Round) {
			r.LossErrors = []*regexp.Regexp{regexp.MustCompile(`no table \d+`)}
			r.Recovery.Nodes[1].Served, r.Recovery.Nodes[1].WriteError = false, "HTTP 404: no table 7 here"
		}, "inconsistency: no table N"},
		"another error than that of lost data": {func(r *Round) {
			r.LossErrors = []*regexp.Regexp{regexp.MustCompile("no table")}
			r.Recovery.Nodes[1].Served, r.Recovery.Nodes[1].WriteError = false, "timeout"
		}, "out-of-service: writes fail"},
		"two votes in a term": {func(r *Round) {
			r.Votes = []record.Vote{{Voter: 3, Candidate: 1, Term: 2}, {Voter: 3, Candidate: 2, Term: 2}}
		}, "cluster-status: two votes in one term"},
		"a vote repeated, one for itself, a later one, and another's": {func(r *Round) {
			r.Votes = []record.Vote{
				{Voter: 3, Candidate: 3, Term: 2}, {Voter: 3, Candidate: 1, Term: 2}, {Voter: 3, Candidate: 1, Term: 2},
				{Voter: 3, Candidate: 2, Term: 3}, {Voter: 4, Candidate: 2, Term: 2},
			}
		}, pass},
		"a vote lost in a restart": {func(r *Round) {
			r.Votes, r.Restores = votedInTerm2, []record.Restore{{Node: 3, Time: 6, Term: 2}}
		}, "cluster-status: a vote is forgotten"},
		"a vote's term lost in a restart": {func(r *Round) {
			r.Votes, r.Restores = votedInTerm2, []record.Restore{{Node: 3, Time: 6, Term: 1, Voted: true}}
		}, "cluster-status: a vote is forgotten"},
		"a start before the vote, one with it, one in a later term, and another's": {func(r *Round) {
			r.Votes, r.Restores = votedInTerm2, []record.Restore{
				{Node: 3, Time: 4, Term: 2}, {Node: 3, Time: 6, Term: 2, Voted: true},
				{Node: 3, Time: 7, Term: 3}, {Node: 2, Time: 7, Term: 2},
			}
		}, pass},
		"a log cut below its commits": {func(r *Round) {
			r.Truncations = []record.Truncation{{Node: 1, Last: 4, Committed: 5}}
		}, "inconsistency: committed entries removed from a log"},
		"a log cut back to its commits": {func(r *Round) { r.Truncations = []record.Truncation{{Node: 1, Last: 5, Committed: 5}} }, pass},
		"a term that wraps": {func(r *Round) {
			r.Roles = []record.RoleChange{{Node: 1, Term: 1<<64 - 1}, {Node: 2, Term: 2}, {Node: 1, Term: 0}}
		}, "cluster-status: a term wraps around"},
		"a term that a crash takes back": {func(r *Round) {
			r.Roles = []record.RoleChange{{Node: 1, Term: 1<<64 - 1}, {Node: 2, Term: 0}, {Node: 1, Term: 2}}
		}, pass},
		"leaders of different terms": {func(r *Round) {
			r.Roles = []record.RoleChange{{Node: 1, Role: record.Leader, Term: 2}, {Node: 2, Role: record.Candidate, Term: 2}, {Node: 2, Role: record.Leader, Term: 3}}
		}, pass},
		"no leader":                      {func(r *Round) { r.Recovery.Nodes[0].Leader = false }, "cluster-status: no leader"},
		"no leader on a starved machine": {func(r *Round) { r.Recovery.Nodes[0].Leader, r.Recovery.Starved = false, true }, inconclusive},
		"no leader, but nobody waited":   {func(r *Round) { r.Recovery.Nodes[0].Leader, r.Abandoned = false, true }, inconclusive},
		"no leader since a fault in the boot": {
			func(r *Round) { r.Recovery.Nodes[0].Leader, r.NeverServed = false, true }, "cluster-status: no leader: since a fault in the first boot"},
		"a late start after a fault in the boot": {func(r *Round) { r.NeverServed = true }, pass},
		"no leader at boot":                      {func(r *Round) { r.Recovery.Nodes[0].Leader, r.Booted = false, false }, inconclusive},
		"two leaders after healing":              {func(r *Round) { r.Recovery.Nodes[1].Leader = true }, "cluster-status: several leaders after healing"},

		"a silent node":    {func(r *Round) { r.Recovery.Nodes[1].StatusError = "timeout" }, "out-of-service: a node does not answer"},
		"writes that fail": {func(r *Round) { r.Recovery.Nodes[1].Served = false }, "out-of-service: writes fail"},

		"a panic, and not the silence that follows it": {func(r *Round) {
			r.Logs[1], r.Exits, r.Recovery.Nodes[1].StatusError = []byte(panicLog), []record.Exit{{Node: 2, How: "exit status 2", Output: panicLog}}, "refused"
		}, "unexpected-output: panic in raft.(*raftLog).commitTo: tocommit(N) is out of range [lastIndex(N)] in PATH"},
		"a panic at boot": {func(r *Round) {
			r.Logs[0], r.Booted = []byte("panic: oops\n\ngoroutine 1 [running]:\nmain.main.func1()\n"), false
		},
			"unexpected-output: panic in main.main: oops"},
		"a panic that is recovered and raised again": {func(r *Round) {
			r.Logs[0] = []byte("panic: oops [recovered]\n\ngoroutine 1 [running]:\nx/schedule.run.func1()\npanic({0x1, 0x2})\nx/store.apply(0x0)\n")
		}, "unexpected-output: panic in store.apply: oops"},
		"reads that fail":              {func(r *Round) { r.Recovery.Nodes[1].Served, r.Recovery.Nodes[1].ReadError = false, "timeout" }, "out-of-service: reads fail"},
		"replicas that differ at boot": {func(r *Round) { r.Recovery.Nodes[2].Data, r.Booted = nil, false }, "inconsistency: replicas differ: at one position; inconclusive"},
		"a lost write beside a taken port": {func(r *Round) {
			r.History, r.Logs[0] = writeThenRead(history.OK, ""), []byte("FATAL bind: address already in use\n")
			r.MachineTrouble = "another program took n1's address"
		}, "inconsistency: history is not linearizable: lost write; inconclusive"},
		"the word panic in a log line": {func(r *Round) { r.Logs[0] = []byte("info: no panic: all is well\n") }, pass},
		"a fatal line":                 {func(r *Round) { r.Logs[0] = []byte("FATAL lost 3 entries\n") }, "unexpected-output: fatal log line: lost N entries"},
		"a fatal line that the system expects": {func(r *Round) {
			r.Logs[0], r.ExpectedLogs = []byte("FATAL peer left\n"), []*regexp.Regexp{regexp.MustCompile("peer left")}
		}, pass},
		"a refused flag": {func(r *Round) {
			r.Logs[0], r.Exits, r.Booted = []byte("FATAL unknown flag\n"), []record.Exit{{Node: 1, How: "exit status 2"}}, false
		}, inconclusive},
		"one Raft group in each process": {func(r *Round) {
			r.Votes = votedInTerm2
			r.Restores = []record.Restore{{Node: 3, Time: 1}, {Node: 3, Time: 6, Term: 2}}
		}, "cluster-status: a vote is forgotten"},
		"a second Raft group in one process": {func(r *Round) {
			r.Votes, r.GroupsMixed = votedInTerm2, true
			r.Restores = []record.Restore{{Node: 3, Time: 1}, {Node: 3, Time: 6, Term: 2}}
		}, pass},
		"a crash while the machine is in trouble": {func(r *Round) { r.Logs[0], r.MachineTrouble = []byte(panicLog), "no space left" }, inconclusive},
		"words about the machine":                 {func(r *Round) { r.Logs[0] = []byte("FATAL out of memory\n") }, "unexpected-output: fatal log line: out of memory"},
		"lost events":                             {func(r *Round) { r.Overflowed = true }, inconclusive},
		"divergence in a cluster that takes no write": {func(r *Round) { r.Recovery.Nodes[1].Served, r.Recovery.Nodes[2].Data = false, nil },
			"inconsistency: replicas differ: at one position; out-of-service: writes fail"},
		"lag beside other members": {func(r *Round) {
			r.Recovery.Nodes[1].Metadata, r.Recovery.Nodes[2].Position = map[string]string{"members": "x"}, 6
		}, "inconsistency: replicas differ: one never catches up; inconsistency: replicas disagree on the members"},
		"an outage after a crashed node is back": {func(r *Round) {
			r.Exits, r.Recovery.Nodes[1].Served = []record.Exit{{Node: 1, How: "exit status 1", Restarted: true}}, false
		}, "unexpected-output: exit (exit status 1): with no last words; out-of-service: writes fail"},
		"a panic on a failed disk": {func(r *Round) { stopOnBadDisk(r, panicLog) }, pass},
		"the same panic once the disk has healed": {func(r *Round) { stopOnBadDisk(r, panicLog); r.Logs[0] = []byte(panicLog + panicLog) },
			"unexpected-output: panic in raft.(*raftLog).commitTo: tocommit(N) is out of range [lastIndex(N)] in PATH"},
		"another node's fatal line beside a failed disk": {func(r *Round) { stopOnBadDisk(r, "FATAL disk is full\n"); r.Logs[1] = r.Logs[0] }, "unexpected-output: fatal log line: disk is full"},
		"a nil pointer on a failed disk": {func(r *Round) { stopOnBadDisk(r, "panic: runtime error: nil\n\ngoroutine 1 [running]:\nmain.f()\n") },
			"unexpected-output: panic in main.f: runtime error: nil"},
		"a double close on a failed disk": {func(r *Round) {
			stopOnBadDisk(r, "panic: close of closed channel\n\ngoroutine 1 [running]:\nmain.f()\n")
		},
			"unexpected-output: panic in main.f: close of closed channel"},
		"a complaint of a failed disk": {func(r *Round) { r.BadDisks, r.Logs[0] = []int{1}, []byte("FATAL disk is full\n") }, pass},
		"an exit with that complaint long after": {func(r *Round) { stopOnBadDisk(r, "FATAL disk is full\n"); r.Exits[0].BadDisk = false },
			"unexpected-output: fatal log line: disk is full"},
		"a member that is not replaced on a starved machine": {func(r *Round) { r.Unreplaced, r.Recovery.Starved = "n2: no", true }, inconclusive},
		"wrong data from a failed disk": {func(r *Round) { stopOnBadDisk(r, ""); r.History = writeThenRead(history.OK, "") },
			"inconsistency: history is not linearizable: lost write"},
		"a cluster that recovers without its corrupt node": {func(r *Round) {
			stopOnBadDisk(r, "")
			r.Recovery.Nodes, r.Recovery.Absent = r.Recovery.Nodes[:2], []int{1}
		}, pass},
		"an exit after a tagged line": {func(r *Round) {
			r.Exits = []record.Exit{{Node: 1, How: "exit status 1", Output: "[kv] 2027/01/15 08:00:06 [ERR] cannot open the store\n"}}
		}, "unexpected-output: exit (exit status 1): after cannot open the store"},
		"a shutdown that was asked for": {func(r *Round) {
			r.Exits = []record.Exit{{Node: 1, How: "exit status 1", Requested: true, Restarted: true}}
		}, pass},
		"a segmentation fault in that shutdown": {func(r *Round) {
			r.Exits = []record.Exit{{Node: 1, How: "signal: segmentation fault", Requested: true, Restarted: true}}
		}, "unexpected-output: exit (signal: segmentation fault): with no last words"},
		"a fatal line in that shutdown": {func(r *Round) {
			r.Logs[0], r.Exits = []byte("FATAL stopping\n"), []record.Exit{{Node: 1, Output: "FATAL stopping\n", Requested: true, Restarted: true}}
		}, "unexpected-output: fatal log line: stopping"},
		"a line that only a removed member may log, from another": {func(r *Round) {
			r.LeavingLogs = []*regexp.Regexp{regexp.MustCompile("stopping")}
			r.Logs[0], r.Exits = []byte("FATAL stopping\n"), []record.Exit{{Node: 1, Output: "FATAL stopping\n"}}
		}, "unexpected-output: fatal log line: stopping"},
		"another fatal line from a member that is being removed": {func(r *Round) {
			r.LeavingLogs = []*regexp.Regexp{regexp.MustCompile("removed")}
			r.Logs[0], r.Exits = []byte("FATAL stopping\n"), []record.Exit{{Node: 1, Output: "FATAL stopping\n", Requested: true, Leaving: true, Restarted: true}}
		}, "unexpected-output: fatal log line: stopping"},
		"a line that such a member may log": {func(r *Round) {
			r.LeavingLogs = []*regexp.Regexp{regexp.MustCompile("stopping")}
			r.Logs[0], r.Exits = []byte("FATAL stopping\n"), []record.Exit{{Node: 1, Output: "FATAL stopping\n", Requested: true, Leaving: true, Restarted: true}}
		}, pass},
		"a panic in that member": {func(r *Round) {
			r.Logs[0], r.Exits = []byte("panic: stopping\n"), []record.Exit{{Node: 1, Output: "panic: stopping\n", Requested: true, Leaving: true, Restarted: true}}
		}, "unexpected-output: panic in an unknown place: stopping"},
		"a new member that gives up": {func(r *Round) {
			r.Logs[0], r.Exits = []byte("FATAL no peer\n"), []record.Exit{{Node: 1, How: "exit status 1", Output: "FATAL no peer\n", Joining: true, Restarted: true}}
		}, pass},
		"that member in a round that was cut short": {func(r *Round) {
			r.Logs[0], r.Failure, r.MayHaveJoined = []byte("FATAL no peer\n"), "refused", true
		}, inconclusive},
		"that line with no new member": {func(r *Round) {
			r.Logs[0], r.Logs[1], r.Failure = []byte("FATAL no peer\n"), []byte("FATAL no peer\n"), "refused"
		}, "unexpected-output: fatal log line: no peer; " + inconclusive},
		"that line when this machine's disk is full": {func(r *Round) {
			r.Logs[0], r.Failure, r.MachineTrouble = []byte("FATAL no peer\n"), "refused", "the disk is full"
		}, inconclusive},
		"a lease that ends early":         {func(r *Round) { r.History = lostLease() }, "inconsistency: a lease ends early"},
		"that lease under a skewed clock": {func(r *Round) { r.History, r.ClockSkewed = lostLease(), true }, pass},
		"a kill by the machine":           {func(r *Round) { r.Exits = []record.Exit{{Node: 1, How: "signal: killed", External: true}} }, inconclusive},
		"an error that no fault excuses": {func(r *Round) {
			r.History = writeThenRead(history.Unknown, "")
			r.History[0].Error, r.History[0].Unexpected = "corrupt page 12", true
		}, "unexpected-output: client error: corrupt page N"},
	} {
		round := healthyRound()
		c.change(&round)
		verdict := Judge(round)
		var got []string
		for _, violation := range verdict.Violations {
			got = append(got, violation.Signature())
		}
		if verdict.Inconclusive != "" {
			got = append(got, inconclusive)
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
