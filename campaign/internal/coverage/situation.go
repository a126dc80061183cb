package coverage

import (
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

// A node lags if it has committed this many entries fewer than another.
const lagEntries = 10

// A cluster follows a trace, and knows at each event what state its nodes are in.
type cluster struct {
	result   *lab.Result
	abridged []bool
	now      time.Duration
	groups   map[uint32][]member
	// current has, for each node, the group in which it last did something. A point does not name its own.
	current [][]member
	// lastMessage is when each node last sent or received one.
	lastMessage []time.Duration
}

// A member is one node's part in one Raft group.
type member struct {
	role         record.Role
	term, commit uint64
	// commitTerm is that of the last entry that it has committed.
	commitTerm uint64
}

func newCluster(result *lab.Result) *cluster {
	c := &cluster{result: result, abridged: abridged(result.Logs), groups: map[uint32][]member{}, lastMessage: make([]time.Duration, result.Nodes)}
	for range result.Nodes {
		c.current = append(c.current, c.group(0))
	}
	return c
}

func (c *cluster) group(number uint32) []member {
	if c.groups[number] == nil {
		c.groups[number] = make([]member, c.result.Nodes)
	}
	return c.groups[number]
}

func (c *cluster) node(number int) *member { return &c.current[number-1][number-1] }

// follow takes in an event, and reports whether it is one of a node.
func (c *cluster) follow(e *record.Traced) bool {
	if c.now = e.Time; e.Node < 1 || e.Node > c.result.Nodes {
		return false
	}
	switch e.Kind {
	case record.TracedMessage, record.TracedRole, record.TracedCommit, record.TracedRestore:
		c.current[e.Node-1] = c.group(e.Group)
	default:
	}
	switch m := c.node(e.Node); e.Kind {
	case record.TracedMessage:
		c.lastMessage[e.Node-1] = e.Time
	case record.TracedRole:
		m.role, m.term = e.Role, e.Term
	case record.TracedRestore:
		m.role, m.term = record.Follower, e.Term
	case record.TracedCommit:
		m.commit, m.commitTerm = max(m.commit, e.Index), max(m.commitTerm, e.Term)
	default:
	}
	return true
}

// What faults are doing to a node, as bits.
const (
	down = 1 << iota
	cutOff
	held
	badDisk
	// recovering lasts for an election timeout after a node has been down or paused.
	recovering
)

func (c *cluster) troubles(node int) (troubles uint64) {
	for i := range c.result.Fired {
		fired := &c.result.Fired[i]
		if fired.Start > c.now || c.now > fired.End+c.result.Timing.Election || !fired.Struck(node) {
			continue
		}
		switch kind := c.result.Sequence[fired.Step].Kind; {
		case kind.Kills() || kind == fault.Stop || kind == fault.Replace || kind == fault.Pause:
			if c.now > fired.End {
				troubles |= recovering
			} else {
				troubles |= down
			}
		case c.now > fired.End, kind == fault.Clock:
		case kind.ActsOnDisk():
			troubles |= badDisk
		case kind.ActsOnMessage():
			troubles |= held
		default:
			troubles |= cutOff
		}
	}
	return troubles
}

// isStarting reports whether a member of a cluster has been restarted, and has had no message since.
func (c *cluster) isStarting(node int) bool {
	return c.result.Nodes > 1 && slices.ContainsFunc(c.result.Restarts, func(restart record.Restart) bool {
		at := restart.At.Sub(c.result.Began)
		return restart.Node == node && c.lastMessage[node-1] < at && at <= c.now
	})
}

// situation describes the cluster as it bears on one node, in terms that mean the same in any Raft system.
// It also counts the nodes on which a fault is acting.
func (c *cluster) situation(node int) (_ uint64, troubled int) {
	own := c.node(node)
	var outdated, lagging, rival, contested, othersLag bool
	for i, other := range c.current[node-1] {
		if i+1 == node {
			continue
		}
		troubles := c.troubles(i + 1)
		outdated, lagging = outdated || other.term > own.term, lagging || other.commit > own.commit+lagEntries
		othersLag = othersLag || own.commit > other.commit+lagEntries
		if troubles&down == 0 {
			rival, contested = rival || other.role == record.Leader, contested || other.role == record.Candidate
		}
		if troubles&^recovering != 0 {
			troubled++
		}
	}
	leads := own.role == record.Leader
	state := pack(leads, own.role == record.Candidate, outdated, lagging, rival, contested, leads && othersLag, troubled > 0, 2*troubled >= c.result.Nodes)
	// Each term that passes with no commit can leave other entries in another node's log.
	barrenTerms := min(own.term-min(own.term, own.commitTerm), 3)
	troubles := c.troubles(node)
	if troubles&^recovering != 0 {
		troubled++
	}
	return state<<16 | barrenTerms<<8 | troubles, troubled
}
