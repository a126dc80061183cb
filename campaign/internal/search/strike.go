package search

import (
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
)

const againOneIn = 6

// strike returns a trigger at the moment and a fault of the kind, with what gives that fault its best chance.
func (e *explorer) strike(space fault.Space, at *moment, kind fault.Kind, others []fault.Kind) fault.Sequence {
	episode := fault.Sequence{space.Aim(e.random, at.trigger)}
	step := space.DrawStep(e.random, kind)
	if !kind.ActsOnMessage() && step.Node != fault.AllNodes && (at.trigger.Point != "" || e.random.IntN(2) == 0) {
		// The moment is one in the life of the node that reaches it.
		step.Node = fault.SelfNode
	}
	if at.trigger.Point != "" && kind.Kills() && slices.Contains(space.Kinds, fault.Stall) && e.random.IntN(2) == 0 {
		// The node's other threads get ahead of this one before the crash.
		episode = append(episode, e.brief(space, space.DrawStep(e.random, fault.Stall)))
	}
	if e.without != tactics && kind == fault.Stall && e.random.IntN(5) > 0 {
		episode[0].Trigger.Count = 1 // a burst of stalls mostly makes a round long
	}
	if episode = append(episode, step); e.without != tactics && holds(kind) {
		switch choice := e.random.IntN(10); {
		case space.Nodes > 1 && (choice < 4 || choice < 7 && at.trigger.Point != ""):
			return e.meanwhile(space, episode, at.role == fault.Leader)
		case choice%4 == 3 && kind == fault.Stall:
			episode[len(episode)-1] = e.brief(space, step)
			return episode
		}
	}
	return e.pileOn(space, e.spread(space, episode), others, e.random.IntN(3)/2)
}

// holds reports whether the fault keeps something back, which goes on later as if nothing had happened.
func holds(kind fault.Kind) bool {
	return kind == fault.Stall || kind == fault.Delay || kind == fault.Duplicate || kind == fault.SlowDisk
}

// brief cuts a stall down to what lets other threads run, before any timer notices.
func (e *explorer) brief(space fault.Space, stall fault.Step) fault.Step {
	if e.without != tactics {
		stall.Time = max(time.Millisecond, (space.Election / 2 >> e.random.IntN(7)).Round(time.Millisecond))
	}
	return stall
}

// meanwhile has the cluster move on while an episode's last fault holds something back, and makes that outlast it.
// What was held then meets another term, leader or log than it was meant for.
func (e *explorer) meanwhile(space fault.Space, episode fault.Sequence, onLeader bool) fault.Sequence {
	const least, most = 2, 4
	span := func(from, to float64) time.Duration {
		return time.Duration((from + (to-from)*e.random.Float64()) * float64(space.Election) * float64(max(1, space.Setting.Stretch))).Round(time.Millisecond)
	}
	lasts, held := span(least, most), &episode[len(episode)-1]
	// The node is cut off, or the leader is lost, or both.
	changes := []fault.Step{
		{Kind: fault.Partition, Node: fault.SelfNode, Duration: lasts}, {Kind: fault.Partition, Node: fault.SelfNode, Duration: lasts},
		{Kind: fault.Partition, Node: fault.LeaderNode, Duration: lasts}, {Kind: fault.Pause, Node: fault.LeaderNode, Duration: lasts},
		{Kind: fault.Restart, Node: fault.LeaderNode, Down: lasts / 2},
	}
	changes = slices.DeleteFunc(changes, func(s fault.Step) bool {
		killsWhatIsHeld := onLeader && s.Kind == fault.Restart && held.Kind != fault.Delay
		return killsWhatIsHeld || !slices.Contains(space.Kinds, s.Kind)
	})
	if len(changes) == 0 {
		return episode
	}
	held.Time = lasts + span(0.5, 2.5) // the peers need a while to connect again
	first, second := changes[e.random.IntN(len(changes))], changes[e.random.IntN(len(changes))]
	if first.Node == second.Node || onLeader {
		return append(episode, first)
	}
	// With two nodes out there may be no majority to elect anyone. So the leader is cut off, which makes it step down,
	// and is back first. The others then start a term and extend their log without the node.
	longer := span(least, most)
	held.Time += longer
	return append(episode,
		fault.Step{Kind: fault.Partition, Node: fault.SelfNode, Duration: lasts + longer},
		fault.Step{Kind: fault.Partition, Node: fault.LeaderNode, Duration: lasts})
}

// restartOfAll returns an episode that restarts every node once the faults are over, if the space allows it. Damage to
// what a node has stored stays hidden for as long as the node has the right state in memory.
func restartOfAll(space fault.Space, sequence fault.Sequence) fault.Sequence {
	if !slices.Contains(space.Kinds, fault.Restart) {
		return nil
	}
	var lasts time.Duration
	episodes := sequence.Episodes()
	for _, step := range episodes[len(episodes)-1] {
		lasts = max(lasts, step.Time, step.Duration, step.Down)
	}
	episode := fault.Sequence{{Kind: fault.Wait, Time: lasts + 2*space.Election}}
	for node := range space.Nodes {
		episode = append(episode, fault.Step{Kind: fault.Restart, Node: fault.NodeNumbered(node + 1)})
	}
	if !space.Contains(slices.Concat(sequence, episode)) {
		return nil
	}
	return episode
}

// again may return an episode once or twice more, since some damage takes several blows.
func (e *explorer) again(space fault.Space, episode fault.Sequence) (more fault.Sequence) {
	if e.without == tactics || len(episode) < 2 || episode[0].Trigger.During != "" || e.random.IntN(againOneIn) > 0 {
		return nil
	}
	episode = slices.Clone(episode)
	rest := space.Election
	for _, step := range episode[1:] {
		rest = max(rest, step.Down, step.Duration)
	}
	if cue := &episode[0]; cue.Kind == fault.OnTrigger {
		cue.Node, cue.Trigger.Nth, cue.Trigger.Within = "", 1, rest+triggerPatience*space.Election
	} else {
		*cue = fault.Step{Kind: fault.Wait, Time: (rest/2 + time.Duration(e.random.Int64N(int64(rest)))).Round(time.Millisecond)}
	}
	return slices.Repeat(episode, 1+e.random.IntN(2))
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
