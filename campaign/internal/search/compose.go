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
	// One fresh sequence in so many, of those with kills, has one in the first boot. Each known failure that follows one makes that rarer.
	bootKillOneIn    = 6
	fewKindsOneIn    = 4
	lastRestartOneIn = 4
)

// setting draws the size of a simulated cluster so that each size gets its share of the time, and not of the rounds.
// Three nodes show nearly all that five would, for half the work, and a lone node costs a fifth of that.
func (e *explorer) setting(space fault.Space) fault.Setting {
	setting := space.Setting
	setting.Nodes = space.Nodes
	sizes := slices.DeleteFunc(slices.Clone(space.Sizes), func(nodes int) bool { return len(space.In(fault.Setting{Nodes: nodes}).Usable().Kinds) == 0 })
	if space.Simulated && len(sizes) > 0 && e.without != thrift {
		setting.Nodes = weighted(e.random, sizes, func(nodes int) float64 {
			share := 0.72
			if nodes == 1 {
				share = 0.2
			} else if nodes > 3 {
				share = 0.08
			}
			return share / math.Pow(float64(nodes), 1.5)
		})
	}
	return setting
}

// killInBoot may return an episode that kills a node at one of its very first changes to its disk.
func (e *explorer) killInBoot(space fault.Space, kinds []fault.Kind) fault.Sequence {
	kills := slices.DeleteFunc(slices.Clone(kinds), func(kind fault.Kind) bool { return kind != fault.Restart && kind != fault.PowerLoss })
	if len(kills) == 0 || e.random.IntN(bootKillOneIn+e.bootRepeats) > 0 {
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
	at := weighted(e.random, onDisk, func(m *moment) float64 {
		if m.trigger.Point == fault.DiskSync {
			return 3 // a power cut has the most to undo just before one
		}
		return 1
	})
	return fault.Trigger{Point: at.trigger.Point, During: during, Nth: 1 + e.random.IntN(1<<e.random.IntN(5)), Count: 1}, true
}

// compose draws a fresh sequence. An episode is a trigger or a wait, and the faults that follow it.
func (e *explorer) compose(space fault.Space) fault.Sequence {
	if sequence := e.rolling(space); space.Contains(sequence) {
		return sequence
	}
	kinds, episodes := e.swarm(space), minEpisodes+e.random.IntN(maxEpisodes-minEpisodes+1)
	if len(kinds) == 0 {
		return nil
	}
	if few := e.fewKinds(space); len(few) > 0 {
		kinds = few
	} else if e.branches(space) {
		episodes = (episodes + 1) / 2 // branches add the rest
	}
	sequence := e.killInBoot(space, kinds)
	for range episodes {
		episode := e.episode(space, kinds, len(sequence) == 0)
		if e.branches(space) && len(episode) > 0 && episode[0].Kind == fault.OnTrigger {
			episode[0].Trigger.Within = triggerPatience * space.Election
		}
		if longer := slices.Concat(sequence, episode, e.again(space, episode)); space.Contains(longer) {
			sequence = e.withSuccession(space, longer)
		}
		if longer := slices.Concat(sequence, e.killInRecovery(space, sequence)); space.Contains(longer) {
			sequence = longer
		}
	}
	if len(sequence) == 0 {
		return space.Generate(e.random)
	}
	if e.without != tactics && e.random.IntN(lastRestartOneIn) == 0 {
		return slices.Concat(sequence, restartOfAll(space, sequence))
	}
	return sequence
}

// fewKinds may return one or two kinds, each as likely as any other, for a sequence that does little else.
func (e *explorer) fewKinds(space fault.Space) (few []fault.Kind) {
	kinds := slices.DeleteFunc(slices.Clone(space.Kinds), fault.Kind.IsByzantine)
	if e.without == tactics || len(kinds) == 0 || e.random.IntN(fewKindsOneIn) > 0 {
		return nil
	}
	for range 1 + e.random.IntN(2) {
		few = append(few, weighted(e.random, kinds, e.attempts.appeal))
	}
	return few
}

// allowedOf returns those of the kinds that the space has. One that is listed twice stays twice, and so is drawn twice as often.
func allowedOf(space fault.Space, kinds ...fault.Kind) []fault.Kind {
	return slices.DeleteFunc(kinds, func(kind fault.Kind) bool { return !slices.Contains(space.Kinds, kind) })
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
		} else if e.branches(space) {
			chance = m.share // a branch can meet a rare event exactly, and need not wait for it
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
