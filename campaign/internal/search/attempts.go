package search

import (
	"cmp"
	"slices"

	"conan.example/conan/campaign/fault"
)

const (
	// The weight of a function as a place for faults. A message or a marker weighs 1; functions weigh less because there are hundreds.
	functionWorth = 0.15
	// The weight of a message as the trigger of a fault on a node, which hardly depends on the message.
	nearbyWorth = 0.3
	// A change to the disk weighs this many times more for a fault of the disk, which at other moments may find nothing to act on.
	diskWorth = 20
	// A fault in a round that repeated a known failure counts as this many tries, to steer away from that failure.
	repeatCost = 3
)

// A moment is a message at a trigger point, a marker, or a state change point.
type moment struct {
	trigger fault.Trigger
	message fault.MessageType
	// role is that of the node that reaches it, if that is known.
	role  fault.Role
	place place
	// worth is shared among the points of a function.
	worth float64
	calm  bool
	share float64
}

// A place is where faults are counted. The points of one function are one place.
type place struct {
	site              fault.Site
	name              string
	alone, inFunction bool
}

func (m *moment) isOnDisk() bool { return slices.Contains(fault.DiskMarkers(), m.trigger.Point) }

// takes reports whether a fault of that kind can act at the moment, and depends on it.
func (m *moment) takes(kind fault.Kind) bool {
	switch {
	case m.trigger.Point != "":
		// Other faults are too slow or too coarse to tell one statement from the next.
		return kind == fault.Stall || kind.Kills() || kind == fault.DiskError || kind == fault.DiskFull
	case m.trigger.When == fault.After:
		return !kind.ActsOnMessage() || kind == fault.Stall
	}
	return m.message.Allows(kind)
}

// usualOdds is how often each kind of fault is worth a try at one moment. Those that reorder a protocol have the most ways to matter.
var usualOdds = map[fault.Kind]float64{
	fault.Delay: 3, fault.Stall: 1, fault.Drop: 1.5, fault.Duplicate: 0.7, fault.Restart: 2.5, fault.Partition: 1.5, fault.PowerLoss: 1, fault.Pause: 0.7,
	fault.NetDelay: 0.3, fault.Replace: 0.5, fault.SlowDisk: 0.3, fault.DiskFull: 0.3, fault.Stop: 0.2, fault.DiskError: 0.2,
	fault.NetLoss: 0.1, fault.Clock: 0.05, fault.Term: 0.02, fault.Corrupt: 0.005,
}

func (m *moment) odds(kind fault.Kind) float64 {
	switch {
	case m.trigger.Point != "" && !m.place.inFunction && kind == fault.PowerLoss:
		// Most parents cannot branch into a power cut, so those that can must make up for them.
		return 12
	case m.isOnDisk() && kind.ActsOnDisk():
		return 4 * usualOdds[kind]
	case m.trigger.Point != "" && kind == fault.Stall:
		// It is the only way to reorder anything there.
		return 4
	case m.place.inFunction:
		// Between two writes or two messages, one moment is as good as the next for a crash or a bad disk.
		return usualOdds[kind] / 3
	}
	return usualOdds[kind]
}

// attempts counts the faults that each place has had, and the known failures that each kind has repeated.
type attempts struct {
	known          map[address]*moment
	tries          map[try]float64
	fired, repeats map[fault.Kind]float64
}

type address struct {
	trigger fault.Trigger
	alone   bool
}

type try struct {
	place
	kind fault.Kind
}

func newAttempts() attempts {
	return attempts{tries: map[try]float64{}, fired: map[fault.Kind]float64{}, repeats: map[fault.Kind]float64{}}
}

// learn takes in what the campaign has seen so far.
func (a *attempts) learn(space fault.Space) {
	a.known = map[address]*moment{}
	for _, traffic := range space.Traffic {
		m := &moment{
			trigger: fault.Trigger{Site: traffic.Site, Message: traffic.Message}, place: place{site: traffic.Site, name: traffic.Message},
			role: traffic.Role, worth: 1, calm: traffic.Calm, share: traffic.Share,
		}
		if i := slices.IndexFunc(space.Messages, func(t fault.MessageType) bool { return t.Name == traffic.Message }); i >= 0 {
			m.message = space.Messages[i]
		}
		a.known[address{m.trigger, false}] = m
	}
	placeOf := func(reach fault.Reach) place {
		return place{name: cmp.Or(reach.Function, reach.Point), alone: reach.Alone, inFunction: reach.Function != ""}
	}
	crowd := map[place]float64{}
	for _, reach := range space.Points {
		crowd[placeOf(reach)]++
	}
	for _, reach := range space.Points {
		m := &moment{trigger: fault.Trigger{Point: reach.Point}, place: placeOf(reach), worth: 1, calm: reach.Calm, share: reach.Share}
		if reach.Function != "" {
			m.worth = functionWorth / crowd[m.place]
		}
		a.known[address{m.trigger, reach.Alone}] = m
	}
}

// moment returns one of no worth for a trigger that is not known.
func (a *attempts) moment(t fault.Trigger, alone bool) *moment {
	t = fault.Trigger{Site: t.Site, Message: t.Message, Point: t.Point}
	return cmp.Or(a.known[address{t, alone}], &moment{trigger: t})
}

// moments lists those of a usable space, in its order.
func (a *attempts) moments(space fault.Space) []*moment {
	var moments []*moment
	for _, traffic := range space.Traffic {
		moments = append(moments, a.moment(fault.Trigger{Site: traffic.Site, Message: traffic.Message}, false))
	}
	for _, reach := range space.Points {
		moments = append(moments, a.moment(fault.Trigger{Point: reach.Point}, reach.Alone))
	}
	return moments
}

// promise is how much is left to learn from a fault of that kind at the moment.
func (a *attempts) promise(m *moment, kind fault.Kind) float64 {
	if !m.takes(kind) {
		return 0
	}
	worth := m.worth
	if m.trigger.Point == "" && !kind.ActsOnMessage() {
		worth = nearbyWorth
	}
	if kind.ActsOnDisk() && m.isOnDisk() {
		worth *= diskWorth
	}
	return worth / square(1+a.tries[try{m.place, kind}])
}

// charge counts a sequence's faults at their triggers.
func (a *attempts) charge(sequence fault.Sequence, alone bool, cost float64) {
	for _, episode := range sequence.Episodes() {
		for _, step := range episode[1:] {
			if episode[0].Kind == fault.OnTrigger {
				a.tries[try{a.moment(episode[0].Trigger, alone).place, step.Kind}] += cost
			}
		}
	}
}

// settle takes in the faults that fired in a round, and whether it repeated a known failure.
func (a *attempts) settle(fired fault.Sequence, alone, repeated bool) {
	if repeated {
		a.charge(fired, alone, repeatCost)
	}
	for _, kind := range fault.Kinds() {
		if slices.ContainsFunc(fired, func(s fault.Step) bool { return s.Kind == kind }) {
			if a.fired[kind]++; repeated {
				a.repeats[kind]++
			}
		}
	}
}

// appeal falls from 1 as more of the rounds with a kind of fault end in a known failure.
func (a *attempts) appeal(kind fault.Kind) float64 {
	return max(0.1, square(1-a.repeats[kind]/(2+a.fired[kind])))
}

func square(x float64) float64 { return x * x }
