package results

// Trace is the table of all that happened in one run. It lies in the folder of a finding or a replay.
var Trace = Table[Event]{"trace"}

// An Event is one thing that happened. docs/debugging.md says which columns each kind has.
type Event struct {
	// Seq is its place in the run's one order, from 1.
	Seq  int64   `json:"seq"`
	Time float64 `json:"time"` // seconds since the workload began
	Node int64   `json:"node"`
	Kind string  `json:"kind"`
	// Name is that of the message's type, the role, the point, the fault or the call.
	Name string `json:"name"`
	Peer int64  `json:"peer"`
	// Cause is the Seq of the event that this one continues: a message's sending or holding, a reply's call, a fault's start.
	Cause   int64  `json:"cause"`
	Group   string `json:"raft_group"`
	Role    string `json:"role"`
	Term    uint64 `json:"term"`
	Index   uint64 `json:"log_index"`
	LogTerm uint64 `json:"log_term"`
	Commit  uint64 `json:"commit_index"`
	Entries int64  `json:"entries"`
	Reject  bool   `json:"reject"`
	// Text is the event in words, or the line of a log.
	Text string `json:"text"`
	// Source has a line for each caller, the innermost first: its file and line, its function, and the source there.
	Source string `json:"source"`
	// Heartbeat says that it is a message with no news.
	Heartbeat bool `json:"heartbeat"`
	// Focus says that it is among the few events that led to the finding.
	Focus bool `json:"focus"`
}
