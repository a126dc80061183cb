package fault

import (
	"slices"
	"time"
)

// A Space is what sequences are drawn from. Every strategy of a campaign is given the same one.
type Space struct {
	// Nodes is the size of the next round's cluster, and Setting all that the campaign has drawn for that round.
	Nodes   int     `json:"nodes"`
	Setting Setting `json:"setting"`
	// Sizes are those that a cluster may have, the largest first.
	Sizes []int  `json:"sizes"`
	Kinds []Kind `json:"faults"`
	// Election is the target's election timeout. Fault durations are drawn in multiples of it.
	Election time.Duration `json:"election_ns"`
	// Workload is how long a round's clients run when no fault is in effect.
	Workload time.Duration `json:"workload_ns"`
	MaxSteps int           `json:"max_steps"`
	// Shapes allows what the paper does not have: optional arguments, waits, points and settings.
	Shapes   bool          `json:"shapes"`
	Messages []MessageType `json:"messages"`
	// Simulated says that a round repeats exactly, and costs processor time rather than waiting.
	Simulated bool `json:"simulated"`
	// Traffic and Points grow as a campaign sees new messages, and reaches new points.
	Traffic []Traffic `json:"traffic"`
	Points  []Reach   `json:"points"`
	// Groups are the names that Raft groups have had in every round, if a process runs several.
	Groups []string `json:"groups,omitempty"`
}

// Traffic is a message type that has been seen at a trigger point.
type Traffic struct {
	Site
	Message string `json:"message"`
	// Calm says that it occurs without any fault.
	Calm bool `json:"calm"`
	// Share is the part of all rounds that showed it, and PerRound its mean count in those.
	Share    float64 `json:"share"`
	PerRound float64 `json:"per_round"`
}

// Reach is a state change point or a marker that has been reached.
type Reach struct {
	Point string `json:"point"`
	// Function is the same for the points of one function, and empty for a marker.
	Function string `json:"function"`
	// Alone says that the figures are those of one-node clusters. A point may be listed once for each case.
	Alone bool `json:"alone"`
	// The rest is as in Traffic.
	Calm     bool    `json:"calm"`
	Share    float64 `json:"share"`
	PerRound float64 `json:"per_round"`
}

// alone reports whether the next round has no messages and no network to disturb.
func (s Space) alone() bool { return s.Shapes && s.Nodes == 1 }

// Usable returns the space without what cannot occur in a cluster of its size.
func (s Space) Usable() Space {
	s.Points = slices.DeleteFunc(slices.Clone(s.Points), func(r Reach) bool { return r.Alone != s.alone() })
	if s.alone() {
		s.Traffic = nil
		s.Kinds = slices.DeleteFunc(slices.Clone(s.Kinds), func(k Kind) bool {
			return k.ActsOnMessage() && k != Stall || k == NetLoss || k == NetDelay || k == Partition
		})
	}
	if s.Nodes < 3 {
		// These need a majority without their node.
		s.Kinds = slices.DeleteFunc(slices.Clone(s.Kinds), func(k Kind) bool { return k == Corrupt || k == Replace })
	}
	return s
}

func (s Space) matchesPerRound(trigger Trigger) float64 {
	total := 0.0
	for _, reach := range s.Points {
		if reach.Point == trigger.Point {
			total += reach.PerRound
		}
	}
	for _, traffic := range s.Traffic {
		if traffic.Site == trigger.Site && (trigger.Message == "" || trigger.Message == traffic.Message) {
			total += traffic.PerRound
		}
	}
	return total
}

// Salvage returns the episodes of a sequence from elsewhere that are valid here, given the build's points.
func (s Space) Salvage(sequence Sequence, points []string) Sequence {
	var kept Sequence
	for _, episode := range sequence.Episodes() {
		episode = slices.DeleteFunc(episode, func(step Step) bool { return step.Kind.IsFault() && !slices.Contains(s.Kinds, step.Kind) })
		acts := episode.Faults() > 0 || episode.LastAt() > 0
		if longer := slices.Concat(kept, episode); acts && longer.Validate(s.Nodes, s.Messages) == nil && episode.ValidatePoints(points) == nil {
			kept = longer
		}
	}
	if kept.Faults() == 0 {
		return nil
	}
	return kept
}
