// Package fuzz is what a strategy must implement to choose a campaign's fault sequences. It imports fault.
package fuzz

import (
	"cmp"
	"errors"
	"time"

	"conan.example/conan/campaign/fault"
)

// A Strategy hands out sequences and is told their outcomes. Clusters run side by side, so several
// proposals may be out at once and come back in any order, but calls never overlap.
//
// When a campaign resumes, each earlier round is played back as a call to Next, whose answer is
// dropped, and a Report of what that round really ran.
type Strategy interface {
	// Next returns a sequence that is valid in the space, or ErrExhausted.
	Next(fault.Space) (Proposal, error)
	Report(Proposal, Outcome) (Feedback, error)
}

// ErrExhausted ends a campaign whose strategy has nothing more to try.
var ErrExhausted = errors.New("the strategy has no more sequences")

// Branch is the operator of a proposal that repeats a simulated round up to one of its moments, and has a fault at that very one.
const Branch = "branch"

// A Proposal is a sequence to run.
type Proposal struct {
	Sequence fault.Sequence `json:"sequence"`
	// Operator says how it was made. The results keep it.
	Operator string `json:"operator"`
	// Setting, unless it is zero, replaces the one that the space came with.
	Setting fault.Setting `json:"setting,omitzero"`
	// Family, unless it is zero, is shared by proposals in a row that go on from one earlier round, in the order of their
	// last "at". The simulation runs that round once, and tries them as branches. It changes their cost, and nothing else.
	Family int `json:"family,omitempty"`
}

// An Outcome is what a round showed.
type Outcome struct {
	// Fitness is the paper's Formula 1: the weighted sum of the state changes after the boot.
	Fitness float64 `json:"fitness"`
	// Hits has the count of each state change point, over the whole round.
	Hits []uint64 `json:"hits"`
	// Fired has the index of each step that took effect.
	Fired        []int    `json:"fired"`
	StepsReached int      `json:"steps_reached"`
	Signatures   []string `json:"signatures"`
	Inconclusive bool     `json:"inconclusive"`
	// Novelty counts the features that no earlier round had: points, messages and states of the cluster.
	Novelty int `json:"novelty"`
	// Openings is empty for a round that is played back.
	Openings []Opening `json:"openings"`
	// The rest is known only of a simulated round that has just run. Seed is the round's, for a setting.
	Seed uint64 `json:"seed,omitempty"`
	// Work grows with the round's processor time, and unlike that is the same in every run.
	Work float64 `json:"work,omitempty"`
	// Moments has one for each event in each situation, between the start of the last stage and the healing, in the order of time.
	Moments []Moment `json:"-"`
}

// A Moment is something that happened on a node. A sequence that goes on at that time meets it again.
type Moment struct {
	Time time.Duration
	Node int
	// Event and Situation are hashes, of what happened and of the state of the node and its cluster. No node is named in them.
	Event, Situation uint64
	// Role is the node's, and Troubled counts the nodes on which a fault is acting.
	Role     fault.Role
	Troubled int
	// Crowd is, for a point, how many functions its goroutine passed through without a break. A fault in one is much like a fault in the next.
	Crowd int
	// Trigger matches the event. It is nil for one that no trigger can, such as a line of the log. It is shared, and must not be changed.
	Trigger *fault.Trigger
	// Earlier counts the other matches of that trigger, on that node, within Lead before the moment. It is 0 for a point in a function.
	Earlier int
}

// Lead is how long before a moment an "at" must be to meet it. A sequence goes on between two turns of the simulation, and a turn is shorter than this.
const Lead = 250 * time.Microsecond

// An Opening is a message or a point that occurred in a round, and that a trigger could have matched.
type Opening struct {
	fault.Site
	Message string `json:"message,omitempty"`
	Point   string `json:"point,omitempty"`
	// First and Last are the indexes of the faults that its first and last occurrences followed, or -1.
	First int `json:"first"`
	Last  int `json:"last"`
	// Matches is how often it occurred after Last.
	Matches int `json:"matches"`
}

// Feedback is what a strategy made of an outcome. It only goes into the results, and may be zero.
type Feedback struct {
	Threshold float64 `json:"threshold"`
	Kept      bool    `json:"kept"`
}

// Settings are the numbers that the paper leaves open. A zero field takes its default.
type Settings struct {
	// Threshold is the fitness that a mutant must exceed to be kept. By default it follows the
	// recent scores, so that the best quarter exceed it.
	Threshold    float64 `json:"threshold"`
	InitialSeeds int     `json:"initial_seeds"`
	BankSize     int     `json:"bank_size"`
	// Tournament is how many seeds compete to be mutated.
	Tournament int `json:"tournament"`
	// SeedUses is how often a seed is mutated before it retires.
	SeedUses int `json:"seed_uses"`
}

// WithDefaults fills the zero fields.
func (s Settings) WithDefaults() Settings {
	return Settings{
		Threshold:    s.Threshold,
		InitialSeeds: cmp.Or(s.InitialSeeds, 12),
		BankSize:     cmp.Or(s.BankSize, 64),
		Tournament:   cmp.Or(s.Tournament, 2),
		SeedUses:     cmp.Or(s.SeedUses, 4),
	}
}
