package record

import "time"

// A Traced is one event that a node has put in the trace. Its Kind says which fields are set.
type Traced struct {
	Kind TracedKind
	Node int
	Time time.Duration
	// Number is that of a message's type, a point or a disk marker.
	Number int
	// Group is the number of a named Raft group, or 0.
	Group uint32
	Role  Role
	// Stack has the addresses of the callers, the innermost first, and then zeros.
	Stack []uint32

	// Received says that the node is the message's receiver. Peer is the id of the other end, or the node's own in an identity.
	Received, Reject                      bool
	Fate                                  Fate
	Held                                  time.Duration
	Peer                                  uint64
	Term, Index, LogTerm, Commit, Entries uint64

	Checksum uint64
	Voted    bool
	// Path is the end of that of the file on the disk.
	Path string
	// From and To are offsets in the node's log.
	From, To int
}

// A TracedKind is a kind of event in the trace.
type TracedKind int

// The kinds.
const (
	TracedMessage TracedKind = iota + 1
	TracedPoint
	TracedDisk
	TracedLog
	TracedRole
	TracedCommit
	TracedTruncation
	TracedRestore
	TracedIdentity
)

// A Fate is what a hook did with a message.
type Fate int

// The fates, as the client numbers them.
const (
	Passed Fate = iota
	Held
	Lost
	Released // a message that had been held, or its copy, goes on
)
