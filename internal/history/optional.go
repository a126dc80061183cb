package history

import "time"

// The optional kinds of a system with revisions: one counter for the whole store, that rises with each write.
// None of them writes to a key that the registers use.
const (
	Txn     Kind = "txn"     // reads Key and the keys of Changes, and makes the Changes if Key holds Expect
	Range   Kind = "range"   // reads every key at one revision
	Watch   Kind = "watch"   // follows Key, or every key if that is empty
	Compact Kind = "compact" // discards what was overwritten before a revision
	Grant   Kind = "grant"   // makes a lease
	Attach  Kind = "attach"  // puts a key that is deleted when its lease ends
	Revoke  Kind = "revoke"  // ends a lease
	Renew   Kind = "renew"   // starts a lease's time to live afresh
)

// The optional kinds that leave the data as it is.
const (
	Defragment   Kind = "defragment"    // rewrites the node's own storage
	Chore        Kind = "chore"         // any other upkeep that the system has
	Transfer     Kind = "transfer"      // makes the node the leader
	AddMember    Kind = "add-member"    // adds a member that is never started; Key is Learner or Voter
	RemoveMember Kind = "remove-member" // removes such a member
	ListMembers  Kind = "list-members"  // lists such members, linearizably
	ListAlarms   Kind = "list-alarms"   // lists the cluster's alarms, through its log
	Authorize    Kind = "authorize"     // turns authentication on, if it is off, and adds a role named Key
)

// Large is no call. Among a system's operations it says that a value may be as large as MaxValueSize.
const Large Kind = "large"

// MaxValueSize is in bytes.
const MaxValueSize = 256 << 10

// The roles of an added member.
const (
	Learner = "learner"
	Voter   = "voter"
)

var optionalKinds = []Kind{
	Txn, Range, Watch, Compact, Grant, Attach, Revoke, Renew,
	Defragment, Chore, Transfer, AddMember, RemoveMember, ListMembers, ListAlarms, Authorize,
}

// A Form is another way to send a call, which must not change its answer.
type Form string

// The forms.
const (
	InTxn  Form = "txn"    // a Range, as the reads of a transaction that writes nothing
	Nested Form = "nested" // a Range or a Txn, inside another transaction
)

// A Refusal is why a call that names a revision has Failed.
type Refusal string

// The refusals.
const (
	Compacted Refusal = "compacted"
	Future    Refusal = "future"
)

// Changes name the keys in which a Txn puts its Value, and those that it deletes. No key is there twice.
type Changes struct {
	Put    []string `json:"put,omitempty"`
	Delete []string `json:"delete,omitempty"`
}

// A Detail is the rest of a reply that ended OK.
type Detail struct {
	// Revision is the store's, right after the call took effect. It is 0 for a call that is not on keys.
	Revision int64 `json:"revision,omitempty"`
	// Found is what the call read, before any write of its own. A Range leaves out the keys that hold nothing.
	Found []Version `json:"found,omitempty"`
	// Wrote is all that the call changed.
	Wrote []Version `json:"wrote,omitempty"`
	// Past is what a Txn's Key held at the call's past revision.
	Past []Version `json:"past,omitempty"`
	// Notices are what a Watch was told, in order.
	Notices []Notice `json:"notices,omitempty"`
	// Members are those listed, or the one added.
	Members []uint64 `json:"members,omitempty"`
}

// A Version is what a key holds from a revision on. The empty Value is a deletion, or with no Revision a
// key that was read and held nothing.
type Version struct {
	Key      string `json:"key"`
	Value    string `json:"value,omitempty"`
	Revision int64  `json:"revision,omitempty"`
}

// A Notice is one message to a watch. It has one of the fields after Time, but that Before goes with Events.
type Notice struct {
	Time time.Duration `json:"time_ns"`
	// Created is the node's revision at some moment after the watch began.
	Created int64     `json:"created,omitempty"`
	Events  []Version `json:"events,omitempty"`
	// Before has, for a watch that asks for previous values, what each event found in its key.
	Before []Previous `json:"before,omitempty"`
	// Progress says that every event up to this revision has been sent.
	Progress int64 `json:"progress,omitempty"`
	// Compacted ends the watch, because the events that it needs from before this revision are gone.
	Compacted int64 `json:"compacted,omitempty"`
}

// Previous is what a key held before an event.
type Previous struct {
	// Existed is false if the event created the key.
	Existed bool `json:"existed,omitempty"`
	// Value and Revision may be missing even so, once they have been compacted.
	Value    string `json:"value,omitempty"`
	Revision int64  `json:"revision,omitempty"`
}

// Reached returns the revision up to which the notice says that the watch has had everything.
func (n Notice) Reached() int64 {
	if len(n.Events) > 0 {
		return n.Events[len(n.Events)-1].Revision
	}
	return n.Progress
}
