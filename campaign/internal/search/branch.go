package search

import (
	"cmp"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
)

// A branch leaves its parent between two turns of the simulation, and so this long before its moment, which is more than a turn.
const lead = 250 * time.Microsecond

var (
	followUps      = tune("follow", 2)
	followPatience = time.Duration(tune("patience", 3))
)

// family returns the branches of the most promising parent, in the order of their times.
func (e *explorer) family(space fault.Space) (branches []fuzz.Proposal) {
	p := e.tree.choose(e.random, space.Nodes)
	if p == nil {
		return nil
	}
	space = within(space, p.Proposal).Usable()
	// What a round needs is settled at its start.
	needs := engine.NeedsOf(p.Sequence)
	space.Kinds = slices.DeleteFunc(slices.Clone(space.Kinds), func(kind fault.Kind) bool {
		return kind == fault.PowerLoss && !needs.PowerLoss || kind == fault.Replace && !needs.Replace
	})
	e.families++
	for _, f := range p.deal(e.random) {
		if stage := e.stage(space, f); len(stage) > 0 {
			sequence := slices.Concat(p.Sequence.Before(stage[0].Time), stage)
			if engine.NeedsOf(sequence) == needs && sequence.Validate(space.Nodes, space.Messages) == nil {
				branches = append(branches, fuzz.Proposal{Sequence: sequence, Operator: branched, Setting: p.Setting, Family: e.families})
			}
		}
	}
	slices.SortStableFunc(branches, func(a, b fuzz.Proposal) int { return cmp.Compare(a.Sequence.LastAt(), b.Sequence.LastAt()) })
	return branches
}

// stage returns faults at a fork's very moment, and at times another episode or two.
func (e *explorer) stage(space fault.Space, f fork) (stage fault.Sequence) {
	at := &moment{}
	if f.trigger != nil {
		at = e.attempts.moment(*f.trigger, space.Nodes == 1)
	}
	fitting := slices.DeleteFunc(slices.Clone(space.Kinds), func(kind fault.Kind) bool { return !at.takes(kind) || f.trigger == nil && kind.ActsOnMessage() })
	if len(fitting) == 0 {
		return nil
	}
	kind := weighted(e.random, fitting, func(kind fault.Kind) float64 {
		odds := at.odds(kind)
		return odds * e.attempts.appeal(kind) / square(1+f.event.kinds[kind]/odds)
	})
	f.event.kinds[kind]++
	kinds := append(e.swarm(space), kind)
	if f.trigger == nil {
		stage = e.justAfter(space, f, kind, kinds)
	} else {
		stage = e.justAt(space, f, e.strike(space, at, kind, kinds))
	}
	if episodes := stage.Episodes(); len(episodes) > 0 {
		stage = append(stage, e.again(space, episodes[len(episodes)-1])...)
	}
	for more := e.random.IntN(int(followUps) + 1); more > 0 && len(stage) > 0; more-- {
		episode := e.killInRecovery(space, stage)
		if len(episode) == 0 {
			if episode = e.episode(space, kinds, false); len(episode) > 0 && episode[0].Kind == fault.OnTrigger {
				episode[0].Trigger.Within, episode[0].Trigger.Nth = followPatience*space.Election, 1+episode[0].Trigger.Nth/4
			}
		}
		if longer := slices.Concat(stage, episode); space.Contains(longer) {
			stage = longer
		}
	}
	return stage
}

func (e *explorer) justAt(space fault.Space, f fork, episode fault.Sequence) fault.Sequence {
	trigger := &episode[0].Trigger
	episode[0].Node, trigger.Nth, trigger.Peer, trigger.Group, trigger.Within = fault.NodeNumbered(f.node), 1, "", "", space.Election
	return slices.Concat(fault.Sequence{{Kind: fault.At, Time: (f.time - lead).Truncate(time.Microsecond)}}, episode)
}

// justAfter is for a moment that no trigger can match. The faults come at the end of its turn.
func (e *explorer) justAfter(space fault.Space, f fork, kind fault.Kind, kinds []fault.Kind) fault.Sequence {
	stage := e.pileOn(space, fault.Sequence{{Kind: fault.At, Time: f.time.Truncate(time.Microsecond) + time.Microsecond}}, []fault.Kind{kind}, 1)
	if len(stage) == 1 {
		return nil
	}
	if stage[1].Node != fault.AllNodes && e.random.IntN(3) > 0 {
		stage[1].Node = fault.NodeNumbered(f.node)
	}
	return e.pileOn(space, e.spread(space, stage), kinds, e.random.IntN(3)/2)
}
