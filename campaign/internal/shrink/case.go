package shrink

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
)

// A Case is the input of a round that shrinking tries.
type Case engine.Input

func (c Case) key() string {
	return fmt.Sprint(c.Sequence.String(), c.Nodes, c.Workload, c.Knobs, c.Seed, c.Schedule)
}

// with returns a changed copy.
func (c Case) with(changes ...func(*Case)) Case {
	c.Sequence, c.Knobs, c.Workload.Mix = slices.Clone(c.Sequence), maps.Clone(c.Knobs), maps.Clone(c.Workload.Mix)
	for _, change := range changes {
		change(&c)
	}
	return c
}

// A Run is what came of a case once.
type Run struct {
	Case
	// Failed says that it showed the failure.
	Failed bool
	// Hit has the faults that took effect, by their index in the sequence.
	Hit map[int]Hit
	// Elected says that a leader was elected during the faults.
	Elected bool
	// Seen is how long after the start the failure had shown, or 0 if that is not known.
	Seen time.Duration
}

// A Hit is where a fault acted, and how long after the start.
type Hit struct {
	Node int
	At   time.Duration
}

// untilSeen forgets the faults that fired once the failure had shown, since they cannot have caused it.
func (r Run) untilSeen() Run {
	r.Hit = maps.Clone(r.Hit)
	maps.DeleteFunc(r.Hit, func(_ int, hit Hit) bool { return r.Seen > 0 && hit.At > r.Seen })
	return r
}

// trimmed leaves out the faults that never fired, and the triggers and waits after the last that did.
// A trigger that ran out of time becomes the wait that it was. The round would be the same, so the
// result needs no trial.
func (r Run) trimmed() Run {
	trimmed := Run{Case: r.Case, Failed: r.Failed, Elected: r.Elected, Seen: r.Seen, Hit: map[int]Hit{}}
	kept, i := fault.Sequence{}, 0
	for _, episode := range r.Sequence.Episodes() {
		if episode[0].Kind == fault.At {
			kept = withoutIdleEnd(kept) // it gives those steps up
		}
		before := len(kept)
		for _, step := range episode {
			hit, fired := r.Hit[i]
			if i++; fired {
				trimmed.Hit[len(kept)] = hit
			}
			if fired || !step.Kind.IsFault() {
				kept = append(kept, step)
			}
		}
		if within := episode[0].Trigger.Within; within > 0 && len(episode) > 1 && len(kept) == before+1 {
			kept[before] = fault.Step{Kind: fault.Wait, Time: within}
		}
		if before > 0 && len(kept) == before+1 && kept[before].Kind == fault.Wait && kept[before-1].Kind == fault.Wait {
			kept[before-1].Time, kept = kept[before-1].Time+kept[before].Time, kept[:before]
		}
	}
	if trimmed.Sequence = withoutIdleEnd(kept); len(trimmed.Sequence) < len(r.Sequence) {
		// What went may have kept the clients running until then.
		trimmed.Workload.Duration = max(r.Workload.Duration, roundUp(r.Seen))
	}
	return trimmed
}

func withoutIdleEnd(sequence fault.Sequence) fault.Sequence {
	for len(sequence) > 0 && !sequence[len(sequence)-1].Kind.IsFault() {
		sequence = sequence[:len(sequence)-1]
	}
	return sequence
}

// unstaged returns the stages from the given one on, with a wait for each "at". An exact time and node suit only the
// run that they were taken from, so each stage's trigger is opened up.
func (r Run) unstaged(from int, election time.Duration) Case {
	return r.with(func(c *Case) {
		var last time.Duration
		stage, steps := 0, c.Sequence
		c.Sequence = nil
		for i, step := range steps {
			if step.Kind == fault.At {
				if stage++; stage > from {
					step = fault.Step{Kind: fault.Wait, Time: max(time.Millisecond, (step.Time - last).Round(time.Millisecond))}
				} else {
					step = fault.Step{Kind: fault.Wait, Time: election}
				}
			} else if step.Kind == fault.OnTrigger && i > 0 && steps[i-1].Kind == fault.At {
				step.Node, step.Trigger.Within = "", restTimeouts*election
			}
			if last = max(last, r.Hit[i].At); stage >= from {
				c.Sequence = append(c.Sequence, step)
			}
		}
	})
}

// pinned names the nodes that "follower" and "self" turned out to be. With triggers, it also keeps each
// trigger to the node where its first message fault acted.
func (r Run) pinned(triggers bool) Case {
	return r.with(func(c *Case) {
		for i := range c.Sequence {
			step, node := &c.Sequence[i], r.Hit[i].Node
			switch {
			case node == 0:
			case step.Node == fault.FollowerNode || step.Node == fault.SelfNode:
				step.Node = fault.NodeNumbered(node)
			case triggers && i > 0 && step.Kind.ActsOnMessage() && c.Sequence[i-1].Kind == fault.OnTrigger:
				c.Sequence[i-1].Node = fault.NodeNumbered(node)
			}
		}
	})
}

// timed keeps the faults on nodes, and runs them where and when they acted, with no trigger left to chance.
func (r Run) timed() Case {
	return r.pinned(false).with(func(c *Case) {
		var last time.Duration
		steps := c.Sequence
		c.Sequence = nil
		for i, step := range steps {
			hit, fired := r.Hit[i]
			if !fired || step.Kind.ActsOnMessage() {
				continue
			}
			if gap := (hit.At - last).Round(10 * time.Millisecond); gap > 0 {
				c.Sequence, last = append(c.Sequence, fault.Step{Kind: fault.Wait, Time: gap}), hit.At
			}
			c.Sequence = append(c.Sequence, step)
		}
	})
}

// rename changes every node that a step names.
func rename(step *fault.Step, to func(fault.Node) fault.Node) {
	step.Node, step.Trigger.Peer = to(step.Node), to(step.Trigger.Peer)
	for _, nodes := range []*[]fault.Node{&step.With, &step.Peers} {
		*nodes = slices.Clone(*nodes)
		for i, node := range *nodes {
			(*nodes)[i] = to(node)
		}
	}
}

// resized moves a case to a smaller cluster. Followers are numbered as they appear, and n1, which leads
// at the start, stays.
func (c Case) resized(nodes int) Case {
	numbers := map[int]int{0: 0, 1: 1}
	return c.with(func(c *Case) { c.Nodes = nodes }, everyStep(func(step *fault.Step) {
		rename(step, func(node fault.Node) fault.Node {
			switch old := node.Number(); {
			case old == 0:
				return node
			case nodes == 1:
				numbers[old] = 1
			case numbers[old] == 0:
				numbers[old] = 2 + (len(numbers)-2)%(nodes-1)
			}
			return fault.NodeNumbered(numbers[node.Number()])
		})
	}))
}

func everyStep(change func(*fault.Step)) func(*Case) {
	return func(c *Case) {
		for i := range c.Sequence {
			change(&c.Sequence[i])
		}
	}
}

// eachStep applies each change to each step in turn. Some of the results equal the case.
func (c Case) eachStep(changes ...func(*fault.Step)) []Case {
	var cases []Case
	for _, change := range changes {
		for i := range c.Sequence {
			cases = append(cases, c.with(func(c *Case) { change(&c.Sequence[i]) }))
		}
	}
	return cases
}
