package shrink

import (
	"maps"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
)

// Each function here lists its candidates in the order in which they are worth a run.

// shorter drops episodes and runs of steps. Those that leave the fewest faults come first.
func shorter(c Case) []Case {
	var cases []Case
	episodes := c.Sequence.Episodes()
	for i, episode := range slices.Backward(episodes) {
		for _, kept := range []fault.Sequence{episode, slices.Concat(episodes[i:]...), slices.Concat(slices.Delete(slices.Clone(episodes), i, i+1)...)} {
			cases = append(cases, c.with(func(c *Case) { c.Sequence = withoutIdleEnd(kept) }))
		}
	}
	steps := len(c.Sequence)
	for _, length := range slices.Compact([]int{(steps + 1) / 2, min(2, steps), 1}) {
		for end := steps; length > 0 && end >= length; end -= max(1, length/2) {
			cases = append(cases, c.with(func(c *Case) { c.Sequence = withoutIdleEnd(slices.Delete(c.Sequence, end-length, end)) }))
		}
	}
	slices.SortStableFunc(cases, func(a, b Case) int { return a.Sequence.Faults() - b.Sequence.Faults() })
	if len(cases) > 0 && len(cases[0].Sequence) == 0 && c.Sequence.Faults() > 1 {
		// A failure that needs no fault is rare. It is tried once one fault is left.
		cases = slices.DeleteFunc(cases, func(c Case) bool { return len(c.Sequence) == 0 })
	}
	return cases
}

// A fault grows no longer than this, so that a run stays short.
const (
	maxLength = 5 * time.Second
	maxCount  = 1000
)

func lengthen(s *fault.Step) {
	double := func(d time.Duration) time.Duration { return max(d, min(2*d, maxLength)) }
	s.Time, s.Duration, s.Down = double(s.Time), double(s.Duration), double(s.Down)
	if s.Trigger.Count > 1 {
		s.Trigger.Count = max(s.Trigger.Count, min(2*s.Trigger.Count, maxCount))
	}
}

// halve suits a failure that a long fault covers up, as when a snapshot replaces a damaged log.
func halve(s *fault.Step) {
	half := func(d time.Duration) time.Duration { return max(min(d, time.Millisecond), d/2) }
	s.Time, s.Duration, s.Down = half(s.Time), half(s.Duration), half(s.Down)
}

// makeCertain turns a loss by chance into a cut.
func makeCertain(s *fault.Step) {
	if s.Kind == fault.NetLoss {
		s.Percent = 100
	}
}

// cutOff turns a slow or lossy network into none.
func cutOff(s *fault.Step) {
	if s.Kind == fault.NetLoss || s.Kind == fault.NetDelay {
		*s = fault.Step{Kind: fault.Partition, Node: s.Node, Duration: s.Duration}
	}
}

// forceElection cuts the leader off just before the last fault is over, where a failing run had an election by chance.
func (p task) forceElection(c *Case) {
	last := c.Sequence[len(c.Sequence)-1]
	if rest := max(last.Duration, last.Down) - p.Election/2; rest > 0 {
		c.Sequence = append(c.Sequence, fault.Step{Kind: fault.Wait, Time: rest})
	}
	c.Sequence = append(c.Sequence, fault.Step{Kind: fault.Partition, Node: fault.LeaderNode, Duration: restTimeouts * p.Election})
}

func atFirstMatch(s *fault.Step) { s.Trigger.Nth = min(s.Trigger.Nth, 1) }

// untilMatched makes a trigger wait for its match, however long that takes.
func untilMatched(s *fault.Step) { s.Trigger.Within = 0 }

func denser(c *Case) {
	c.Workload.Interval = max(min(c.Workload.Interval, 2*time.Millisecond), c.Workload.Interval/4)
}

// longerLoad runs a race more often, and gives a late trigger time to match.
func longerLoad(c *Case) {
	c.Workload.Duration = max(c.Workload.Duration, min(2*c.Workload.Duration, maxLength))
}

// likelier widens the window in which a race can be lost, or runs the race more often.
func (p task) likelier(seen Run) []Case {
	c := seen.Case
	harsher := c.with(denser, everyStep(lengthen), everyStep(makeCertain))
	cases := slices.Concat(p.repeated(c), p.smallerClusters(c), []Case{harsher, c.with(denser), c.with(everyStep(lengthen), everyStep(makeCertain))})
	if timed := seen.timed().with(denser); len(timed.Sequence) > 0 {
		cases = slices.Concat(cases, p.withPartitions(timed, seen.Elected), p.repeated(timed), []Case{timed})
	}
	cases = append(cases, seen.pinned(false), c.with(p.plainSetting), c.with(everyStep(halve)))
	if len(p.repeated(c)) == 0 {
		// One episode may be all that matters, and then it leaves room for more passes.
		for _, episode := range slices.Backward(harsher.Sequence.Episodes()) {
			cases = append(cases, p.repeated(harsher.with(func(c *Case) { c.Sequence = episode }))...)
		}
	}
	cases = append(cases, c.with(everyStep(atFirstMatch)),
		c.with(everyStep(untilMatched)), seen.pinned(true),
		c.with(func(c *Case) { c.Workload.Keys = 1 }),
		c.with(longerLoad))
	return append(cases, c.eachStep(lengthen, halve)...)
}

func (p task) withPartitions(c Case, elected bool) []Case {
	if !slices.Contains(p.Kinds, fault.Partition) {
		return nil
	}
	cut := c.with(everyStep(cutOff))
	if !elected || c.Sequence.Faults() >= maxFaults {
		return []Case{cut}
	}
	return []Case{cut.with(p.forceElection), c.with(p.forceElection), cut}
}

func (p task) smallerClusters(c Case) (cases []Case) {
	for _, nodes := range p.Sizes {
		if nodes < c.Nodes {
			cases = append(cases, c.resized(nodes))
		}
	}
	return cases
}

// The cluster gets this many election timeouts between two passes of a sequence.
const restTimeouts = 3

// repeated runs the sequence as many times in one round as maxFaults allows, if that is more than once.
func (p task) repeated(c Case) []Case {
	faults := c.Sequence.Faults()
	if faults == 0 || 2*faults > maxFaults {
		return nil
	}
	var longest time.Duration
	for _, step := range c.Sequence {
		longest = max(longest, step.Time, step.Duration, step.Down)
	}
	rest := roundUp(longest + restTimeouts*p.Election)
	// Only at the start is n1 known to lead.
	again := c.with(everyStep(func(step *fault.Step) {
		rename(step, func(node fault.Node) fault.Node {
			if node.Number() == 1 {
				return fault.LeaderNode
			}
			return node
		})
	})).Sequence
	return []Case{c.with(func(c *Case) {
		for range maxFaults/faults - 1 {
			c.Sequence = append(append(c.Sequence, fault.Step{Kind: fault.Wait, Time: rest}), again...)
			c.Workload.Duration += rest
		}
	})}
}

func (p task) plainSetting(c *Case) { c.Workload, c.Knobs = p.Workload, nil }

// plainer changes the setting and the arguments to what a person would have written.
func (p task) plainer(c Case) []Case {
	round := func(s *fault.Step) {
		s.Time, s.Duration, s.Down = roundUp(s.Time), roundUp(s.Duration), roundUp(s.Down)
		s.By, s.Trigger.Within = max(-1, min(s.By, 1)), roundUp(s.Trigger.Within)
	}
	tidy := c.with(everyStep(round), everyStep(makeCertain))
	cases := append([]Case{tidy.with(p.plainSetting, everyStep(atFirstMatch), everyStep(untilMatched)), tidy.with(p.plainSetting)}, p.smallerClusters(c)...)
	cases = append(cases, tidy, c.with(everyStep(untilMatched)),
		c.with(func(c *Case) { c.Knobs = nil }),
		c.with(func(c *Case) { c.Workload = p.Workload }),
		c.with(func(c *Case) { c.Workload.Duration = min(c.Workload.Duration, p.Workload.Duration) }),
		c.with(func(c *Case) { w := &c.Workload; w.Watchers, w.Watches, w.WatchLag, w.Progress = 0, 0, 0, 0 }),
		c.with(func(c *Case) { c.Workload.Patient, c.Workload.ValueSize, c.Workload.SlowAfter = 0, 0, 0 }),
		c.with(func(c *Case) { c.Workload.Mix = nil }))
	for _, action := range slices.Sorted(maps.Keys(c.Workload.Mix)) {
		cases = append(cases, c.with(func(c *Case) { delete(c.Workload.Mix, action) }))
	}
	for _, name := range slices.Sorted(maps.Keys(c.Knobs)) {
		cases = append(cases, c.with(func(c *Case) { delete(c.Knobs, name) }))
	}
	return append(cases, c.eachStep(
		atFirstMatch,
		func(s *fault.Step) { s.Trigger.Count = min(s.Trigger.Count, 1) },
		func(s *fault.Step) { s.With, s.Peers, s.Direction, s.Down = nil, nil, "", 0 },
		func(s *fault.Step) {
			if s.Kind == fault.OnTrigger {
				s.Node, s.Trigger.Peer = "", ""
			}
		},
		round,
		p.plainKill,
	)...)
}

// plainKill shows whether a failure needs the lost writes of a power cut, or a shutdown.
func (p task) plainKill(s *fault.Step) {
	if (s.Kind == fault.PowerLoss || s.Kind == fault.Stop) && s.Node != fault.AllNodes && len(s.With) == 0 && slices.Contains(p.Kinds, fault.Restart) {
		s.Kind = fault.Restart
	}
}

// roundUp leaves one significant digit.
func roundUp(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d > 10*unit {
		unit *= 10
	}
	return (d + unit - 1) / unit * unit
}
