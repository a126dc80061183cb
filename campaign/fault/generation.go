package fault

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

const (
	maxGeneratedFaults = 4 // and twice as many with shapes
	maxBurst           = 200
	// A drawn trigger is passed over if it has not matched in this many election timeouts.
	patience     = 5
	maxTermShift = 8
	// Bounds the search for a valid step, which can fail in a narrow space.
	maxAttempts = 200
)

// Generate draws a valid sequence of a few faults. It is empty if the space allows no fault.
func (s Space) Generate(random *rand.Rand) Sequence {
	var sequence Sequence
	if s = s.Usable(); len(s.Kinds) == 0 {
		return sequence
	}
	faults := 1 + random.IntN(maxGeneratedFaults)
	if s.Shapes {
		faults += random.IntN(2) * maxGeneratedFaults
	}
	for attempt := 0; sequence.Faults() < faults && attempt < maxAttempts; attempt++ {
		// The kind comes first, so that faults with few valid places are drawn as often as the rest.
		kind := pick(random, s.Kinds)
		for range maxAttempts / 10 {
			longer := slices.Clone(sequence)
			if s.hasCues() && (len(sequence) == 0 || random.IntN(3) > 0) {
				longer = append(longer, s.drawCue(random, len(sequence) == 0))
			}
			if longer = append(longer, s.DrawStep(random, kind)); s.Contains(longer) {
				sequence = longer
				break
			}
		}
	}
	return sequence
}

// Contains reports whether a sequence is valid here, has a fault, and is short enough.
func (s Space) Contains(sequence Sequence) bool {
	return len(sequence) <= s.MaxSteps && sequence.Faults() > 0 && sequence.Validate(s.Nodes, s.Messages) == nil
}

func (s Space) hasCues() bool { return s.Shapes || len(s.Traffic) > 0 }

// drawCue draws a step that holds back the next faults: a trigger on a message or a point, or a wait.
func (s Space) drawCue(random *rand.Rand, first bool) Step {
	if !s.Shapes {
		return s.drawTrigger(random, first)
	}
	switch choice := random.IntN(4); {
	case choice < 2 && len(s.Traffic) > 0:
		return s.Aim(random, s.drawTrigger(random, first).Trigger)
	case choice < 3 && len(s.Points) > 0:
		reach := pick(random, s.Points)
		for attempt := 0; attempt < maxAttempts && !likely(random, reach.Calm, reach.Share, first); attempt++ {
			reach = pick(random, s.Points)
		}
		return s.Aim(random, Trigger{Point: reach.Point})
	}
	return s.DrawStep(random, Wait)
}

func likely(random *rand.Rand, calm bool, share float64, first bool) bool {
	return calm || (!first && random.Float64() < math.Sqrt(share))
}

// Aim returns a trigger on the given message or point, with its other arguments drawn.
func (s Space) Aim(random *rand.Rand, trigger Trigger) Step {
	step := Step{Kind: OnTrigger, Trigger: trigger}
	for _, name := range []string{"nth", "count", shape} {
		s.redraw(random, &step, name)
	}
	return step
}

// narrow holds one trigger in three to one node, or to one link, and as many to one Raft group.
func (s Space) narrow(random *rand.Rand, step *Step) {
	step.Node, step.Trigger.Peer, step.Trigger.Group, step.Trigger.Within = "", "", "", s.timeouts(patience)
	if len(s.Groups) > 0 && step.Trigger.Point == "" && random.IntN(3) == 0 {
		step.Trigger.Group = pick(random, s.Groups)
		step.Trigger.Nth = 1 + step.Trigger.Nth/8 // it may be a quiet one
	}
	switch trigger := &step.Trigger; {
	case s.alone() || random.IntN(3) > 0:
		return
	case trigger.Point != "":
		step.Node = pick(random, []Node{LeaderNode, FollowerNode})
	case trigger.Role == Leader:
		trigger.Peer = FollowerNode
	case trigger.Role == Follower:
		step.Node = FollowerNode
	default:
		return
	}
	step.Trigger.Nth, step.Trigger.Count = 1+step.Trigger.Nth/s.Nodes, min(step.Trigger.Count, 1+step.Trigger.Count/2)
}

// drawTrigger favours what really occurs. Before any fault, only calm traffic can.
func (s Space) drawTrigger(random *rand.Rand, first bool) Step {
	traffic := pick(random, s.Traffic)
	for range maxAttempts {
		if likely(random, traffic.Calm, traffic.Share, first) {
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

// DrawStep draws the arguments of a fault, or of a wait.
func (s Space) DrawStep(random *rand.Rand, kind Kind) Step {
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
	// A clock's fault is all in its optional arguments.
	if (s.Shapes || kind == Clock) && len(wanted.optional) > 0 {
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
	if step.Kind == OnTrigger {
		s.narrow(random, step)
		return
	}
	if step.Kind == Clock {
		s.redrawSkew(random, step)
		return
	}
	step.Down, step.With, step.Peers, step.Direction = 0, nil, nil, ""
	if step.Kind == PowerLoss && s.Nodes > 1 && step.Node != AllNodes && random.IntN(2) == 0 {
		// A write that a majority has lost is what a client can notice.
		if step.With = some(s.Nodes - 1); random.IntN(2) == 0 {
			step.Node, step.With = AllNodes, nil
		}
	}
	switch choice := random.IntN(6); {
	case choice < 2:
	case step.Kind != Partition:
		step.Down = s.timeouts(logUniform(random, 0.5, 6) * s.stretch(step.Kind))
	case choice < 4:
		step.With = some(s.Nodes / 2)
	case choice < 5:
		step.Peers = some(s.Nodes - 2)
	default:
		step.Direction = pick(random, []Direction{Inbound, Outbound})
	}
}

// redrawSkew draws a jump of up to about a day, at the usual election timeout, or a rate within a factor of two.
func (s Space) redrawSkew(random *rand.Rand, step *Step) {
	step.Jump, step.Rate, step.Duration = 0, 0, 0
	if random.IntN(3) == 0 {
		step.Rate = pick(random, []float64{0.5, 0.8, 1.25, 2})
	} else {
		step.Jump = min(maxJump, s.timeouts(logUniform(random, 0.5, 100_000))) * pick(random, []time.Duration{1, -1})
	}
	if random.IntN(2) == 0 {
		s.redraw(random, step, "duration")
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
		step.Time = s.timeouts(logUniform(random, 0.2, 5) * s.stretch(step.Kind))
		if step.Kind == NetDelay {
			step.Time = s.timeouts(logUniform(random, 0.1, 3) * s.stretch(step.Kind))
		}
	case "duration":
		step.Duration = s.timeouts((1 + 5*random.Float64()) * s.stretch(step.Kind))
	case shape:
		s.redrawShape(random, step)
	case "percent":
		step.Percent = 10 * (1 + random.IntN(10))
	case "by":
		step.By = int64(logUniform(random, 1, maxTermShift+1)) * pick(random, []int64{1, -1})
	}
}

// stretch leaves waits as they are, so that long faults overlap and do not queue.
func (s Space) stretch(kind Kind) float64 {
	if kind == Wait {
		return 1
	}
	return float64(max(1, s.Setting.Stretch))
}

func (s Space) timeouts(multiple float64) time.Duration {
	return max(time.Millisecond, time.Duration(multiple*float64(s.Election)).Round(s.Election/20).Round(time.Millisecond))
}

func logUniform(random *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, random.Float64())
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
