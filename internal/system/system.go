// Package system is the one description of a system under test: how to build it, start a node, talk
// to it and inspect it. It names no database, and imports artifact, child and history.
package system

import (
	"context"
	"net"
	"regexp"
	"strconv"
	"time"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/history"
)

// MaxNodes is the size of the largest cluster.
const MaxNodes = 15

// A System is all that a campaign knows of its target.
type System struct {
	// Name has no version: "etcd".
	Name string
	// Target is what names this system on a command line: "etcd@v3.7.4", or an absolute path.
	Target string
	Recipe artifact.Recipe
	// Helpers are the Go programs among its clients and commands, by name. Conan builds them, so they can be simulated.
	Helpers map[string]artifact.Helper
	// Nodes is the size of a cluster, unless the user gives one.
	Nodes int
	// SmallerSizes are the sizes that some rounds take instead, unless the user gives one.
	SmallerSizes []int
	// Timing is scaled down for short rounds. StockTiming is what the system ships with.
	Timing, StockTiming Timing
	// Operations are the kinds of call that its clients serve, the optional ones included.
	Operations []history.Kind
	// Consistency is what the system promises its clients. Empty means linearizable.
	Consistency history.Consistency
	// LeaderOnly says that a healthy follower may refuse every call.
	LeaderOnly bool
	// Knobs are the settings that vary from round to round, each with its values. The first is the default.
	Knobs map[string][]string
	// DurabilityKnobs keep their defaults in a campaign's rounds with a power cut, since their other values give up that promise.
	DurabilityKnobs []string
	// Launch says how to start a node, the first time and after each kill.
	Launch func(Node, Cluster) (Launch, error)
	// Ready, if set, is asked again and again after a node's first start, until the next may start.
	Ready func(ctx context.Context, node Node, cluster Cluster, log []byte) error
	// Setup, if set, runs once there is a leader and before the first write, until it succeeds.
	Setup func(context.Context, Cluster) error
	// SetupFirst runs it without waiting for a leader, for a system that has none until then.
	SetupFirst bool
	// Oracle, if set, judges a cluster that has recovered. It returns what is wrong, or "".
	Oracle func(context.Context, Cluster, history.History) (complaint string, err error)
	// Connect must not wait for the node, and its client must outlast the node's restarts.
	Connect func(Node, Cluster) (Client, error)
	// Membership, if set, lets a member be replaced.
	Membership Membership
	// FatalLogs match log lines that are findings. A pattern's first group, if any, names the cause.
	FatalLogs []*regexp.Regexp
	// ExpectedLogs match lines that are no finding, whatever else they match.
	ExpectedLogs []*regexp.Regexp
	// LeavingLogs match the fatal lines with which a member may stop once its removal has been asked for.
	LeavingLogs []*regexp.Regexp
	// LossErrors match the errors by which a node says that data is gone.
	LossErrors []*regexp.Regexp
	// AnyErrorExpected says that no error at a client is a finding, since the system does not list those that faults may cause.
	AnyErrorExpected bool

	// Spec lets the simulation describe the system again in a process of its own.
	Spec Spec
	// LiveOnly, if not empty, says what in the description the simulation cannot run.
	LiveOnly string

	// Inputs are the user's files that describe the system or that its commands name. A campaign cannot go on once one has changed.
	Inputs []string
}

// A Spec is what a round needs of a system's description, as plain data. It has no path unless the system needs
// one, so that a simulated run does not depend on where the user's files are.
type Spec struct {
	// Config is the text of a conan.yaml, and is empty for etcd. Root is the file's folder.
	Config []byte
	Root   string
}

// Timing holds the consensus timers that nodes are started with.
type Timing struct {
	Heartbeat time.Duration `yaml:"heartbeat" json:"heartbeat_ns"`
	Election  time.Duration `yaml:"election" json:"election_ns"`
}

// A Cluster is one round's nodes, as their system sees them.
type Cluster struct {
	Binary string
	// Helpers has the binary of each of the system's helpers that has been built.
	Helpers map[string]string
	Nodes   []Node
	Timing  Timing
	// Untuned asks for the system's own snapshot and log settings, not those that suit a short round.
	Untuned bool
	// Knobs has this round's value of each of the system's knobs.
	Knobs map[string]string
	// Dial reaches a node's Client address. No network fault touches such a connection.
	Dial func(ctx context.Context, address string) (net.Conn, error)
	// StartCommand starts a process that can reach the nodes' Client addresses.
	StartCommand func(Command) (*child.Piped, error)
}

// A Command is one of the user's that runs beside the nodes, such as a driver.
type Command struct {
	Args, Env []string
	// Dir is where it runs on the real machine.
	Dir string
}

// A Node is one member of a cluster.
type Node struct {
	Number int    // from 1
	Name   string // "n1", and "n1-2" for the member that replaces it
	Dir    string // an empty folder at first, kept across restarts
	// Restarted says that the node has run before.
	Restarted bool
	// Replacements counts the members that have had this number, and these addresses, before.
	Replacements int
	Addresses
}

// Addresses says where a node listens.
type Addresses struct {
	Client Address
	// Peer is where the node listens for other nodes, and Advertise is where they must dial it.
	Peer, Advertise Address
	// Spare is for anything else that the node must bind.
	Spare [2]Address
}

// An Address is a host and a TCP port.
type Address struct {
	Host string
	Port int
}

func (a Address) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(a.Port)) }

// A Launch is a node's process. It runs in the node's Dir.
type Launch struct {
	Args []string
	Env  []string
	// Written names the files in Dir that were written for this start, such as its configuration.
	Written []string
}

// A Client talks to one node. It is safe for concurrent use, and never repeats a write by itself.
type Client interface {
	Do(context.Context, history.Call) history.Reply
	// Status may return errors.ErrUnsupported, and then the hook rule's reports stand in for it.
	Status(context.Context) (Status, error)
	// Replica reads the node's own copy of the data. It may return errors.ErrUnsupported.
	Replica(context.Context) (Replica, error)
	Close() error
}

// A Membership changes who is in a running cluster. Each method is called again and again until it succeeds, with the
// client of node n at n-1. The member's own client may not answer.
type Membership interface {
	// Remove succeeds once the member is surely out.
	Remove(ctx context.Context, member Node, clients []Client) error
	// Announce comes before a new member's first start, and Admit after it.
	Announce(ctx context.Context, member Node, clients []Client) error
	Admit(ctx context.Context, member Node, clients []Client) error
}

// A Mover is a Client that can hand its node's leadership to another. Rounds then start with n1 as
// the leader, so that a sequence's node names mean the same on every replay.
type Mover interface {
	MoveLeader(ctx context.Context, to Client) error
}

// A Watcher is a Client whose system offers history.Watch.
type Watcher interface {
	// Watch opens one stream for all the calls. It ends with ctx, or at the first break, and is never resumed.
	Watch(ctx context.Context, calls []history.Call) (Stream, error)
}

// A Stream carries what a node tells some watches, with nothing filtered out. A reader that does not call
// Next holds up the node's sending. One goroutine may call Next, and another RequestProgress.
type Stream interface {
	// Next returns a notice for the call of that index, or for EveryWatch.
	Next() (watch int, notice history.Notice, err error)
	RequestProgress() error
}

// EveryWatch stands for all the watches of a stream that have been created.
const EveryWatch = -1

// A Breakable is a Client that can itself break, as a driver process can. Its node is then not to blame.
type Breakable interface {
	Broken() error
}

// Status is a node's view of its place in the cluster.
type Status struct {
	Leader bool
	Term   uint64 // 0 if the system does not tell
}

// A Replica is one node's data.
type Replica struct {
	// Position is the revision or applied index at which Data was read, or 0 if that is not known.
	Position uint64
	Data     map[string]string
	// Metadata is what else the nodes must come to agree on, and Position does not cover: members, leases.
	Metadata map[string]string
}
