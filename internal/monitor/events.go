package monitor

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"conan.example/conan/internal/protocol"
	"conan.example/conan/internal/record"
)

// Events returns all events so far, with times that count from origin.
func (m *Monitor) Events(origin time.Time) record.Events {
	logs, severalGroups := m.clusterLogs()
	events := record.Events{SeveralGroups: severalGroups, Overflowed: slices.ContainsFunc(m.files, (*mappedFile).overflowed)}
	nodes := map[uint64]int{}
	for i, log := range logs {
		nodes[identityIn(log)] = i + 1
	}
	delete(nodes, 0)
	roles := []record.Role{record.Follower, record.Leader, record.Candidate}
	for i, log := range logs {
		var committed uint64
		for _, r := range log {
			switch node, at := i+1, time.Unix(0, int64(r.time)).Sub(origin); {
			case r.event() == protocol.Event_EVENT_ROLE && r.subject < uint64(len(roles)):
				events.Roles = append(events.Roles, record.RoleChange{Node: node, Time: at, Role: roles[r.subject], Term: r.term, Behind: behind(logs, log, r.time)})
			case r.event() == protocol.Event_EVENT_COMMIT:
				// A restarted node reports some of its commits again.
				events.Commits, committed = append(events.Commits, record.Commit{Node: node, Index: r.subject, Term: r.term, Checksum: r.checksum}), max(committed, r.subject)
			case r.event() == protocol.Event_EVENT_VOTE && nodes[r.subject] != 0:
				events.Votes = append(events.Votes, record.Vote{Voter: nodes[r.subject], Candidate: node, Term: r.term, Time: at})
			case r.event() == protocol.Event_EVENT_RESTORE:
				events.Restores = append(events.Restores, record.Restore{Node: node, Time: at, Term: r.term, Voted: r.subject != 0})
			case r.event() == protocol.Event_EVENT_TRUNCATION:
				events.Truncations = append(events.Truncations, record.Truncation{Node: node, Time: at, Last: r.subject, Committed: committed})
			}
		}
	}
	slices.SortStableFunc(events.Roles, func(a, b record.RoleChange) int { return cmp.Compare(a.Time, b.Time) })
	slices.SortStableFunc(events.Commits, func(a, b record.Commit) int { return cmp.Compare(a.Index, b.Index) })
	return events
}

func behind(logs [][]entry, own []entry, at uint64) uint64 {
	var furthest uint64
	for _, log := range logs {
		furthest = max(furthest, committedBy(log, at))
	}
	return furthest - committedBy(own, at)
}

// committedBy returns the index that a node had last reported by that time.
func committedBy(log []entry, at uint64) uint64 {
	// The log is in the order of time, but for threads that overtake one another.
	for _, r := range slices.Backward(log[:sort.Search(len(log), func(i int) bool { return log[i].time > at })]) {
		if r.event() == protocol.Event_EVENT_COMMIT {
			return r.subject
		}
	}
	return 0
}

// Roles returns every role change so far, in the order of time.
func (m *Monitor) Roles() []record.RoleChange { return m.Events(time.Now()).Roles }

// Leader returns the node that last became leader, or 0 if none has.
func (m *Monitor) Leader() int {
	for _, change := range slices.Backward(m.Roles()) {
		if change.Role == record.Leader {
			return change.Node
		}
	}
	return 0
}

// Identity returns the id that a node's library has given it, or 0 if it has not told.
func (m *Monitor) Identity(node int) uint64 {
	logs, _ := m.clusterLogs()
	// The node may have been replaced.
	slices.Reverse(logs[node-1])
	return identityIn(logs[node-1])
}

func identityIn(log []entry) uint64 {
	if i := slices.IndexFunc(log, func(r entry) bool { return r.event() == protocol.Event_EVENT_IDENTITY }); i >= 0 {
		return log[i].subject
	}
	return 0
}
