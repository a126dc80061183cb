// Package inject runs one fault sequence against one cluster: it arms each trigger in turn, answers
// the nodes that match it, and runs the faults that follow. It imports engine, fault, monitor, record and protocol.
package inject

import (
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
)

// Machines are the nodes that faults act on, numbered from 1.
type Machines interface {
	// Kill returns what starts the node again, or nil if it was not running.
	Kill(node int) (restart func())
	// Pause returns what lets the node go on, or nil if it was not running.
	Pause(node int) (resume func())
	// Terminate returns what waits for the node to shut down and starts it again, or nil if it was not running.
	Terminate(node int) (restart func())
	// Replace returns what replaces the member, which takes a while, or nil if that cannot be done now.
	Replace(node int) (replace func())
	// CutPower and Corrupt kill nodes, and say what became of their files. Restart is nil if they did nothing.
	CutPower(nodes []int) (restart func(), damage []string)
	Corrupt(node int) (restart func(), damage []string)
	SlowDisk(node int, by time.Duration) (heal func())
	FailDisk(node int, full bool) (heal func())
	SkewClock(node int, jump time.Duration, rate float64) (heal func())
	Disturb(engine.Disturbance) (heal func())
	// Recovering reports whether a node has only just been started again.
	Recovering(node int) bool
}

// A Plan is a sequence with all that running it needs.
type Plan struct {
	// Sequence has one stage. AddStage brings the others.
	Sequence fault.Sequence
	Nodes    int
	// Messages are numbered as the clients number them.
	Messages []fault.MessageType
	// Points has the names of the state change points and markers, numbered likewise.
	Points []string
	// BlockingDelay makes a delay block the thread, as in the paper.
	BlockingDelay bool
	// BurstLimit is how long after the start of a stage the later matches of a burst still prolong the round.
	BurstLimit time.Duration
	Seed       uint64
	// Began is the moment from which times count.
	Began time.Time
}

// An Injector lets every message pass until Start, and after Heal.
type Injector struct {
	monitor *monitor.Monitor
	holds   holds

	mu       sync.Mutex
	plan     Plan
	machines Machines
	random   *rand.Rand
	reached  int // steps that have run
	armed    *armedTrigger
	fired    []record.Fired
	// busyUntil is when the faults so far will be over, and waitsUntil when the current wait is.
	busyUntil, waitsUntil time.Time
	// struck is when the latest fault or stage began.
	struck time.Time
	// stage counts the stages that have been added, and staged is when the latest began.
	stage  int
	staged time.Time
	// booting holds the sequence back after its first episode.
	booting bool
	// trigger is the one that the running faults follow, if any. Its group is the one whose leader they mean.
	trigger fault.Trigger

	healing    chan struct{}
	background sync.WaitGroup
}

type armedTrigger struct {
	fault.Trigger
	node int // 0 for any
	// peer is the identity of the node that Peer names.
	peer     uint64
	point    int // -1 for a trigger on messages
	site     int
	mask     uint64    // of message types
	from, to int       // its faults are the steps [from, to)
	until    time.Time // when Within ends
	matches  int
}

// New returns an idle injector.
func New(m *monitor.Monitor) *Injector {
	return &Injector{monitor: m, healing: make(chan struct{})}
}

// Start runs the faults before the first trigger, and arms it. The plan's sequence must be valid.
func (in *Injector) Start(plan Plan, machines Machines) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.plan, in.machines, in.staged = plan, machines, plan.Began
	in.random = rand.New(rand.NewPCG(plan.Seed, 0))
	in.booting = plan.Sequence.BeginsInBoot()
	in.continueAt(0)
}

// EndBoot lets a sequence that began in the boot go on, under the plan's new times.
func (in *Injector) EndBoot(plan Plan) {
	in.mu.Lock()
	defer in.mu.Unlock()
	later := plan.Began.Sub(in.plan.Began)
	for i := range in.fired {
		in.fired[i].Start -= later
		in.fired[i].End -= later
	}
	in.plan, in.booting, in.staged = plan, false, plan.Began
	in.continueAt(in.endOfFaults(1))
}

// AddStage gives up the steps that have not run, and goes on with a stage, whose first step says that its time has come.
func (in *Injector) AddStage(stage fault.Sequence) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.healed() {
		return
	}
	first := len(in.plan.Sequence) + 1
	in.plan.Sequence, in.stage, in.staged, in.waitsUntil = slices.Concat(in.plan.Sequence, stage), in.stage+1, time.Now(), time.Time{}
	in.stayBusy(0)
	in.continueAt(first)
}

// HasFired reports whether any fault has taken effect.
func (in *Injector) HasFired() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return len(in.fired) > 0
}

// BusyUntil returns when the faults that have fired, and any wait, will be over.
func (in *Injector) BusyUntil() time.Time {
	in.mu.Lock()
	defer in.mu.Unlock()
	until := in.waitsUntil
	// A last trigger may match while the round lasts, but does not prolong it.
	if in.armed != nil && in.armed.to < len(in.plan.Sequence) {
		until = in.armed.until
	}
	return slices.MaxFunc([]time.Time{until, in.busyUntil}, time.Time.Compare)
}

// LastStruck returns when the latest fault or stage began, and whether AddStage has brought a stage.
func (in *Injector) LastStruck() (at time.Time, isStaged bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.struck, in.stage > 0
}

// Heal ends every fault but what HeldUntil covers, and starts every killed node.
// It returns what fired, and how many steps ran.
func (in *Injector) Heal() (fired []record.Fired, stepsReached int) {
	in.mu.Lock()
	in.disarm()
	close(in.healing)
	in.mu.Unlock()
	in.background.Wait()
	in.putOffEnds()
	return in.fired, in.reached
}

// continueAt runs the sequence from step i, with no message at hand, up to its next trigger or wait.
func (in *Injector) continueAt(i int) {
	in.disarm()
	in.trigger = fault.Trigger{}
	if in.booting && i > 0 {
		return
	}
	end := in.endOfFaults(i)
	in.runMachineFaults(i, end, 0)
	in.reached = end
	if end == len(in.plan.Sequence) {
		return
	}
	step := in.plan.Sequence[end]
	if step.Kind == fault.OnTrigger {
		in.arm(step, end+1)
		return
	}
	stage := in.stage
	in.waitsUntil = time.Now().Add(step.Time)
	in.after(step.Time, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		if !in.healed() && stage == in.stage {
			in.continueAt(end + 1)
		}
	})
}

func (in *Injector) endOfFaults(i int) int {
	for i < len(in.plan.Sequence) && in.plan.Sequence[i].Kind.IsFault() {
		i++
	}
	return i
}

func (in *Injector) arm(step fault.Step, from int) {
	trigger := step.Trigger
	in.trigger = trigger
	armed := &armedTrigger{
		Trigger: trigger, node: in.resolve(step.Node, 0), point: -1,
		site: slices.Index(fault.Sites(), trigger.Site), from: from, to: in.endOfFaults(from),
	}
	if trigger.Peer != "" {
		armed.peer = in.monitor.Identity(in.resolve(trigger.Peer, 0))
	}
	if in.armed = armed; trigger.Within > 0 {
		armed.until = time.Now().Add(trigger.Within)
		in.giveUp(armed)
	}
	faults := in.plan.Sequence[armed.from:armed.to]
	if !slices.ContainsFunc(faults, func(s fault.Step) bool { return s.Kind.ActsOnMessage() }) {
		armed.Count = 1
	}
	if trigger.Point != "" {
		armed.point = slices.IndexFunc(in.plan.Points, func(name string) bool { return strings.EqualFold(name, trigger.Point) })
		in.monitor.ArmPoint(armed.node, armed.point)
		return
	}
	for number, message := range in.plan.Messages {
		named := trigger.Message == "" || strings.EqualFold(trigger.Message, message.Name)
		// A message that none of the faults can touch would only use the trigger up.
		if named && (len(faults) == 0 || slices.ContainsFunc(faults, func(s fault.Step) bool { return message.Allows(s.Kind) })) {
			armed.mask |= 1 << number
		}
	}
	in.monitor.Arm(armed.node, armed.site, armed.mask)
}

// giveUp moves on from a trigger once it has gone for its time without a match to act on.
func (in *Injector) giveUp(armed *armedTrigger) {
	in.after(time.Until(armed.until), func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		switch {
		case in.armed != armed:
		case time.Now().Before(armed.until):
			in.giveUp(armed)
		default:
			in.continueAt(armed.to)
		}
	})
}

func (in *Injector) disarm() {
	in.armed = nil
	in.monitor.Disarm()
}

func (in *Injector) healed() bool {
	select {
	case <-in.healing:
		return true
	default:
		return false
	}
}

func (in *Injector) stayBusy(d time.Duration) {
	in.struck = time.Now()
	if until := in.struck.Add(d); until.After(in.busyUntil) {
		in.busyUntil = until
	}
}

// after calls f when d has passed, or at Heal.
func (in *Injector) after(d time.Duration, f func()) {
	in.background.Go(func() {
		select {
		case <-time.After(d):
		case <-in.healing:
		}
		f()
	})
}
