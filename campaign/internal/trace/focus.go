package trace

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

// Focus marks the few events that led to a violation, and returns them. They are its evidence, the faults before that and
// the messages that those touched, the changes of leader, and the messages, code and removals of files that were rare. With no violation they are
// those of the whole round.
func (t *Trace) Focus(v check.Violation, differences []Difference) []*Event {
	evidence := t.evidenceOf(v)
	before := t.Events
	if len(evidence) > 0 {
		before = t.Events[:evidence[len(evidence)-1].Seq]
	}
	// Before the first fault, and before the workload, all went as usual.
	first := slices.IndexFunc(before, func(e *Event) bool { return e.Kind == Fault })
	if first < 0 {
		first = max(0, slices.IndexFunc(before, func(e *Event) bool { return e.at >= 0 }))
	}
	calm, troubled := before[:first], before[first:]

	inGroup := func(e *Event) bool { return v.Group == "" || e.Group == v.Group }
	leads := func(e *Event) bool { return e.Kind == Role && e.Name == string(record.Leader) && inGroup(e) }
	chosen := slices.Concat(
		ends(evidence, 16), last(where(calm, leads), 1), ends(where(troubled, leads), 6),
		ends(where(troubled, func(e *Event) bool { return slices.Contains([]string{Fault, FaultEnd, Exit, Start}, e.Kind) }), 24),
		ends(where(troubled, func(e *Event) bool { return e.Kind == Held || e.Kind == Lost }), 4),
		ends(where(troubled, func(e *Event) bool { return e.released }), 2),
		last(where(troubled, func(e *Event) bool { return e.Kind == Truncation || e.Kind == Restore }), 4),
		afterStalls(troubled), steppingDown(before, inGroup),
		rarePoints(calm, troubled, differences), rareMessages(calm, troubled), rareRemovals(calm, troubled))
	for _, cut := range where(evidence, func(e *Event) bool { return e.Kind == Truncation }) {
		// A node cuts its log for the entries that it was last sent.
		chosen = append(chosen, last(where(t.Events[:cut.Seq], func(e *Event) bool {
			return e.Kind == Received && e.Node == cut.Node && e.Group == cut.Group && e.Entries > 0
		}), 1)...)
	}
	if v.Kind == check.ReplicasUnsettled {
		chosen = append(chosen, lastCommits(before)...)
	}
	if len(evidence) > 0 && evidence[0].Kind == Log {
		// A node that crashes has often just been told something.
		atNode := t.Events[:evidence[0].Seq]
		for _, kind := range []string{Received, Point} {
			chosen = append(chosen, last(where(atNode, func(e *Event) bool { return e.Kind == kind && e.Node == evidence[0].Node && !e.Heartbeat }), 2)...)
		}
	}
	for _, e := range chosen {
		for ; e != nil; e = e.cause {
			e.Focus = true
		}
	}
	return where(t.Events, func(e *Event) bool { return e.Focus })
}

// evidenceOf returns the events that the violation itself names.
func (t *Trace) evidenceOf(v check.Violation) []*Event {
	if line := t.reportedLine(v); line != nil {
		return []*Event{line}
	}
	if v.Kind == check.DataGone {
		told := where(t.Events, func(e *Event) bool { return e.Kind == Reply && strings.Contains(e.operation.Error, v.Name) })
		return told[:min(len(told), 1)]
	}
	type commit struct {
		node int64
		text string
	}
	committed := map[commit]bool{}
	quoted := map[*history.Operation]bool{}
	for _, e := range t.Events {
		if e.Kind == Call && strings.Contains(v.Evidence, e.operation.String()) {
			quoted[e.operation] = true
		}
	}
	isQuotedNotice := func(e *Event) bool {
		return e.notice != nil && quoted[e.operation] && strings.Contains(v.Evidence, e.notice.String())
	}
	byNotices := slices.ContainsFunc(t.Events, isQuotedNotice)
	// A hook rule need not trace the terms of messages. Then the votes are those that flowed during the election.
	election := where(t.Events, func(e *Event) bool {
		return e.Kind == Role && e.Name != string(record.Follower) && e.Group == v.Group && v.Term != 0 && e.Term == v.Term
	})
	winners := where(election, func(e *Event) bool { return e.Name == string(record.Leader) })
	duringElection := func(e *Event) bool {
		return len(election) > 0 && election[0].Seq < e.Seq && e.Seq < election[len(election)-1].Seq
	}
	evidence := where(t.Events, func(e *Event) bool {
		isVote := e.Kind == Received && strings.Contains(e.Name, "Vote") && !strings.Contains(e.Name, "PreVote")
		switch {
		case e.notice != nil, byNotices && e.operation != nil && e.operation.Kind == history.Watch:
			// A watch lasts to the end of the round, long after the notice that was wrong.
			return isQuotedNotice(e)
		case e.Kind == Reply:
			// A call that timed out says little by its end, which may be much later.
			return quoted[e.operation] && e.operation.Outcome != history.Unknown
		case e.Kind == Call:
			return quoted[e.operation]
		case e.Group != v.Group, len(winners) > 1 && e.Seq > winners[len(winners)-1].Seq:
			return false
		case isVote && e.Term == 0:
			return duringElection(e)
		case v.Term != 0 && e.Term == v.Term:
			return isVote || e.Kind == Restore || e.Kind == Role && e.Name != string(record.Follower)
		case v.Index == 0:
			return false
		case e.Kind == Commit && e.Index == v.Index && !committed[commit{e.Node, e.Text}]:
			committed[commit{e.Node, e.Text}] = true
			return true
		}
		carries := e.Kind == Received && e.Index < v.Index && v.Index <= e.Index+uint64(e.Entries)
		return carries || e.Kind == Truncation && e.Index < v.Index
	})
	if v.Kind == check.CommitsRemoved {
		return untilRemoval(evidence)
	}
	return evidence
}

// untilRemoval ends the evidence about one entry where a node that had committed it cuts it from its log.
func untilRemoval(evidence []*Event) []*Event {
	hasCommitted := map[int64]bool{}
	for i, e := range evidence {
		if e.Kind == Truncation && hasCommitted[e.Node] {
			return evidence[:i+1]
		}
		hasCommitted[e.Node] = hasCommitted[e.Node] || e.Kind == Commit
	}
	return evidence
}

// reportedLine returns the line of a log with which a crash, a fatal error or a failed assertion was reported.
func (t *Trace) reportedLine(v check.Violation) *Event {
	head, quote, _ := strings.Cut(v.Evidence, ".log:\n")
	node, fromLog := strings.CutPrefix(head, "From n")
	if !fromLog {
		return nil
	}
	lines := strings.Split(quote, "\n")
	wanted := lines[len(lines)-1]
	if v.IsReportedCrash() {
		wanted = lines[0]
	}
	wanted = Printable(strings.ToValidUTF8(wanted, "?"))
	i := slices.IndexFunc(t.Events, func(e *Event) bool {
		return e.Kind == Log && strings.HasPrefix(e.Text, wanted) && strconv.FormatInt(e.Node, 10) == node
	})
	if i < 0 || wanted == "" {
		return nil
	}
	return t.Events[i]
}

// FailedAt returns the node and the time of the last event that the violation names, or false if it names none.
func (t *Trace) FailedAt(v check.Violation) (node int, at time.Duration, ok bool) {
	evidence := t.evidenceOf(v)
	if len(evidence) == 0 {
		return 0, 0, false
	}
	e := evidence[len(evidence)-1]
	return int(e.Node), e.at, true
}

// lastCommits returns where each node last made progress.
func lastCommits(events []*Event) (found []*Event) {
	seen := map[int64]bool{}
	for _, e := range slices.Backward(events) {
		if e.Kind == Commit && !seen[e.Node] {
			seen[e.Node], found = true, append(found, e)
		}
	}
	return found
}

// afterStalls returns the first point that a node reaches when a stall is over, which is likely the stalled thread's.
func afterStalls(events []*Event) (found []*Event) {
	for i, end := range events {
		if end.Kind != FaultEnd || end.Name != string(fault.Stall) {
			continue
		}
		if next := slices.IndexFunc(events[i:], func(e *Event) bool { return e.Kind == Point && e.Node == end.Node }); next >= 0 {
			found = append(found, events[i+next])
		}
	}
	return last(found, 3)
}

// steppingDown returns the last few events in which a leader became something else.
func steppingDown(events []*Event, inGroup func(*Event) bool) (found []*Event) {
	type instance struct {
		node  int64
		group string
	}
	leads := map[instance]bool{}
	for _, e := range events {
		if e.Kind != Role || !inGroup(e) {
			continue
		}
		who, isLeader := instance{e.Node, e.Group}, e.Name == string(record.Leader)
		if leads[who] && !isLeader && e.at >= 0 {
			found = append(found, e)
		}
		leads[who] = isLeader
	}
	return last(found, 3)
}

func where(events []*Event, holds func(*Event) bool) (found []*Event) {
	for _, e := range events {
		if holds(e) {
			found = append(found, e)
		}
	}
	return found
}

func last(events []*Event, most int) []*Event { return events[max(0, len(events)-most):] }

// ends returns the first and the last events, so many in all.
func ends(events []*Event, most int) []*Event {
	if len(events) <= most {
		return events
	}
	return slices.Concat(events[:most/2], last(events, most-most/2))
}
