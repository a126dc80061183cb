// Package history is the record of what clients asked and what they were told, and its file formats.
// Of Conan's packages it imports only the helpers under internal.
package history

import "time"

// A Kind is what an operation asks for.
type Kind string

// The kinds of operation. Each key is a register of its own.
const (
	Get    Kind = "get"
	Put    Kind = "put"
	Delete Kind = "delete"
	CAS    Kind = "cas" // writes Value if the key holds Expect
)

// The kinds of operation on a table, which is no register: a row that is inserted twice is there twice.
const (
	Insert Kind = "insert" // adds a row that holds Value
	List   Kind = "list"   // reads every row's value, with spaces between
)

// The kinds of operation on a log, whose records keep their order.
const (
	Append  Kind = "append"  // adds a record that holds Value at the end
	Records Kind = "records" // reads the node's own copy from the start, with spaces between the records
)

// OnLog reports whether the kind is Append or Records.
func (k Kind) OnLog() bool { return k == Append || k == Records }

// IsPlain reports whether the kind is one on a register, a table or a log, and so none of the optional ones.
func (k Kind) IsPlain() bool { return k.OnRegister() || k.OnTable() || k.OnLog() }

// ReadsAll reports whether the reply has many values, with spaces between.
func (k Kind) ReadsAll() bool { return k == List || k == Records }

// Reads reports whether the kind is a plain one that changes nothing.
func (k Kind) Reads() bool { return k == Get || k.ReadsAll() }

// OnRegister reports whether the kind is Get, Put, Delete or CAS.
func (k Kind) OnRegister() bool { return k == Get || k == Put || k == Delete || k == CAS }

// OnTable reports whether the kind is Insert or List.
func (k Kind) OnTable() bool { return k == Insert || k == List }

// A Consistency is what a system promises its clients.
type Consistency string

// The promises, strongest first.
const (
	Linearizable Consistency = "linearizable"
	StaleReads   Consistency = "stale-reads" // writes are linearizable, and a read may return any earlier value
	Eventual     Consistency = "eventual"    // reads may be stale, and an acknowledged write may be late or lost
)

// IsLinearizable also holds for the zero value.
func (c Consistency) IsLinearizable() bool { return c == "" || c == Linearizable }

// An Outcome says whether an operation took effect.
type Outcome string

// The outcomes.
const (
	OK      Outcome = "ok"
	Failed  Outcome = "failed"  // surely had no effect
	Unknown Outcome = "unknown" // may take effect at any time after its start, or never
)

// Conflict is the error of a CAS that has Failed because it did not find what it needed, and that cannot tell what the key held.
const Conflict = "a conflict, with the key's value unknown"

// A Call is a client's request. The empty string stands for a key that holds nothing.
type Call struct {
	Kind   Kind   `json:"kind"`
	Key    string `json:"key"`
	Value  string `json:"value,omitempty"`
	Expect string `json:"expect,omitempty"`
	// At is the revision that a Range reads, a Watch starts from or a Compact keeps. Zero means now.
	At int64 `json:"at,omitempty"`
	// Changes are what a Txn does.
	Changes *Changes `json:"changes,omitempty"`
	// ID names a lease, or a member to remove.
	ID uint64 `json:"id,omitempty"`
	// TTL is how long a lease is to last.
	TTL time.Duration `json:"ttl_ns,omitempty"`
	// Past is a revision at which a Txn also reads its Key.
	Past int64 `json:"past,omitempty"`
	Form Form  `json:"form,omitempty"`
	// Local lets a Range read the node's own copy, which may be behind.
	Local bool `json:"local,omitempty"`
	// Previous asks a Put, Delete or Watch for what the keys held before.
	Previous bool `json:"previous,omitempty"`
	// Final says that the node has had its time to catch up, so that a Records must show all that was acknowledged.
	Final bool `json:"final,omitempty"`
}

// A Reply is the answer to a Call.
type Reply struct {
	Outcome Outcome `json:"outcome"`
	// Read is what a Get returned.
	Read string `json:"read,omitempty"`
	// Swapped says that a CAS or Txn which ended OK found Expect, and wrote, or that an Attach, Revoke or Renew found its lease.
	Swapped bool    `json:"swapped,omitempty"`
	Error   string  `json:"error,omitempty"`
	Refusal Refusal `json:"refusal,omitempty"`
	// Unexpected marks an error that no fault excuses.
	Unexpected bool `json:"unexpected,omitempty"`
	// Detail comes from a system that has revisions or members.
	Detail *Detail `json:"detail,omitempty"`
}

// An Operation is one call with its reply. Times count from the start of the workload.
type Operation struct {
	Client int `json:"client"`
	// Node is the number of the node that was asked, from 1, or 0 if that is not known.
	Node int `json:"node,omitempty"`
	Call
	Reply
	Start time.Duration `json:"start_ns"`
	End   time.Duration `json:"end_ns"`
	// Lines places the call and the reply in a file of Jepsen's. There, Start and End give only their order.
	Lines [2]int `json:"-"`
}

// A History is a set of operations in the order of their starts.
type History []Operation
