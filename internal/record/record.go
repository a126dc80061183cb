// Package record is what happened in one round, as plain data with no verdict in it. An engine makes a
// record, and judging, scoring, shrinking and explaining are functions of it. It imports history.
package record

import (
	"slices"
	"time"

	"conan.example/conan/internal/history"
)

// A Round is the record of one round. Slices by node have node n at n-1.
type Round struct {
	// Booted says that the cluster served before any fault, or that a fault struck its boot.
	Booted bool
	// NeverServed says that a fault struck the boot, and that the cluster did not come to serve.
	NeverServed bool
	History     history.History
	Events
	Exits    []Exit
	Restarts []Restart
	Logs     [][]byte
	// RawTrace is what the nodes wrote to the trace. Only a round that someone may look into keeps it.
	RawTrace []byte
	// Recovery is the best state that the cluster reached after healing, or while booting.
	Recovery Recovery
	// Abandoned says that the cluster was not given its time to recover.
	Abandoned bool
	// ReadNeededWrite has the nodes' answers if, with a leader, they refused reads until the first write.
	ReadNeededWrite string
	// Unreplaced says why a member could not be replaced. The cluster was then asked nothing more.
	Unreplaced string
	// Complaint is what the system's own oracle found, and OracleError why it could not judge.
	Complaint, OracleError string
	// BrokenClient says why a client could no longer reach its node, through no fault of the node's.
	BrokenClient string
	// MachineTrouble is what this machine ran out of during the round, by the machine's own account.
	MachineTrouble string
	// Failure says why the round could not be run or recorded to its end. Then only how the nodes ended, and what they printed, is judged.
	Failure string
	// NotKept says why the nodes' data could not be copied as asked. It has no bearing on the verdict.
	NotKept string
	// Spun says that the failure is a node that computed without end, which may be a bug that only a live run can judge.
	Spun bool
	// MayHaveJoined says that the failure lost the record of which processes were new members.
	MayHaveJoined bool

	// BadDisks has the nodes whose disk a fault made fail, or whose files it damaged.
	BadDisks []int
	// ClockSkewed says that a fault changed a node's clock.
	ClockSkewed bool

	// Digest sums up a simulated run: its packets, history and logs. It is empty for a live one.
	Digest string
	// Turns counts its handovers from one process to another. Unlike its processor time, that repeats.
	Turns uint64
	// Branched says that it went on from a kept cluster, and did not run from the start.
	Branched bool

	// Began is the moment from which all other times count: the start of the workload, by the nodes' clock.
	Began time.Time
	// Duration is the whole round's, by that clock.
	Duration time.Duration
	// Healed is when the faults were ended, or 0 if the round was cut short before that.
	Healed       time.Duration
	Fired        []Fired
	StepsReached int
	// Counts cover the whole round. Caused leaves out the boot, and Traffic the recovery too.
	Counts, Caused, Traffic Counts
}

// A Restart is the start of a node's process, other than its first.
type Restart struct {
	Node int
	At   time.Time
}

// An Exit is the end of a node's process, other than by a kill of Conan's.
type Exit struct {
	Node int
	At   time.Time
	How  string
	// External says that the node is not to blame.
	External bool
	// Output is the end of what the process printed, and Silence is how long it lived after printing that.
	Output  string
	Silence time.Duration
	// Site is the function in which a signal struck it, if that is known.
	Site string
	// Requested says that a fault had asked the node to shut down.
	Requested bool
	// BadDisk says that its disk had failed or was corrupt, so that it may stop with an error.
	BadDisk bool
	// Joining says that it was a new member and had not been admitted, so that it may give up with an error.
	Joining bool
	// Leaving says that its removal from the cluster had been asked for, so that it may stop with an error.
	Leaving bool
	// Restarted says that the node was started again before the cluster had to recover, or that the cluster must recover without it.
	Restarted bool
}

// Fired is a fault that took effect. A burst is one.
type Fired struct {
	Step int // its index in the sequence
	Node int // for a message fault, where the first message was
	// Others are the further nodes of a power cut.
	Others     []int
	Start, End time.Duration
	Messages   int // how many it acted on
	// Damage says what it did to the nodes' files.
	Damage []string
	// Counts is what the monitor had counted at the start.
	Counts *Counts
}

// Struck reports whether the node is one of the fault's.
func (f *Fired) Struck(node int) bool { return f.Node == node || slices.Contains(f.Others, node) }
