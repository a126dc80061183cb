package search

import (
	"math"
	"slices"

	"conan.example/conan/campaign/fault"
)

const (
	minEpisodes, maxEpisodes = 3, 7
	maxSpread                = 5
	// A round with a byzantine fault can show no bug within Raft's fault model, so only one round in about twelve has one.
	byzantineOneIn = 24
	// One kill in so many is followed by another, while the node recovers.
	secondKillOneIn = 4
	// One fresh sequence in so many, of those with kills, has one in the first boot.
	bootKillOneIn = 4
)

// setting moves most rounds from a larger cluster to one of three nodes, which shows nearly all that it would, for half the work.
func (e *explorer) setting(space fault.Space) fault.Setting {
	setting := space.Setting
	if setting.Nodes = space.Nodes; space.Nodes > 3 && slices.Contains(space.Sizes, 3) && e.random.Float64() < tune("small", 0.7) {
		setting.Nodes = 3
	}
	return setting
}

// killInBoot may return an episode that kills a node at one of its very first changes to its disk.
func (e *explorer) killInBoot(space fault.Space, kinds []fault.Kind) fault.Sequence {
	kills := slices.DeleteFunc(slices.Clone(kinds), func(kind fault.Kind) bool { return kind != fault.Restart && kind != fault.PowerLoss })
	if len(kills) == 0 || e.random.IntN(bootKillOneIn) > 0 {
		return nil
	}
	trigger, ok := e.earlyOnDisk(space, fault.Boot)
	if !ok {
		return nil
	}
	return fault.Sequence{{Kind: fault.OnTrigger, Trigger: trigger}, {Kind: kills[len(kills)-1], Node: fault.SelfNode}}
}

// earlyOnDisk draws a trigger on one of a process's first changes to its disk, if the engine shows those.
func (e *explorer) earlyOnDisk(space fault.Space, during fault.Phase) (fault.Trigger, bool) {
	onDisk := slices.DeleteFunc(e.attempts.moments(space), func(m *moment) bool { return !m.isOnDisk() })
	if len(onDisk) == 0 {
		return fault.Trigger{}, false
	}
	return fault.Trigger{Point: onDisk[e.random.IntN(len(onDisk))].trigger.Point, During: during, Nth: 1 + e.random.IntN(1<<e.random.IntN(5)), Count: 1}, true
}

// compose draws a fresh sequence. An episode is a trigger or a wait, and the faults that follow it.
func (e *explorer) compose(space fault.Space) fault.Sequence {
	kinds := e.swarm(space)
	if len(kinds) == 0 {
		return nil
	}
	sequence := e.killInBoot(space, kinds)
	for range minEpisodes + e.random.IntN(maxEpisodes-minEpisodes+1) {
		if longer := slices.Concat(sequence, e.episode(space, kinds, len(sequence) == 0)); space.Contains(longer) {
			sequence = longer
		}
		if longer := slices.Concat(sequence, e.killInRecovery(space, sequence)); space.Contains(longer) {
			sequence = longer
		}
	}
	if len(sequence) == 0 {
		return space.Generate(e.random)
	}
	return sequence
}

// swarm picks the kinds of fault for one sequence. With some left out, the others can pile up.
func (e *explorer) swarm(space fault.Space) []fault.Kind {
	for len(space.Kinds) > 0 {
		kinds := slices.DeleteFunc(slices.Clone(space.Kinds), func(kind fault.Kind) bool {
			share := 0.5
			switch kind {
			case fault.Term, fault.Corrupt:
				return e.random.IntN(byzantineOneIn) > 0
			case fault.Stop, fault.Replace, fault.SlowDisk, fault.DiskError, fault.DiskFull, fault.Clock:
				// These have few ways to matter, and must not crowd out the faults that reorder a protocol.
				share = 0.2
			}
			return e.random.Float64() > share*e.attempts.appeal(kind)
		})
		if len(kinds) > 0 {
			return kinds
		}
	}
	return nil
}

// episode draws the kind first, so that faults with few places to act are drawn as often as the rest.
func (e *explorer) episode(space fault.Space, kinds []fault.Kind, first bool) fault.Sequence {
	kind := kinds[e.random.IntN(len(kinds))]
	moments := slices.DeleteFunc(e.attempts.moments(space), func(m *moment) bool { return !m.takes(kind) })
	if !kind.ActsOnMessage() && (len(moments) == 0 || e.random.IntN(3) == 0) {
		episode := e.pileOn(space, fault.Sequence{space.DrawStep(e.random, fault.Wait)}, []fault.Kind{kind}, 1)
		return e.pileOn(space, e.spread(space, episode), kinds, e.random.IntN(2))
	}
	if len(moments) == 0 {
		return nil
	}
	return e.strike(space, weighted(e.random, moments, func(m *moment) float64 {
		chance := math.Sqrt(m.share)
		if first && !m.calm {
			chance = m.share * m.share
		}
		return e.attempts.promise(m, kind) * chance
	}), kind, kinds)
}

// killInRecovery may return an episode that repeats a sequence's last kill, at one of the restarted node's first changes to its disk.
func (e *explorer) killInRecovery(space fault.Space, sequence fault.Sequence) fault.Sequence {
	if len(sequence) == 0 {
		return nil
	}
	last := sequence[len(sequence)-1]
	if last.Kind != fault.Restart && last.Kind != fault.PowerLoss {
		return nil
	}
	trigger, ok := e.earlyOnDisk(space, fault.Recovery)
	if !ok || e.random.IntN(secondKillOneIn) > 0 {
		return nil
	}
	trigger.Within = last.Down + space.Election
	return fault.Sequence{{Kind: fault.OnTrigger, Trigger: trigger}, {Kind: last.Kind, Node: fault.SelfNode}}
}

// strike returns a trigger at the moment and a fault of the kind, and at times one more of the others.
func (e *explorer) strike(space fault.Space, at *moment, kind fault.Kind, others []fault.Kind) fault.Sequence {
	episode := fault.Sequence{space.Aim(e.random, at.trigger)}
	step := space.DrawStep(e.random, kind)
	if !kind.ActsOnMessage() && step.Node != fault.AllNodes && (at.trigger.Point != "" || e.random.IntN(2) == 0) {
		// The moment is one in the life of the node that reaches it.
		step.Node = fault.SelfNode
	}
	if at.trigger.Point != "" && kind.Kills() && slices.Contains(space.Kinds, fault.Stall) && e.random.IntN(2) == 0 {
		// The node's other threads get ahead of this one before the crash.
		episode = append(episode, space.DrawStep(e.random, fault.Stall))
	}
	return e.pileOn(space, e.spread(space, append(episode, step)), others, e.random.IntN(3)/2)
}

var spreading = []fault.Kind{fault.Restart, fault.Stop, fault.Pause, fault.SlowDisk, fault.DiskError, fault.DiskFull}

// spread repeats a third of such faults on some other nodes, since machines also fail together.
func (e *explorer) spread(space fault.Space, episode fault.Sequence) fault.Sequence {
	step := episode[len(episode)-1]
	if !slices.Contains(spreading, step.Kind) || space.Nodes == 1 || e.random.IntN(3) > 0 {
		return episode
	}
	for _, other := range e.random.Perm(space.Nodes)[:1+e.random.IntN(min(space.Nodes, maxSpread))] {
		step.Node = fault.NodeNumbered(other + 1)
		episode = append(episode, step)
	}
	return episode
}

// pileOn adds so many faults on nodes to an episode.
func (e *explorer) pileOn(space fault.Space, episode fault.Sequence, kinds []fault.Kind, count int) fault.Sequence {
	kinds = slices.DeleteFunc(slices.Clone(kinds), fault.Kind.ActsOnMessage)
	for attempt := 0; count > 0 && len(kinds) > 0 && attempt < 10; attempt++ {
		longer := append(slices.Clone(episode), space.DrawStep(e.random, kinds[e.random.IntN(len(kinds))]))
		if space.Contains(longer) {
			episode, count = longer, count-1
		}
	}
	return episode
}
