package search

import (
	"math/big"
	"math/rand/v2"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

// The grid that BruteForce enumerates. Times are in election timeouts.
var (
	gridCounts   = []int{1, 64}
	gridNodes    = []fault.Node{fault.LeaderNode, fault.FollowerNode}
	gridTimes    = []float64{0.5, 3}
	gridPercents = []int{50, 100}
	gridShifts   = []int64{1, -8}
	gridJumps    = []float64{100, -100}
)

const gridDuration = 4

type bruteForce struct {
	blind
	random   *rand.Rand
	triggers []fault.Step
	faults   []fault.Step
	// A level is every trigger with this many faults.
	level int
	// The walk over a level: its size, a stride that shares no factor with that, and the steps taken.
	size, stride, at, taken *big.Int
}

// BruteForce enumerates every trigger with one fault, then with two, and so on. Its triggers are the
// traffic that occurs without faults, since no other could match first. Within a level the order is
// scrambled by the seed, so that no bug is early or late by an accident of listing.
func BruteForce(seed uint64) fuzz.Strategy { return &bruteForce{random: newRandom(seed)} }

func (b *bruteForce) Next(space fault.Space) (fuzz.Proposal, error) {
	if len(space.Kinds) == 0 {
		return fuzz.Proposal{}, nil
	}
	if space.Nodes == 1 && len(space.Sizes) > 1 {
		// The grid is made of messages, which a lone node does not send.
		space.Setting.Nodes = space.Sizes[0]
		space = space.In(space.Setting)
	}
	if b.level == 0 {
		b.triggers, b.faults = gridTriggers(space), gridFaults(space)
		b.startLevel()
	}
	for valid := b.taken.Sign() > 0; b.level < space.MaxSteps; {
		if b.taken.Cmp(b.size) == 0 {
			if !valid {
				break
			}
			b.startLevel()
			valid = false
			continue
		}
		if sequence := b.step(); worthRunning(sequence, space) {
			for i, stretch := 0, time.Duration(max(1, space.Setting.Stretch)); i < len(sequence); i++ {
				step := &sequence[i]
				step.Time, step.Duration, step.Down = step.Time*stretch, step.Duration*stretch, step.Down*stretch
			}
			return fuzz.Proposal{Sequence: sequence, Operator: "enumerate", Setting: space.Setting}, nil
		}
	}
	return fuzz.Proposal{}, fuzz.ErrExhausted
}

func (b *bruteForce) startLevel() {
	b.level++
	b.size = new(big.Int).Exp(big.NewInt(int64(len(b.faults))), big.NewInt(int64(b.level)), nil)
	b.size.Mul(b.size, big.NewInt(int64(max(1, len(b.triggers)))))
	b.at, b.taken = big.NewInt(b.random.Int64()), new(big.Int)
	b.stride = big.NewInt(b.random.Int64())
	for one := big.NewInt(1); new(big.Int).GCD(nil, nil, b.stride, b.size).Cmp(one) != 0; {
		b.stride.Add(b.stride, one)
	}
}

// step reads the walk's next position as digits: one for the trigger, and one for each fault.
func (b *bruteForce) step() fault.Sequence {
	b.at.Add(b.at, b.stride).Mod(b.at, b.size)
	b.taken.Add(b.taken, big.NewInt(1))
	var sequence fault.Sequence
	rest, digit := new(big.Int).Set(b.at), new(big.Int)
	take := func(from []fault.Step) {
		rest.DivMod(rest, big.NewInt(int64(len(from))), digit)
		sequence = append(sequence, from[digit.Int64()])
	}
	if len(b.triggers) > 0 {
		take(b.triggers)
	}
	for range b.level {
		take(b.faults)
	}
	return sequence
}

// worthRunning leaves out what can never act, and a burst that no fault would use.
func worthRunning(sequence fault.Sequence, space fault.Space) bool {
	burstUsed := sequence[0].Trigger.Count <= 1
	for _, step := range sequence {
		burstUsed = burstUsed || step.Kind.ActsOnMessage()
	}
	return burstUsed && sequence.Validate(space.Nodes, space.Messages) == nil
}

func gridTriggers(space fault.Space) []fault.Step {
	var triggers []fault.Step
	add := func(site fault.Site, message string, perRound float64) {
		for _, count := range gridCounts {
			// A little way in, so that the fault meets a cluster with data and calls under way.
			trigger := fault.Trigger{Site: site, Message: message, Nth: 1 + int(perRound/8), Count: count}
			triggers = append(triggers, fault.Step{Kind: fault.OnTrigger, Trigger: trigger})
		}
	}
	for _, site := range fault.Sites() {
		total := 0.0
		for _, traffic := range space.Traffic {
			if traffic.Site == site && traffic.Calm {
				add(site, traffic.Message, traffic.PerRound)
				total += traffic.PerRound
			}
		}
		if total > 0 {
			add(site, "", total)
		}
	}
	return triggers
}

func gridFaults(space fault.Space) []fault.Step {
	timeouts := func(multiple float64) time.Duration { return time.Duration(multiple * float64(space.Election)) }
	var faults []fault.Step
	for _, kind := range space.Kinds {
		steps := []fault.Step{{Kind: kind}}
		if !kind.ActsOnMessage() {
			steps = cross(steps, gridNodes, func(s *fault.Step, node fault.Node) { s.Node = node })
		}
		switch kind {
		case fault.Delay, fault.Stall, fault.Duplicate, fault.NetDelay, fault.SlowDisk:
			steps = cross(steps, gridTimes, func(s *fault.Step, multiple float64) { s.Time = timeouts(multiple) })
		case fault.NetLoss:
			steps = cross(steps, gridPercents, func(s *fault.Step, percent int) { s.Percent = percent })
		case fault.Term:
			steps = cross(steps, gridShifts, func(s *fault.Step, by int64) { s.By = by })
		case fault.Clock:
			steps = cross(steps, gridJumps, func(s *fault.Step, multiple float64) { s.Jump = timeouts(multiple) })
		case fault.PowerLoss:
			steps = append(steps, fault.Step{Kind: kind, Node: fault.AllNodes})
		}
		restarts := kind == fault.Restart || kind == fault.PowerLoss || kind == fault.Stop
		if !kind.ActsOnMessage() && !restarts && kind != fault.Corrupt && kind != fault.Replace {
			steps = cross(steps, []float64{gridDuration}, func(s *fault.Step, multiple float64) { s.Duration = timeouts(multiple) })
		}
		switch {
		case space.Shapes && restarts:
			steps = cross(steps, []float64{0, gridDuration}, func(s *fault.Step, multiple float64) { s.Down = timeouts(multiple) })
		case space.Shapes && kind == fault.Partition:
			steps = cross(steps, [][]fault.Node{nil, {fault.FollowerNode}}, func(s *fault.Step, with []fault.Node) { s.With = with })
		}
		faults = append(faults, steps...)
	}
	return faults
}

func cross[T any](steps []fault.Step, values []T, set func(*fault.Step, T)) []fault.Step {
	var crossed []fault.Step
	for _, step := range steps {
		for _, value := range values {
			set(&step, value)
			crossed = append(crossed, step)
		}
	}
	return crossed
}
