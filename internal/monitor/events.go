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
	logs, mixed := m.groupLogs()
	events := record.Events{GroupsMixed: mixed, Overflowed: slices.ContainsFunc(m.files, (*mappedFile).overflowed)}
	// A node has one id in all its groups, and reports it in none.
	nodes := map[uint64]int{}
	for i, log := range logs[0].nodes {
		nodes[identityIn(log)] = i + 1
	}
	delete(nodes, 0)
	var groups []record.Group
	for _, log := range logs {
		if group := log.decode(origin, nodes); log.name != "" || len(logs) == 1 || len(group.Roles)+len(group.Commits) > 0 {
			groups = append(groups, group)
		}
	}
	slices.SortStableFunc(groups, func(a, b record.Group) int {
		return cmp.Or(cmp.Compare(len(b.Commits), len(a.Commits)), cmp.Compare(len(b.Roles), len(a.Roles)))
	})
	if len(groups) > 0 {
		events.Group, events.OtherGroups = groups[0], groups[1:]
	}
	if len(events.Roles) == 0 {
		events.Roles = m.statusRoles(origin)
		events.RolesFromStatus = len(events.Roles) > 0
	}
	return events
}

// roles are in the protocol's order.
var roles = []record.Role{record.Follower, record.Leader, record.Candidate}

func (g groupLog) decode(origin time.Time, nodes map[uint64]int) record.Group {
	logs, events := g.nodes, record.Group{GroupName: g.name, GroupNumber: g.number}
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

// NoteStatus keeps the role that a node has given in answer to a status request, and lets its hooks read it.
func (m *Monitor) NoteStatus(node int, role record.Role, term uint64) {
	number := uint64(slices.Index(roles, role))
	m.store(node, roleAt, number)
	m.files[node-1].append(entry{tag: uint64(eventStatus), time: uint64(time.Now().UnixNano()), subject: number, term: term})
}

func (m *Monitor) statusRoles(origin time.Time) (changes []record.RoleChange) {
	for i, file := range m.files {
		for _, r := range file.written() {
			if r.event() == eventStatus && r.subject < uint64(len(roles)) {
				changes = append(changes, record.RoleChange{Node: i + 1, Time: time.Unix(0, int64(r.time)).Sub(origin), Role: roles[r.subject], Term: r.term})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b record.RoleChange) int { return cmp.Compare(a.Time, b.Time) })
	return changes
}

// Leader returns the node that last became leader of the first group whose name passes the test, or 0 if none has.
func (m *Monitor) Leader(inGroup func(name string) bool) int {
	groups := m.Events(time.Now()).Groups()
	if i := slices.IndexFunc(groups, func(g record.Group) bool { return inGroup(g.GroupName) }); i >= 0 {
		for _, change := range slices.Backward(groups[i].Roles) {
			if change.Role == record.Leader {
				return change.Node
			}
		}
	}
	return 0
}

// Identity returns the id that a node's library has given it, or 0 if it has not told.
func (m *Monitor) Identity(node int) uint64 {
	groups, _ := m.groupLogs()
	// The node may have been replaced.
	slices.Reverse(groups[0].nodes[node-1])
	return identityIn(groups[0].nodes[node-1])
}

func identityIn(log []entry) uint64 {
	if i := slices.IndexFunc(log, func(r entry) bool { return r.event() == protocol.Event_EVENT_IDENTITY }); i >= 0 {
		return log[i].subject
	}
	return 0
}
