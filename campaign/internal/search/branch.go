package search

import (
	"cmp"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
)

const (
	// Few branches have a further episode. It makes them longer, and a branch of the branch can place one better.
	followUpOneIn = 4
	// Where there are branches, a trigger gives up after so many election timeouts.
	triggerPatience = 3
)

// family returns the branches of the most promising parent, in the order of their times.
func (e *explorer) family(space fault.Space) (branches []fuzz.Proposal) {
	p := e.tree.choose(space.Nodes)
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
	for _, f := range e.tree.deal(e.random, p) {
		if stage := e.stage(space, p, f); len(stage) > 0 {
			sequence := slices.Concat(p.Sequence.Before(stage[0].Time), stage)
			if engine.NeedsOf(sequence) == needs && sequence.Validate(space.Nodes, space.Messages) == nil {
				branches = append(branches, fuzz.Proposal{Sequence: sequence, Operator: fuzz.Branch, Setting: p.Setting, Family: e.families})
			}
		}
	}
	slices.SortStableFunc(branches, func(a, b fuzz.Proposal) int { return cmp.Compare(a.Sequence.LastAt(), b.Sequence.LastAt()) })
	return branches
}

// stage returns faults at a fork's very moment, and at times a further episode.
func (e *explorer) stage(space fault.Space, p *parent, f fork) (stage fault.Sequence) {
	at := &moment{}
	if f.trigger != nil {
		*at = *e.attempts.moment(*f.trigger, space.Nodes == 1)
	}
	at.role = f.role
	kind, ok := e.kindFor(space, p, f, at)
	if !ok {
		return nil
	}
	kinds := append(e.swarm(space), kind)
	if f.trigger != nil {
		stage = justAt(space, f, e.strike(space, at, kind, kinds))
	} else if stage = e.justAfter(space, f, kind, kinds); len(stage) == 0 {
		return nil
	}
	episodes := stage.Episodes()
	stage = append(stage, e.again(space, episodes[len(episodes)-1])...)
	if longer := e.withSuccession(space, stage); len(longer) > len(stage) {
		return longer
	}
	if longer := slices.Concat(stage, e.killInRecovery(space, stage)); len(longer) > len(stage) && space.Contains(longer) {
		return longer
	}
	if e.random.IntN(followUpOneIn) == 0 {
		if longer := slices.Concat(stage, e.followUp(space, kinds)); space.Contains(longer) {
			stage = e.withSuccession(space, longer)
		}
	}
	return stage
}

// kindFor draws a kind of fault that the fork's event has had less than its share of.
func (e *explorer) kindFor(space fault.Space, p *parent, f fork, at *moment) (_ fault.Kind, ok bool) {
	fitting := slices.DeleteFunc(slices.Clone(space.Kinds), func(kind fault.Kind) bool { return !at.takes(kind) || f.trigger == nil && kind.ActsOnMessage() })
	if len(fitting) == 0 {
		return "", false
	}
	kind := weighted(e.random, fitting, func(kind fault.Kind) float64 {
		odds := at.odds(kind)
		if p.Sequence.Has(kind.Is) {
			odds *= 2 // so that they pile up
		}
		return odds * e.attempts.appeal(kind) / square(1+f.event.kinds[kind]/odds)
	})
	if f.event.kinds == nil {
		f.event.kinds = map[fault.Kind]float64{}
	}
	f.event.kinds[kind]++
	return kind, true
}

// followUp returns an episode that comes soon, while the stage's faults still have their effect.
func (e *explorer) followUp(space fault.Space, kinds []fault.Kind) fault.Sequence {
	episode := e.episode(space, kinds, false)
	if len(episode) > 0 && episode[0].Kind == fault.OnTrigger {
		episode[0].Trigger.Within, episode[0].Trigger.Nth = triggerPatience*space.Election, 1+episode[0].Trigger.Nth/4
	}
	return episode
}

// justAt returns a stage in which the episode's trigger meets the fork's very event.
func justAt(space fault.Space, f fork, episode fault.Sequence) fault.Sequence {
	trigger := &episode[0].Trigger
	episode[0].Node, trigger.Nth, trigger.Peer, trigger.Group, trigger.Within = fault.NodeNumbered(f.node), 1+f.earlier, "", "", space.Election
	return slices.Concat(fault.Sequence{{Kind: fault.At, Time: (f.time - fuzz.Lead).Truncate(time.Microsecond)}}, episode)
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
