// Package fault is the fault sequence, and all that is done to one: validating, reading, writing,
// generating and mutating. It is pure: no processes, no clock, and randomness is passed in.
// Of Conan's packages it imports only the helpers under internal.
package fault

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Sequence is a flat list: a trigger, the faults to run when it matches, then the next trigger.
type Sequence []Step

// A Kind says what a step does.
type Kind string

// The steps that hold back the rest of a sequence.
const (
	OnTrigger Kind = "trigger" // until a message or a point matches
	Wait      Kind = "wait"    // for Time
	At        Kind = "at"      // until Time after the load began, when it gives up the earlier steps that have not run
)

// The faults. The first six are the paper's.
const (
	Delay     Kind = "delay"     // holds the message for Time
	Drop      Kind = "drop"      // loses the message
	Term      Kind = "term"      // adds By to the message's term
	Restart   Kind = "restart"   // kills Node, and starts it again after Down
	NetLoss   Kind = "netloss"   // loses Percent of Node's packets for Duration
	NetDelay  Kind = "netdelay"  // delays Node's packets by Time for Duration
	Stall     Kind = "stall"     // blocks the thread at the trigger for Time
	Duplicate Kind = "duplicate" // delivers the message now, and again after Time
	Partition Kind = "partition" // cuts Node, and those With it, from Peers or from the rest, for Duration
	Pause     Kind = "pause"     // stops Node's process for Duration
	Stop      Kind = "stop"      // asks Node to shut down, and starts it again once it has and Down has passed
	Replace   Kind = "replace"   // removes Node from the cluster, and has a new, empty member join in its place
	PowerLoss Kind = "powerloss" // kills Node and those With it, loses some of what they had not synced, and starts them after Down
	SlowDisk  Kind = "slowdisk"  // makes each of Node's syncs take Time, for Duration
	DiskError Kind = "diskerror" // fails Node's writes and syncs for Duration
	DiskFull  Kind = "diskfull"  // fails those of Node's writes that need room, for Duration
	Corrupt   Kind = "corrupt"   // kills Node, damages one of its files, and starts it again
	Clock     Kind = "clock"     // moves Node's wall clock by Jump, or runs its clocks at Rate, for Duration or the rest of the load
)

// Kinds returns every kind of fault.
func Kinds() []Kind {
	return append(PaperKinds(), Stall, Duplicate, Partition, Pause, Stop, Replace, PowerLoss, SlowDisk, DiskError, DiskFull, Corrupt, Clock)
}

// PaperKinds returns the six faults of the paper's Table II, in its order.
func PaperKinds() []Kind { return []Kind{Delay, Drop, Term, Restart, NetLoss, NetDelay} }

// IsFault reports whether a step of this kind acts, rather than waits.
func (k Kind) IsFault() bool { return k != OnTrigger && k != Wait && k != At }

// ActsOnMessage reports whether the fault applies to each message that its trigger matches.
func (k Kind) ActsOnMessage() bool {
	return k == Delay || k == Drop || k == Term || k == Stall || k == Duplicate
}

// Kills reports whether the fault ends its node's process at once.
func (k Kind) Kills() bool { return k == Restart || k == PowerLoss || k == Corrupt }

// ActsOnDisk reports whether the fault is one of a node's disk.
func (k Kind) ActsOnDisk() bool {
	return k == PowerLoss || k == SlowDisk || k == DiskError || k == DiskFull || k == Corrupt
}

// NeedsSimulation reports whether only the simulation engine can cause the fault.
func (k Kind) NeedsSimulation() bool { return k.ActsOnDisk() || k == Clock }

// Is reports whether two kinds are the same. As a method value it suits Sequence.Has.
func (k Kind) Is(other Kind) bool { return k == other }

// IsByzantine reports whether the fault is outside Raft's fault model.
func (k Kind) IsByzantine() bool { return k == Term || k == Corrupt }

// A Step is a trigger, a wait or a fault. Only the fields that its Kind names are set.
type Step struct {
	Kind      Kind
	Trigger   Trigger
	Node      Node
	With      []Node
	Peers     []Node
	Direction Direction
	Time      time.Duration
	Duration  time.Duration
	Down      time.Duration
	Percent   int
	By        int64
	Jump      time.Duration // a file calls it "by"
	Rate      float64
}

// A Trigger picks a moment in the exchange of messages, or else the moment that a thread reaches a
// point. Its step's Node, if set, is the only node that it matches on.
type Trigger struct {
	Site
	Message string // empty for any
	Peer    Node   // the node at the message's other end; empty for any
	Group   string // the name of the message's Raft group, in which a last * stands for any text; empty for any
	Point   string // the id of a state change point, or the name of a marker; it replaces the four above
	Nth     int    // the match to act on, from 1
	Count   int    // how many matches in a row the message faults apply to, from 1
	// Within, if set, is how long the trigger waits for each match to act on. Then the sequence goes on without it.
	Within time.Duration
	// During, if set, keeps a trigger on a point to a part of a node's life.
	During Phase
}

// InGroup reports whether the trigger can match a message of the Raft group of that name.
func (t Trigger) InGroup(name string) bool {
	prefix, open := strings.CutSuffix(t.Group, "*")
	return t.Group == "" || t.Group == name || open && strings.HasPrefix(name, prefix)
}

// A Phase is a part of a node's life.
type Phase string

// The phases.
const (
	Boot     Phase = "boot"     // from the first start until the cluster serves
	Recovery Phase = "recovery" // the first election timeout after a restart
)

// DiskSync is the marker before a sync.
const DiskSync = "disk-sync"

// DiskMarkers returns the markers that a simulated node passes before each change to its disk, in the simulation's order.
func DiskMarkers() []string {
	return []string{"disk-write", DiskSync, "disk-create", "disk-rename", "disk-remove"}
}

// A Site is a trigger point.
type Site struct {
	When When `json:"when"`
	Role Role `json:"role"`
	Op   Op   `json:"op"`
}

// When, Role and Op are the three fields of a trigger point.
type (
	When string
	Role string
	Op   string
)

// The values of a trigger point's fields.
const (
	Before When = "before"
	After  When = "after"

	Follower  Role = "follower"
	Leader    Role = "leader"
	Candidate Role = "candidate"

	Send    Op = "send"
	Receive Op = "receive"
)

// Sites returns every trigger point, in the order that the client protocol numbers them.
func Sites() []Site {
	var sites []Site
	for _, when := range []When{Before, After} {
		for _, role := range []Role{Follower, Leader, Candidate} {
			sites = append(sites, Site{when, role, Send}, Site{when, role, Receive})
		}
	}
	return sites
}

// A Direction narrows a partition to the packets that travel one way. Empty means both.
type Direction string

// The directions, as the partitioned node sees them.
const (
	Inbound  Direction = "in"
	Outbound Direction = "out"
)

// A Node is "n1" to "nN", or a name that is resolved when its fault runs.
type Node string

// The names that are resolved when a fault runs.
const (
	LeaderNode   Node = "leader"
	FollowerNode Node = "follower"
	SelfNode     Node = "self" // the node that hit the trigger
	AllNodes     Node = "all"  // only for a power cut
)

// NodeNumbered names a node by its number, from 1.
func NodeNumbered(number int) Node { return Node("n" + strconv.Itoa(number)) }

// Number returns the number in a name such as "n2", or 0 for any other name.
func (n Node) Number() int {
	number, err := strconv.Atoi(strings.TrimPrefix(string(n), "n"))
	if err != nil || number < 1 || n != NodeNumbered(number) {
		return 0
	}
	return number
}

// Faults counts the steps that act.
func (s Sequence) Faults() int {
	count := 0
	for _, step := range s {
		if step.Kind.IsFault() {
			count++
		}
	}
	return count
}

// Has reports whether the sequence has a step whose kind passes the test.
func (s Sequence) Has(test func(Kind) bool) bool {
	return slices.ContainsFunc(s, func(step Step) bool { return test(step.Kind) })
}

// BeginsInBoot reports whether the first trigger is to be armed before any node starts.
func (s Sequence) BeginsInBoot() bool { return len(s) > 0 && s[0].Trigger.During == Boot }

// Episodes splits the sequence before each step that is no fault.
func (s Sequence) Episodes() []Sequence {
	var episodes []Sequence
	for i, step := range s {
		if i == 0 || !step.Kind.IsFault() {
			episodes = append(episodes, nil)
		}
		episodes[len(episodes)-1] = append(episodes[len(episodes)-1], step)
	}
	return episodes
}

// Stages splits the sequence before each At. The first stage, which has none, may be empty.
func (s Sequence) Stages() []Sequence {
	stages := []Sequence{nil}
	for _, step := range s {
		if step.Kind == At {
			stages = append(stages, nil)
		}
		stages[len(stages)-1] = append(stages[len(stages)-1], step)
	}
	return stages
}

// Before returns the stages that begin before a time.
func (s Sequence) Before(at time.Duration) Sequence {
	if i := slices.IndexFunc(s, func(step Step) bool { return step.Kind == At && step.Time >= at }); i >= 0 {
		return s[:i:i]
	}
	return s
}

// LastAt returns when the last stage begins.
func (s Sequence) LastAt() (at time.Duration) {
	for _, step := range s {
		if step.Kind == At {
			at = step.Time
		}
	}
	return at
}

// triggerOf returns the trigger that governs position i, or nil if a wait or the start does.
func (s Sequence) triggerOf(i int) *Trigger {
	for _, step := range slices.Backward(s[:i]) {
		switch step.Kind {
		case OnTrigger:
			return &step.Trigger
		case Wait, At:
			return nil
		}
	}
	return nil
}
