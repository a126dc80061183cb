package inject

import (
	"context"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/protocol"
)

// Trigger answers a node at a trigger point. The node's own check may be out of date, so this one decides.
func (in *Injector) Trigger(_ context.Context, request *protocol.TriggerRequest) (*protocol.Action, error) {
	site, err := in.monitor.Pass(request)
	if err != nil {
		return nil, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	armed, node := in.armed, int(request.GetNode())
	switch {
	case armed == nil || armed.site != site || armed.mask&(1<<request.GetMessage()) == 0:
	case armed.Peer != "" && (request.GetPeer() == 0 || request.GetPeer() != armed.peer):
	case armed.Group != "" && !armed.InGroup(in.monitor.GroupName(request.GetGroup())):
	case armed.match(node):
		return in.act(armed, node, in.plan.Messages[request.GetMessage()]), nil
	}
	return &protocol.Action{}, nil
}

// Report records a node's event, and answers one that has reached the armed point.
func (in *Injector) Report(_ context.Context, request *protocol.ReportRequest) (*protocol.ReportReply, error) {
	if err := in.monitor.Record(request); err != nil || request.GetEvent() != protocol.Event_EVENT_POINT {
		return &protocol.ReportReply{}, err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	armed, node := in.armed, int(request.GetNode())
	if armed == nil || armed.point < 0 || uint64(armed.point) != request.GetSubject() ||
		(armed.During == fault.Recovery && !in.machines.Recovering(node)) || !armed.match(node) {
		return &protocol.ReportReply{}, nil
	}
	faults := in.plan.Sequence[armed.from:armed.to]
	stall := slices.IndexFunc(faults, func(s fault.Step) bool { return s.Kind == fault.Stall })
	if stall < 0 || !slices.ContainsFunc(faults[stall:], func(s fault.Step) bool { return s.Kind.Kills() }) {
		return &protocol.ReportReply{StallNs: in.act(armed, node, fault.MessageType{}).GetStallNs()}, nil
	}
	in.holdThenKill(armed, node, armed.from+stall)
	return &protocol.ReportReply{}, nil
}

// match counts a match, and reports whether the faults apply to it.
func (a *armedTrigger) match(node int) bool {
	if a.node != 0 && a.node != node {
		return false
	}
	a.matches++
	return a.matches >= a.Nth
}

func (in *Injector) act(armed *armedTrigger, node int, message fault.MessageType) *protocol.Action {
	action := in.runMessageFaults(armed, node, message)
	if armed.Within > 0 && time.Since(in.staged) < in.plan.BurstLimit {
		armed.until = time.Now().Add(armed.Within + time.Duration(action.GetStallNs()))
	}
	if armed.matches == armed.Nth {
		in.runMachineFaults(armed.from, armed.to, node)
		in.reached = armed.to
	}
	if armed.matches-armed.Nth+1 >= armed.Count {
		in.continueAt(armed.to)
	}
	return action
}

// holdThenKill keeps a thread at its point while the node's other threads run on, and only then runs
// the faults that follow the stall. The lock is let go meanwhile.
func (in *Injector) holdThenKill(armed *armedTrigger, node, stall int) {
	in.disarm()
	in.runMachineFaults(armed.from, stall, node)
	lasts := in.plan.Sequence[stall].Time
	in.noteFired(stall, node, lasts).Messages++
	in.holds.addDelay(hold{node, time.Now(), lasts})
	in.reached = stall + 1
	in.stayBusy(lasts)
	wasBooting, stage := in.booting, in.stage

	in.mu.Unlock()
	select {
	case <-time.After(lasts):
	case <-in.healing:
	}
	in.mu.Lock()

	if in.healed() {
		return
	}
	in.runMachineFaults(stall, armed.to, node)
	// If the boot has ended meanwhile, or another stage has begun, the sequence has gone on already.
	if wasBooting == in.booting && stage == in.stage {
		in.continueAt(armed.to)
	}
}
