package monitor

import (
	"cmp"
	"slices"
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
	return Events{m.Roles(), m.commits(), m.votes(), m.truncations(), m.restores()}
}

// Roles returns every role change so far, in the order of time.
func (m *Monitor) Roles() []RoleChange {
	roles := []fault.Role{fault.Follower, fault.Leader, fault.Candidate}
	var changes []RoleChange
	for i, file := range m.files {
		for r := range file.records(protocol.Event_EVENT_ROLE) {
			if r.subject < uint64(len(roles)) {
				changes = append(changes, RoleChange{i + 1, time.Unix(0, int64(r.time)), roles[r.subject], r.term, m.behind(file, r.time)})
			}
		}
	}
	slices.SortStableFunc(changes, func(a, b RoleChange) int { return a.Time.Compare(b.Time) })
	return changes
}

func (m *Monitor) behind(own *mappedFile, at uint64) uint64 {
	var furthest uint64
	for _, file := range m.files {
		furthest = max(furthest, file.committedBy(at))
	}
	return furthest - min(furthest, own.committedBy(at))
}

// A restarted node reports some of its commits again.
func (m *Monitor) commits() []Commit {
	var commits []Commit
	for i, file := range m.files {
		for r := range file.records(protocol.Event_EVENT_COMMIT) {
			commits = append(commits, Commit{i + 1, r.subject, r.term, r.checksum})
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return cmp.Compare(a.Index, b.Index) })
	return commits
}

func (m *Monitor) votes() []Vote {
	nodes := map[uint64]int{}
	for node := 1; node <= len(m.files); node++ {
		nodes[m.Identity(node)] = node
	}
	delete(nodes, 0)
	var votes []Vote
	for i, file := range m.files {
		for r := range file.records(protocol.Event_EVENT_VOTE) {
			if voter, ok := nodes[r.subject]; ok {
				votes = append(votes, Vote{voter, i + 1, r.term, time.Unix(0, int64(r.time))})
			}
		}
	}
	return votes
}

func (m *Monitor) restores() []Restore {
	var restores []Restore
	for i, file := range m.files {
		for r := range file.records(protocol.Event_EVENT_RESTORE) {
			restores = append(restores, Restore{i + 1, time.Unix(0, int64(r.time)), r.term, r.subject != 0})
		}
	}
	return restores
}

func (m *Monitor) truncations() []Truncation {
	var truncations []Truncation
	for i, file := range m.files {
		var committed uint64
		for r := range file.records(protocol.Event_EVENT_COMMIT, protocol.Event_EVENT_TRUNCATION) {
			if r.event == uint64(protocol.Event_EVENT_COMMIT) {
				committed = max(committed, r.subject)
			} else {
				truncations = append(truncations, Truncation{i + 1, r.subject, committed})
			}
		}
	}
	return truncations
}

// Leader returns the node that last became leader, or 0 if none has.
func (m *Monitor) Leader() (node int) {
	var latest uint64
	for i, file := range m.files {
		for r := range file.records(protocol.Event_EVENT_ROLE) {
			if r.subject == uint64(protocol.Role_ROLE_LEADER) && r.time >= latest {
				node, latest = i+1, r.time
			}
		}
	}
	return node
}

// Identity returns the id that a node's library has given it, or 0 if it has not told.
func (m *Monitor) Identity(node int) uint64 {
	for r := range m.files[node-1].records(protocol.Event_EVENT_IDENTITY) {
		return r.subject
	}
	return 0
}
