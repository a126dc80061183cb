package inject

import (
	"cmp"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/protocol"
	"conan.example/conan/internal/record"
)

func (in *Injector) runMessageFaults(armed *armedTrigger, node int, message fault.MessageType) *protocol.Action {
	action := &protocol.Action{}
	faults := in.plan.Sequence[armed.from:armed.to]
	dropped := slices.ContainsFunc(faults, func(s fault.Step) bool { return s.Kind == fault.Drop })
	// A node that is killed here never gets to act on the answer.
	killed := armed.matches == armed.Nth && slices.ContainsFunc(faults, func(s fault.Step) bool {
		return s.Kind.Kills() && s.Node != fault.FollowerNode && (s.Node == fault.AllNodes || in.resolve(s.Node, node) == node)
	})
	var acting []int
	for i, step := range faults {
		blocks := step.Kind == fault.Stall || (step.Kind == fault.Delay && (in.plan.BlockingDelay || armed.When == fault.After))
		switch {
		case killed || !step.Kind.ActsOnMessage() || !message.Allows(step.Kind):
			continue
		case blocks:
			action.StallNs += int64(step.Time)
		case step.Kind == fault.Drop && !action.Drop:
			action.Drop = true
		case dropped:
			continue // nothing is left to hold, change or repeat
		case step.Kind == fault.Delay:
			action.DelayNs += int64(step.Time)
		case step.Kind == fault.Term:
			action.TermBy += step.By
		case step.Kind == fault.Duplicate && action.DuplicateNs == 0:
			action.DuplicateNs = int64(step.Time)
		default:
			continue
		}
		in.noteFired(armed.from+i, node, step.Time).Messages++
		acting = append(acting, armed.from+i)
	}
	lasts := time.Duration(action.StallNs + action.DelayNs + action.DuplicateNs)
	if lasts > 0 {
		in.holds.addOrder(order{hold{node, time.Now(), lasts}, time.Duration(action.StallNs), acting})
	}
	// Without the limit, a long burst of stalls would hold a round for minutes.
	if armed.matches == armed.Nth || time.Since(in.staged) < in.plan.BurstLimit {
		in.stayBusy(lasts)
	}
	return action
}

// runMachineFaults runs the faults among the steps [from, to) that act on a node. Self hit the trigger.
func (in *Injector) runMachineFaults(from, to, self int) {
	for i := from; i < to; i++ {
		step := in.plan.Sequence[i]
		if step.Kind.ActsOnMessage() {
			continue
		}
		node, lasts := in.resolve(step.Node, self), step.Duration
		var undo func()
		var damage []string
		var others []int
		switch step.Kind {
		case fault.Restart:
			undo, lasts = in.machines.Kill(node), step.Down
		case fault.Pause:
			undo = in.machines.Pause(node)
		case fault.NetLoss:
			undo = in.machines.Disturb(engine.Disturbance{Node: node, Loss: float64(step.Percent) / 100})
		case fault.NetDelay:
			undo = in.holds.addNetDelay(step.Time, in.machines.Disturb(engine.Disturbance{Node: node, Delay: step.Time}))
		case fault.Partition:
			undo = in.partition(step, node, self)
		case fault.Stop:
			undo, lasts = in.machines.Terminate(node), step.Down
		case fault.Replace:
			undo = in.machines.Replace(node)
		case fault.PowerLoss:
			nodes := in.group(step, node, self)
			undo, damage = in.machines.CutPower(nodes)
			node, others, lasts = nodes[0], nodes[1:], step.Down
		case fault.Corrupt:
			undo, damage = in.machines.Corrupt(node)
		case fault.SlowDisk:
			undo = in.machines.SlowDisk(node, step.Time)
			// A sync that begins at the last moment takes as long as the others.
			in.stayBusy(lasts + step.Time)
		case fault.DiskError, fault.DiskFull:
			undo = in.machines.FailDisk(node, step.Kind == fault.DiskFull)
		case fault.Clock:
			undo = in.machines.SkewClock(node, step.Jump, cmp.Or(step.Rate, 1))
		}
		if undo == nil {
			continue
		}
		if held := (hold{node, time.Now(), lasts + step.Time}); step.Kind == fault.Pause {
			in.holds.addPause(held)
		} else if step.Kind == fault.SlowDisk {
			in.holds.addDelay(held)
		}
		fired := in.noteFired(i, node, lasts)
		fired.Damage, fired.Others = damage, others
		if in.stayBusy(lasts); step.Kind == fault.Clock && lasts == 0 {
			lasts = untilHealed
		}
		in.after(lasts, undo)
	}
}

const untilHealed = 1000 * time.Hour

// group returns a step's node, and those that it names with that one.
func (in *Injector) group(step fault.Step, node, self int) (nodes []int) {
	if step.Node == fault.AllNodes {
		for number := range in.plan.Nodes {
			nodes = append(nodes, number+1)
		}
		return nodes
	}
	nodes = []int{node}
	for _, name := range step.With {
		if other := in.resolve(name, self); !slices.Contains(nodes, other) {
			nodes = append(nodes, other)
		}
	}
	return nodes
}

// partition returns nil if the step's names leave nobody on the far side.
func (in *Injector) partition(step fault.Step, node, self int) (heal func()) {
	near := in.group(step, node, self)
	var far []int
	for _, name := range step.Peers {
		far = append(far, in.resolve(name, self))
	}
	for other := 1; len(step.Peers) == 0 && other <= in.plan.Nodes; other++ {
		far = append(far, other)
	}
	if far = slices.DeleteFunc(far, func(n int) bool { return slices.Contains(near, n) }); len(far) == 0 {
		return nil
	}
	if len(near) == 1 && len(step.Peers) == 0 {
		far = nil // also whoever the network cannot tell
	}
	var heals []func()
	for _, n := range near {
		heals = append(heals, in.machines.Disturb(engine.Disturbance{
			Node: n, Peers: far, Loss: 1, OnlyIn: step.Direction == fault.Inbound, OnlyOut: step.Direction == fault.Outbound,
		}))
	}
	return func() {
		for _, heal := range heals {
			heal()
		}
	}
}

func (in *Injector) resolve(name fault.Node, self int) int {
	switch name {
	case fault.SelfNode:
		return self
	case fault.LeaderNode:
		return in.leader()
	case fault.FollowerNode:
		node := 1 + in.random.IntN(in.plan.Nodes-1)
		if node >= in.leader() {
			node++
		}
		return node
	default:
		return name.Number()
	}
}

// leader returns the node that last became leader, or n1 if none has reported it.
func (in *Injector) leader() int { return max(1, in.monitor.Leader(in.trigger.InGroup)) }

func (in *Injector) noteFired(step, node int, lasts time.Duration) *record.Fired {
	i := slices.IndexFunc(in.fired, func(f record.Fired) bool { return f.Step == step })
	if i < 0 {
		i = len(in.fired)
		in.fired = append(in.fired, record.Fired{Step: step, Node: node, Start: time.Since(in.plan.Began), Counts: new(in.monitor.Counts())})
	}
	in.fired[i].End = time.Since(in.plan.Began) + lasts
	return &in.fired[i]
}
