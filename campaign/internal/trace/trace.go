// Package trace puts all that happened in a round in one order, picks the few events that led to a finding, and says
// where two runs part. It imports lab, fault and the packages under internal.
package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/results"
)

// The kinds of event.
const (
	Sent, Received, Held, Lost        = "sent", "received", "held", "lost"
	Role, Commit, Truncation, Restore = "role", "commit", "truncation", "restore"
	Point, Disk, Log                  = "point", "disk", "log"
	Fault, FaultEnd, Exit, Start      = "fault", "fault-end", "exit", "start"
	Call, Reply                       = "call", "reply"
)

// A Trace is the events of one round, in order.
type Trace struct {
	Events []*Event
	// LeftOut says what the trace had no room for, if anything.
	LeftOut string
}

// An Event is a row of the table, with what it was made from.
type Event struct {
	results.Event
	at    time.Duration
	cause *Event
	// inbound says that the node is the message's receiver, and released that the message had been held there.
	inbound, released bool
	operation         *history.Operation
	// notice is set in a reply that a watch got while it was open.
	notice *history.Notice
	// function is the one that a point is in, or that removes a file.
	function string
}

func newEvent(kind string, node int, at time.Duration, name, text string) *Event {
	return &Event{Event: results.Event{Kind: kind, Node: int64(node), Name: name, Text: text}, at: at}
}

// IsMessage reports whether the event is one in a message's way.
func (e *Event) IsMessage() bool {
	return e.Kind == Sent || e.Kind == Received || e.Kind == Held || e.Kind == Lost
}

// At returns the event's time from the start of the workload.
func (e *Event) At() time.Duration { return e.at }

func (e *Event) setTime(at time.Duration) {
	e.at, e.Time = at, float64(at)/float64(time.Second) // Seconds would round twice
}

// String returns the event as one line.
func (e *Event) String() string {
	line := fmt.Sprintf("%11.6fs  n%d  %s", e.at.Seconds(), e.Node, e.Text)
	if e.Group != "" {
		line += " (group " + e.Group + ")"
	}
	return line
}

// Of returns the trace of a round.
func Of(result *lab.Result) *Trace {
	traced, leftOut := monitor.DecodeTrace(result.RawTrace, result.Began)
	events := slices.Concat(faultEvents(result), callEvents(result.History, result.Violations), nodeEvents(result, traced), processEvents(result))
	// The nodes' own events are in their true order already. Those of one instant keep it.
	slices.SortStableFunc(events, func(a, b *Event) int { return cmp.Compare(a.at, b.at) })
	linkMessages(events)
	for i, e := range events {
		e.Seq = int64(i + 1)
		e.setTime(e.at)
	}
	for _, e := range events {
		if e.cause != nil {
			e.Cause = e.cause.Seq
		}
	}
	return &Trace{events, leftOut}
}

// shift moves the time from which the events count.
func (t *Trace) shift(by time.Duration) {
	for _, e := range t.Events {
		e.setTime(e.at + by)
	}
}

// Rows returns the events as the table has them.
func (t *Trace) Rows() []results.Event {
	rows := make([]results.Event, len(t.Events))
	for i, e := range t.Events {
		rows[i] = e.Event
	}
	return rows
}

func faultEvents(result *lab.Result) (events []*Event) {
	for _, fired := range result.Fired {
		kind := result.Sequence[fired.Step].Kind
		text := fmt.Sprintf("step %d, %s", fired.Step+1, result.Describe(fired))
		if trigger := result.TriggerOf(fired.Step); trigger != "" {
			text += ", on " + trigger
		}
		for _, node := range append([]int{fired.Node}, fired.Others...) {
			start := newEvent(Fault, node, fired.Start, string(kind), strings.Join(append([]string{text}, fired.Damage...), "\n"))
			end := newEvent(FaultEnd, node, fired.End, string(kind), fmt.Sprintf("step %d, %s, is over", fired.Step+1, kind))
			events, end.cause = append(events, start), start
			// A fault that takes a node down ends with its start, which another fault or a slow shutdown may move.
			takesDown, brief := kind.Kills() || kind == fault.Stop, fired.End-fired.Start < time.Millisecond
			if !takesDown && !brief && (!kind.ActsOnMessage() || kind == fault.Stall) {
				events = append(events, end)
			}
		}
	}
	return events
}

func callEvents(h history.History, violations []check.Violation) (events []*Event) {
	told := map[string]bool{}
	for i := range h {
		op := &h[i]
		asked, answer, _ := strings.Cut(op.Summary(), " -> ")
		asked = fmt.Sprintf("client %d: %s", op.Client, strings.Replace(asked, string(op.Kind), strings.TrimSpace(string(op.Kind)+" "+op.Key), 1))
		call := newEvent(Call, op.Node, op.Start, string(op.Kind), asked)
		reply := newEvent(Reply, op.Node, op.End, string(op.Kind), strings.TrimSuffix(asked+" -> "+answer+"\n"+op.Error, "\n"))
		call.operation, reply.operation, reply.cause, reply.Reject = op, op, call, op.Outcome != history.OK
		events = append(append(events, call, reply), noticeEvents(call, violations, told)...)
	}
	return events
}

// noticeEvents returns a reply for each notice of a watch that a violation quotes. The others are too many to trace.
// A client's watches are often all alike, so told keeps a notice from being traced for each of them.
func noticeEvents(call *Event, violations []check.Violation, told map[string]bool) (events []*Event) {
	op := call.operation
	if op.Kind != history.Watch || op.Detail == nil {
		return nil
	}
	watch := op.String()
	for _, v := range violations {
		if !strings.Contains(v.Evidence, watch) {
			continue
		}
		for _, notice := range op.Detail.Notices {
			if line := notice.String(); !told[watch+line] && strings.Contains(v.Evidence, line) {
				e := newEvent(Reply, op.Node, notice.Time, call.Name, call.Text+" -> "+notice.Summary())
				told[watch+line], e.operation, e.notice, e.cause = true, op, &notice, call
				events = append(events, e)
			}
		}
	}
	return events
}

func processEvents(result *lab.Result) (events []*Event) {
	for _, exit := range result.Exits {
		e := newEvent(Exit, exit.Node, exit.At.Sub(result.Began), exit.How, "ends with "+exit.How)
		e.Reject = !exit.Requested
		events = append(events, e)
	}
	for _, restart := range result.Restarts {
		events = append(events, newEvent(Start, restart.Node, restart.At.Sub(result.Began), "", "starts again"))
	}
	return events
}

// rolesWithoutTrace stands in where the nodes trace nothing, or where their roles come from status requests.
func rolesWithoutTrace(changes []record.RoleChange) (events []*Event) {
	for _, change := range changes {
		events = append(events, roleEvent(change.Node, change.Time, change.Role, change.Term))
	}
	return events
}

func roleEvent(node int, at time.Duration, role record.Role, term uint64) *Event {
	e := newEvent(Role, node, at, string(role), record.RoleChange{Role: role, Term: term}.String())
	e.Role, e.Term = string(role), term
	return e
}
