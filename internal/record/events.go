package record

import (
	"fmt"
	"slices"
	"time"
)

// A Role is a node's part in an election.
type Role string

// The roles.
const (
	Follower  Role = "follower"
	Leader    Role = "leader"
	Candidate Role = "candidate"
)

// Events are what the nodes have said of their consensus state.
type Events struct {
	// Group is the Raft group that has committed the most, which is the one that "leader" and the timeline mean.
	Group
	OtherGroups []Group
	// GroupsMixed says that a process runs several groups that have no names, so that Group has the events of all.
	GroupsMixed bool
	// RolesFromStatus says that no hook reports roles, and Conan has asked the nodes for them now and then.
	RolesFromStatus bool
	// Overflowed says that a node's later events were lost.
	Overflowed bool
}

// Groups returns every group, the main one first.
func (e Events) Groups() []Group { return append([]Group{e.Group}, e.OtherGroups...) }

// A Group is the events of one Raft group.
type Group struct {
	// GroupName is empty unless the hook rule names groups.
	GroupName string
	// GroupNumber is what the trace knows it by.
	GroupNumber uint32
	Roles       []RoleChange
	Commits     []Commit
	Votes       []Vote
	Truncations []Truncation
	Restores    []Restore
}

// A RoleChange is a node's new role.
type RoleChange struct {
	Node int
	Time time.Duration
	Role Role
	Term uint64
	// Behind is how many entries the node had committed fewer than the one furthest ahead.
	Behind uint64
}

// String leaves out a term that is not known.
func (c RoleChange) String() string {
	if c.Term == 0 {
		return "becomes " + string(c.Role)
	}
	return fmt.Sprintf("becomes %s in term %d", c.Role, c.Term)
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
	Time             time.Duration
}

// A Restore is the state that a node's process started with.
type Restore struct {
	Node  int
	Time  time.Duration
	Term  uint64
	Voted bool
}

// A Truncation leaves a node's log ending at Last. Committed is the highest index that the node had committed by then.
type Truncation struct {
	Node            int
	Time            time.Duration
	Last, Committed uint64
}

// The hooks count each of so many types of message at each of so many trigger points.
const Sites, MessageTypes = 12, 64

// Counts are summed over the nodes.
type Counts struct {
	// Points has the state change points, and then the build's markers.
	Points []uint64
	// Messages is indexed by trigger point, in the order of fault.Sites, then by message type.
	Messages [Sites][MessageTypes]uint64
}

// Since returns what was counted after earlier.
func (c Counts) Since(earlier Counts) Counts {
	c.Points = slices.Clone(c.Points)
	for i, count := range earlier.Points {
		c.Points[i] -= count
	}
	for site := range Sites {
		for message := range MessageTypes {
			c.Messages[site][message] -= earlier.Messages[site][message]
		}
	}
	return c
}
