package search

import (
	"slices"

	"conan.example/conan/campaign/fault"
)

// A leader's first messages are where a protocol makes up for whatever its predecessor left half done.
// So a fault that deposes a leader is often followed by one on the successor, and that one by another.
const successionChance = 0.65

// withSuccession may add such episodes to a sequence.
func (e *explorer) withSuccession(space fault.Space, sequence fault.Sequence) fault.Sequence {
	for len(sequence) > 0 && space.Nodes > 1 && e.without != succession {
		episodes := sequence.Episodes()
		deposed, dead := deposes(episodes[len(episodes)-1])
		if !deposed || e.random.Float64() >= successionChance {
			break
		}
		longer := slices.Concat(sequence, e.strikeSuccessor(space, dead))
		if len(longer) == len(sequence) || !space.Contains(longer) {
			break
		}
		sequence = longer
	}
	return sequence
}

// deposes reports whether an episode is likely to cost the leader its place, and whether that one then falls silent.
func deposes(episode fault.Sequence) (deposed, silent bool) {
	for _, step := range episode {
		if step.Node != fault.LeaderNode && step.Node != fault.AllNodes && (step.Node != fault.SelfNode || episode[0].Trigger.Role != fault.Leader) {
			continue
		}
		silent = silent || step.Kind.Kills() || step.Kind == fault.Stop || step.Kind == fault.Pause
		deposed = deposed || silent || step.Kind == fault.Partition
	}
	return deposed, silent
}

func (e *explorer) strikeSuccessor(space fault.Space, predecessorIsSilent bool) fault.Sequence {
	moments := slices.DeleteFunc(e.attempts.moments(space), func(m *moment) bool {
		return m.trigger.When != fault.Before || m.trigger.Role == fault.Follower
	})
	kinds := allowedOf(space, fault.Delay, fault.Delay, fault.Drop, fault.Restart, fault.Restart, fault.Partition)
	if len(moments) == 0 || len(kinds) == 0 {
		return nil
	}
	at := weighted(e.random, moments, func(m *moment) float64 { return m.share * square(m.share) })
	cue, step := space.Aim(e.random, at.trigger), space.DrawStep(e.random, kinds[e.random.IntN(len(kinds))])
	cue.Node, cue.Trigger.Peer, cue.Trigger.Nth, cue.Trigger.Within = "", "", 1+e.random.IntN(1<<e.random.IntN(4)), 4*space.Election
	if !predecessorIsSilent {
		cue.Node = fault.FollowerNode
	}
	if !step.Kind.ActsOnMessage() {
		step.Node = fault.SelfNode
	} else if cue.Trigger.Count < space.Nodes {
		cue.Trigger.Count = space.Nodes << e.random.IntN(4) // or the other followers make up for it
	}
	return fault.Sequence{cue, step}
}
