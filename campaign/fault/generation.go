package fault

import (
	"math"
	"math/rand/v2"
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
	// Shapes allows the optional arguments, which the paper's faults do not have.
	Shapes   bool          `json:"shapes"`
	Messages []MessageType `json:"messages"`
	// Traffic grows as a campaign sees new messages.
	Traffic []Traffic `json:"traffic"`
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

const (
	maxGeneratedFaults = 4
	maxBurst           = 200
	maxTermShift       = 8
	// Bounds the search for a valid step, which can fail in a narrow space.
	maxAttempts = 200
)

// Generate draws a valid sequence of one to four faults. It is empty if the space allows no fault.
func (s Space) Generate(random *rand.Rand) Sequence {
	var sequence Sequence
	if len(s.Kinds) == 0 {
		return sequence
	}
	faults := 1 + random.IntN(maxGeneratedFaults)
	for attempt := 0; sequence.Faults() < faults && attempt < maxAttempts; attempt++ {
		// The kind comes first, so that faults with few valid places are drawn as often as the rest.
		kind := pick(random, s.Kinds)
		for range maxAttempts / 10 {
			longer := slices.Clone(sequence)
			if len(s.Traffic) > 0 && (len(sequence) == 0 || random.IntN(3) > 0) {
				longer = append(longer, s.drawTrigger(random, len(sequence) == 0))
			}
			if longer = append(longer, s.drawFault(random, kind)); s.contains(longer) {
				sequence = longer
				break
			}
		}
	}
	return sequence
}

func (s Space) contains(sequence Sequence) bool {
	return len(sequence) <= s.MaxSteps && sequence.Faults() > 0 && sequence.Validate(s.Nodes, s.Messages) == nil
}

// drawTrigger favours what really occurs. Before any fault, only calm traffic can.
func (s Space) drawTrigger(random *rand.Rand, first bool) Step {
	traffic := pick(random, s.Traffic)
	for range maxAttempts {
		if traffic.Calm || (!first && random.Float64() < math.Sqrt(traffic.Share)) {
			break
		}
		traffic = pick(random, s.Traffic)
	}
	step := Step{Kind: OnTrigger, Trigger: Trigger{Site: traffic.Site, Message: traffic.Message}}
	if traffic.Calm && random.IntN(4) == 0 {
		step.Trigger.Message = ""
	}
	s.redraw(random, &step, "nth")
	s.redraw(random, &step, "count")
	return step
}

func (s Space) drawFault(random *rand.Rand, kind Kind) Step {
	step := Step{Kind: kind}
	for _, name := range s.argumentsToDraw(kind) {
		s.redraw(random, &step, name)
	}
	return step
}

// shape stands for all of a fault's optional arguments, which are drawn together.
const shape = "shape"

func (s Space) argumentsToDraw(kind Kind) []string {
	wanted := argumentsOf[kind]
	if s.Shapes && len(wanted.optional) > 0 {
		return append(slices.Clone(wanted.required), shape)
	}
	return wanted.required
}

func (s Space) redrawShape(random *rand.Rand, step *Step) {
	some := func(most int) []Node {
		numbers := random.Perm(s.Nodes)[:1+random.IntN(max(1, most))]
		slices.Sort(numbers)
		nodes := make([]Node, len(numbers))
		for i, number := range numbers {
			nodes[i] = NodeNumbered(number + 1)
		}
		return nodes
	}
	step.Down, step.With, step.Peers, step.Direction = 0, nil, nil, ""
	switch choice := random.IntN(6); {
	case choice < 2:
	case step.Kind == Restart:
		step.Down = s.timeouts(logUniform(random, 0.5, 6))
	case choice < 4:
		step.With = some(s.Nodes / 2)
	case choice < 5:
		step.Peers = some(s.Nodes - 2)
	default:
		step.Direction = pick(random, []Direction{Inbound, Outbound})
	}
}

// redraw gives one argument of a step a new value.
func (s Space) redraw(random *rand.Rand, step *Step, name string) {
	switch name {
	case "nth":
		// A quarter of a round's matches leaves time for the steps that follow.
		step.Trigger.Nth = int(logUniform(random, 1, 2+s.matchesPerRound(step.Trigger)/4))
	case "count":
		// Raft heals one lost message at once, so half of all triggers take a burst.
		step.Trigger.Count = 1
		if random.IntN(2) == 0 {
			step.Trigger.Count = int(logUniform(random, 2, min(maxBurst, 3+s.matchesPerRound(step.Trigger)/2)))
		}
	case "node":
		step.Node = pick(random, []Node{LeaderNode, LeaderNode, FollowerNode, SelfNode, NodeNumbered(1 + random.IntN(s.Nodes))})
	case "time":
		step.Time = s.timeouts(logUniform(random, 0.2, 5))
		if step.Kind == NetDelay {
			step.Time = s.timeouts(logUniform(random, 0.1, 3))
		}
	case "duration":
		step.Duration = s.timeouts(1 + 5*random.Float64())
	case shape:
		s.redrawShape(random, step)
	case "percent":
		step.Percent = 10 * (1 + random.IntN(10))
	case "by":
		step.By = int64(logUniform(random, 1, maxTermShift+1)) * pick(random, []int64{1, -1})
	}
}

func (s Space) matchesPerRound(trigger Trigger) float64 {
	total := 0.0
	for _, traffic := range s.Traffic {
		if traffic.Site == trigger.Site && (trigger.Message == "" || trigger.Message == traffic.Message) {
			total += traffic.PerRound
		}
	}
	return total
}

func (s Space) timeouts(multiple float64) time.Duration {
	return max(time.Millisecond, time.Duration(multiple*float64(s.Election)).Round(s.Election/20).Round(time.Millisecond))
}

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
