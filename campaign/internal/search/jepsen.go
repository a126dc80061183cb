package search

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
)

// Jepsen's default mean is ten election timeouts, which is a whole round here, and would leave half
// of the rounds with no fault. A shorter one gives each stream a turn or two.
const jepsenMeanTimeouts = 3

type jepsen struct {
	blind
	random *rand.Rand
}

// JepsenStyle imitates Jepsen's combined nemesis: one stream of partitions and one of kills and
// pauses, each starting and healing at random intervals. It never looks inside a message. Of its three
// kinds of fault, it uses those that the space has.
func JepsenStyle(seed uint64) fuzz.Strategy { return &jepsen{random: newRandom(seed)} }

type timedFault struct {
	at   time.Duration
	step fault.Step
}

func (j *jepsen) Next(space fault.Space) (fuzz.Proposal, error) {
	var timeline []timedFault
	if slices.Contains(space.Kinds, fault.Partition) && space.Nodes > 1 {
		timeline = j.stream(space, func(lasts time.Duration) []fault.Step { return j.partition(space.Nodes, lasts) })
	}
	kinds := slices.DeleteFunc([]fault.Kind{fault.Restart, fault.Pause}, func(k fault.Kind) bool { return !slices.Contains(space.Kinds, k) })
	if len(kinds) > 0 {
		timeline = append(timeline, j.stream(space, func(lasts time.Duration) []fault.Step {
			return j.stopNodes(kinds[j.random.IntN(len(kinds))], space.Nodes, lasts)
		})...)
	}
	slices.SortStableFunc(timeline, func(a, b timedFault) int { return cmp.Compare(a.at, b.at) })

	var sequence fault.Sequence
	var now time.Duration
	for _, timed := range timeline {
		if timed.at > now {
			sequence = append(sequence, fault.Step{Kind: fault.Wait, Time: timed.at - now})
		}
		sequence, now = append(sequence, timed.step), timed.at
	}
	return fuzz.Proposal{Sequence: sequence, Operator: generated}, nil
}

// stream starts faults for as long as the workload is set to run.
func (j *jepsen) stream(space fault.Space, start func(lasts time.Duration) []fault.Step) []timedFault {
	draw := func() time.Duration {
		return max(time.Millisecond, time.Duration(j.random.Int64N(int64(2*jepsenMeanTimeouts*space.Election))).Round(time.Millisecond))
	}
	stretch := time.Duration(max(1, space.Setting.Stretch))
	var timeline []timedFault
	for at := draw(); at < space.Workload*max(1, stretch/2) && len(timeline) < maxNemesisFaults; at += draw() {
		lasts := draw() * stretch
		for _, step := range start(lasts) {
			timeline = append(timeline, timedFault{at, step})
		}
		at += lasts
	}
	return timeline
}

func (j *jepsen) shuffled(nodes int) []fault.Node {
	names := make([]fault.Node, nodes)
	for i, index := range j.random.Perm(nodes) {
		names[i] = fault.NodeNumbered(index + 1)
	}
	return names
}

func minorityThird(nodes int) int { return max(1, (nodes-1)/3) }

func (j *jepsen) partition(nodes int, lasts time.Duration) []fault.Step {
	order := j.shuffled(nodes)
	var steps []fault.Step
	cut := func(node fault.Node, peers []fault.Node) {
		steps = append(steps, fault.Step{Kind: fault.Partition, Node: node, Peers: peers, Duration: lasts})
	}
	split := func(size int) {
		for _, node := range order[:size] {
			cut(node, order[size:])
		}
	}
	switch j.random.IntN(5) {
	case 0:
		cut(order[0], nil)
	case 1:
		split(minorityThird(nodes))
	case 2:
		split(nodes / 2)
	case 3:
		// A ring in which every node reaches a majority, and no two reach the same one.
		reach := (nodes/2 + 1) / 2
		for i := range order {
			if from, to := i+reach+1, min(nodes, i+nodes-reach); from < to {
				cut(order[i], order[from:to])
			}
		}
		if len(steps) == 0 {
			cut(order[0], order[nodes-1:]) // three nodes have no such ring, but a bridge comes close
		}
	default:
		cut(fault.LeaderNode, nil)
	}
	return steps
}

func (j *jepsen) stopNodes(kind fault.Kind, nodes int, lasts time.Duration) []fault.Step {
	victims := []fault.Node{fault.LeaderNode}
	sizes := []int{1, max(1, (nodes-1)/2), minorityThird(nodes), nodes/2 + 1, 1 + j.random.IntN(nodes), nodes}
	if choice := j.random.IntN(len(sizes) + 1); choice < len(sizes) {
		victims = j.shuffled(nodes)[:sizes[choice]]
	}
	steps := make([]fault.Step, len(victims))
	for i, node := range victims {
		if steps[i] = (fault.Step{Kind: kind, Node: node}); kind == fault.Restart {
			steps[i].Down = lasts
		} else {
			steps[i].Duration = lasts
		}
	}
	return steps
}

// With its waits, a timeline of so many faults stays within the length that a sequence may have.
const maxNemesisFaults = 200
