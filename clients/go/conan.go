// Package conan is the Conan Client for Go: the calls that an instrumented node makes. They are safe
// from any goroutine, and do nothing when Conan is absent or dead.
//
// It imports the standard library only, so that a target's dependency versions stay as they are,
// and keeps to the language of Go 1.20, so that a target's GODEBUG defaults do.
package conan

import (
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

// When, Role and Op are the three fields of a trigger point.
type (
	When uint8
	Role uint8
	Op   uint8
)

// The values of a trigger point's fields.
const (
	Before When = 0
	After  When = 1

	Follower  Role = 0
	Leader    Role = 1
	Candidate Role = 2

	Send    Op = 0
	Receive Op = 1
)

const (
	eventPoint = iota
	eventRole
	eventCommit
	eventIdentity
	eventVote
	eventTruncation
	eventRestore
	// These go only to the mapped file.
	eventHeard         = 100
	eventGroupName     = 102
	eventGroupNameRest = 103
)

// An Action is what the caller must do with a message. The zero Action lets it pass.
type Action struct {
	Drop      bool
	TermBy    int64         // add to the message's term, wrapping
	Delay     time.Duration // hold the message, and let later ones pass
	Duplicate time.Duration // deliver it again this long after the first time
}

var server, shared = connect()

func connect() (*connection, *mapping) {
	address := os.Getenv("CONAN_ADDRESS")
	node, err := strconv.ParseUint(os.Getenv("CONAN_NODE"), 10, 32)
	if address == "" || err != nil {
		return nil, nil
	}
	return dial(address, node), openMapping(os.Getenv("CONAN_MAP"))
}

// Hit counts a state change point. It blocks while a stall lasts.
func Hit(point int) {
	yield()
	trace.point(point)
	count(point)
}

func count(point int) {
	if server == nil || (shared != nil && !shared.hit(point)) {
		return
	}
	reply := server.call("Report", eventPoint, uint64(point), 0, 0, counted())
	time.Sleep(time.Duration(reply[1]))
}

func counted() uint64 {
	if shared != nil {
		return 1
	}
	return 0
}

// An Instance is one Raft state machine in a process that may have several. Its zero value is ready to use.
// The package's functions of the same names report for a process that has just one.
type Instance struct{ number, heard uint32 }

var only Instance

// Identify reports the library's own id for this node, which is what other nodes give as a peer.
func Identify(id uint64) { only.Identify(id) }

// Became reports the node's new role.
func Became(role Role, term uint64) { only.Became(role, term) }

// Committed reports a log entry that is committed and saved.
func Committed(index, term, checksum uint64) { only.Committed(index, term, checksum) }

// Granted reports that another node has given this one its vote. A pre-vote is none.
func Granted(voter, term uint64) { only.Granted(voter, term) }

// Truncated reports that the log has become shorter, and now ends at that index.
func Truncated(last uint64) { only.Truncated(last) }

// Restored reports, before the node handles any message, the term that it starts in and whether it has voted in it.
func Restored(term uint64, voted bool) { only.Restored(term, voted) }

func (i *Instance) Identify(id uint64)            { i.report(eventIdentity, id, 0, 0) }
func (i *Instance) Became(role Role, term uint64) { i.report(eventRole, uint64(role), term, 0) }
func (i *Instance) Committed(index, term, checksum uint64) {
	i.report(eventCommit, index, term, checksum)
}
func (i *Instance) Granted(voter, term uint64) { i.report(eventVote, voter, term, 0) }
func (i *Instance) Truncated(last uint64)      { i.report(eventTruncation, last, 0, 0) }

func (i *Instance) Restored(term uint64, voted bool) {
	var subject uint64
	if voted {
		subject = 1
	}
	i.report(eventRestore, subject, term, 0)
}

// Heard reports that a message has come from a peer, which shows that the instance is part of the cluster.
func (i *Instance) Heard() {
	if shared != nil && atomic.LoadUint32(&i.heard) == 0 && atomic.CompareAndSwapUint32(&i.heard, 0, 1) {
		i.report(eventHeard, 0, 0, 0)
	}
}

func (i *Instance) report(event, subject, term, checksum uint64) {
	if shared == nil {
		// A call cannot say whose event it is, and the events of several groups must not be mixed.
		if server != nil && i.group() == 0 {
			server.call("Report", event, subject, term, checksum)
		}
		return
	}
	if i != &only && atomic.LoadUint32(&i.number) == 0 {
		atomic.CompareAndSwapUint32(&i.number, 0, shared.newInstance())
	}
	shared.log(uint64(atomic.LoadUint32(&i.number))<<32|event, subject, term, checksum)
	trace.event(event, i.group(), subject, term, checksum)
}

// A Message is what a hook knows of one. Only Type and Peer bear on faults, and the rest is for the trace.
type Message struct {
	// Type is the type's place in the hook rule's list.
	Type int
	// Peer is the id of the node at its other end, or 0.
	Peer uint64
	// Index and LogTerm name the entry that it follows, answers or offers.
	Term, Index, LogTerm, Commit, Entries uint64
	Reject                                bool
}

// Trigger marks a trigger point, and returns what to do with the message. It blocks while a stall
// lasts. The message is the type's place in the hook rule's list, and the peer is the id of the node
// at its other end, or 0.
func Trigger(when When, role Role, op Op, message int, peer uint64) Action {
	return only.TriggerOn(when, role, op, Message{Type: message, Peer: peer})
}

// TriggerOn is Trigger for a hook that knows more of the message.
func TriggerOn(when When, role Role, op Op, m Message) Action {
	return only.TriggerOn(when, role, op, m)
}

// Released tells the trace that a message which had been held, or its copy, now goes on.
func Released(role Role, op Op, m Message) {
	if uint(m.Type) < messageTypes {
		trace.message(fateReleased, 0, role, op, m, 0)
	}
}

func (i *Instance) TriggerOn(when When, role Role, op Op, m Message) (action Action) {
	if server == nil || when > After || role > Candidate || op > Receive || uint(m.Type) >= messageTypes {
		return Action{}
	}
	if when == Before && isHeldMessage() {
		trace.message(fateReleased, i.group(), role, op, m, 0)
		return Action{}
	}
	if shared == nil || shared.pass((int(when)*3+int(role))*2+int(op), m.Type) {
		reply := server.call("Trigger", uint64(when), uint64(role), uint64(op), uint64(m.Type), counted(), m.Peer, uint64(i.group()))
		time.Sleep(time.Duration(reply[1]))
		action = Action{Drop: reply[2] != 0, TermBy: int64(reply[3]), Delay: time.Duration(reply[4]), Duplicate: time.Duration(reply[5])}
	}
	if when == Before {
		if op == Send {
			m.Term += uint64(action.TermBy) // as its receiver will see it
		}
		trace.message(action.fate(), i.group(), role, op, m, action.Delay)
	}
	return action
}
