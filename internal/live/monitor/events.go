package monitor

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/protocol"
)

// Events are what the nodes have said of their consensus state.
type Events struct {
	Roles       []RoleChange
	Commits     []Commit
	Votes       []Vote
	Truncations []Truncation
	Restores    []Restore
	// SeveralGroups says that the events of several Raft groups are mixed.
	SeveralGroups bool
	// Overflowed says that a node's later events were lost.
	Overflowed bool
}

// A RoleChange is a node's new role.
type RoleChange struct {
	Node int
	Time time.Time
	Role fault.Role
	Term uint64
	// Behind is how many entries the node had committed fewer than the one furthest ahead.
	Behind uint64
}

// A Commit is a log entry that a node has committed and saved.
type Commit struct {
	Node                  int
	Index, Term, Checksum uint64
}

// A Vote is one that its candidate has received.
type Vote struct {
	Voter, Candidate int
	Term             uint64
	Time             time.Time
}

// A Restore is the state that a node's process started with.
type Restore struct {
	Node  int
	Time  time.Time
	Term  uint64
	Voted bool
}

// A Truncation leaves a node's log ending at Last. Committed is the highest index that the node had committed by then.
type Truncation struct {
	Node            int
	Last, Committed uint64
}

// Events returns all events so far.
func (m *Monitor) Events() Events {
	logs, severalGroups := m.clusterLogs()
	events := Events{SeveralGroups: severalGroups, Overflowed: slices.ContainsFunc(m.files, (*mappedFile).overflowed)}
	nodes := map[uint64]int{}
	for i, log := range logs {
		nodes[identityIn(log)] = i + 1
	}
	delete(nodes, 0)
	roles := []fault.Role{fault.Follower, fault.Leader, fault.Candidate}
	for i, log := range logs {
		var committed uint64
		for _, r := range log {
			switch node, at := i+1, time.Unix(0, int64(r.time)); {
			case r.event() == protocol.Event_EVENT_ROLE && r.subject < uint64(len(roles)):
				events.Roles = append(events.Roles, RoleChange{node, at, roles[r.subject], r.term, behind(logs, log, r.time)})
			case r.event() == protocol.Event_EVENT_COMMIT:
				// A restarted node reports some of its commits again.
				events.Commits, committed = append(events.Commits, Commit{node, r.subject, r.term, r.checksum}), max(committed, r.subject)
			case r.event() == protocol.Event_EVENT_VOTE && nodes[r.subject] != 0:
				events.Votes = append(events.Votes, Vote{nodes[r.subject], node, r.term, at})
			case r.event() == protocol.Event_EVENT_RESTORE:
				events.Restores = append(events.Restores, Restore{node, at, r.term, r.subject != 0})
			case r.event() == protocol.Event_EVENT_TRUNCATION:
				events.Truncations = append(events.Truncations, Truncation{node, r.subject, committed})
			}
		}
	}
	slices.SortStableFunc(events.Roles, func(a, b RoleChange) int { return a.Time.Compare(b.Time) })
	slices.SortStableFunc(events.Commits, func(a, b Commit) int { return cmp.Compare(a.Index, b.Index) })
	return events
}

func behind(logs [][]record, own []record, at uint64) uint64 {
	var furthest uint64
	for _, log := range logs {
		furthest = max(furthest, committedBy(log, at))
	}
	return furthest - committedBy(own, at)
}

// committedBy returns the index that a node had last reported by that time.
func committedBy(log []record, at uint64) uint64 {
	// The log is in the order of time, but for threads that overtake one another.
	for _, r := range slices.Backward(log[:sort.Search(len(log), func(i int) bool { return log[i].time > at })]) {
		if r.event() == protocol.Event_EVENT_COMMIT {
			return r.subject
		}
	}
	return 0
}

// Roles returns every role change so far, in the order of time.
func (m *Monitor) Roles() []RoleChange { return m.Events().Roles }

// Leader returns the node that last became leader, or 0 if none has.
func (m *Monitor) Leader() int {
	for _, change := range slices.Backward(m.Roles()) {
		if change.Role == fault.Leader {
			return change.Node
		}
	}
	return 0
}

// Identity returns the id that a node's library has given it, or 0 if it has not told.
func (m *Monitor) Identity(node int) uint64 {
	logs, _ := m.clusterLogs()
	return identityIn(logs[node-1])
}

func identityIn(log []record) uint64 {
	if i := slices.IndexFunc(log, func(r record) bool { return r.event() == protocol.Event_EVENT_IDENTITY }); i >= 0 {
		return log[i].subject
	}
	return 0
}
