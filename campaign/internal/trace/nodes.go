package trace

import (
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/record"
)

const diskRemove = "disk-remove"

// A namer gives the nodes' own events their names and words.
type namer struct {
	*lab.Result
	source *sourceReader
	// nodes has each node's number by its library's id, and groups each group's name by its number.
	nodes  map[uint64]int
	groups map[uint32]string
	// points has each point's event once, to be copied.
	points map[int]*Event
}

func nodeEvents(result *lab.Result, traced []record.Traced) (events []*Event) {
	n := namer{result, newSourceReader(result.Lab.Build), map[uint64]int{}, map[uint32]string{}, map[int]*Event{}}
	for _, group := range result.Groups() {
		n.groups[group.GroupNumber] = group.GroupName
	}
	for _, t := range traced {
		if t.Kind == record.TracedIdentity && t.Peer != 0 {
			n.nodes[t.Peer] = t.Node
		}
	}
	logs := newLogReaders(result, traced)
	for _, t := range traced {
		if t.Node < 1 || t.Node > len(logs) {
			continue
		}
		if t.Kind == record.TracedLog {
			events = append(events, logs[t.Node-1].written(t)...)
		} else if e := n.event(t); e != nil {
			events = append(events, e)
		}
	}
	for _, log := range logs {
		events = append(events, log.rest()...)
	}
	if !slices.ContainsFunc(traced, func(t record.Traced) bool { return t.Kind == record.TracedRole }) {
		events = append(events, rolesWithoutTrace(result.Roles)...)
	}
	return events
}

// event returns nil for one that tells a reader nothing.
func (n namer) event(t record.Traced) (e *Event) {
	plain := func(kind, format string, args ...any) *Event {
		return newEvent(kind, t.Node, t.Time, "", fmt.Sprintf(format, args...))
	}
	switch t.Kind {
	case record.TracedPoint:
		return n.point(t)
	case record.TracedDisk:
		if t.Number >= len(n.Lab.Points) {
			return nil
		}
		e = n.disk(t)
		e.Source = n.source.stack(t.Stack)
		if caller := strings.Fields(e.Source); e.Name == diskRemove && len(caller) > 1 {
			e.function = caller[1]
			e.Text += ", in " + e.function
		}
		return e
	case record.TracedMessage:
		e = n.message(t)
	case record.TracedRole:
		e = roleEvent(t.Node, t.Time, t.Role, t.Term)
	case record.TracedCommit:
		e = plain(Commit, "commits index %d of term %d, checksum %08x", t.Index, t.Term, t.Checksum)
	case record.TracedTruncation:
		e = plain(Truncation, "cuts its log back to index %d", t.Index)
	case record.TracedRestore:
		if e = plain(Restore, "loads term %d, with no vote in it", t.Term); t.Voted {
			e = plain(Restore, "loads term %d, with its vote", t.Term)
		}
	default:
	}
	if e != nil {
		e.Term, e.Index, e.Group, e.Source = t.Term, t.Index, n.groups[t.Group], n.source.stack(t.Stack)
	}
	return e
}

func (n namer) disk(t record.Traced) *Event {
	name := n.Lab.Points[t.Number]
	_, path, inNodesFolder := strings.Cut(t.Path, fmt.Sprintf("/n%d/", t.Node))
	if !inNodesFolder && t.Path != "" {
		path = "…" + t.Path // only its end was kept
	}
	return newEvent(Disk, t.Node, t.Time, name, strings.TrimSpace(name+" "+path))
}

func (n namer) point(t record.Traced) *Event {
	if t.Number >= len(n.Lab.Points) {
		return nil
	}
	if n.points[t.Number] == nil {
		name := n.Lab.Points[t.Number]
		e := newEvent(Point, 0, 0, name, "reaches the marker "+name)
		e.function = name
		if t.Number < len(n.Lab.Build.Points) {
			p := n.Lab.Build.Points[t.Number]
			e.Text = fmt.Sprintf("in %s, at %s:%d: %s", p.Function, p.File[strings.LastIndexByte(p.File, '/')+1:], p.Line, p.Source)
			e.Source, e.function = frame(p.File, p.Line, p.Function, p.Source), p.Function
		}
		n.points[t.Number] = e
	}
	e := *n.points[t.Number]
	e.Node, e.at = int64(t.Node), t.Time
	return &e
}

func (n namer) message(t record.Traced) *Event {
	if t.Number >= len(n.Lab.Messages) {
		return nil
	}
	e := newEvent(Sent, t.Node, t.Time, n.Lab.Messages[t.Number].Name, "")
	e.Peer, e.Role, e.LogTerm, e.Commit, e.Entries, e.Reject = int64(n.nodes[t.Peer]), string(t.Role), t.LogTerm, t.Commit, int64(t.Entries), t.Reject
	e.inbound, e.released = t.Received, t.Fate == record.Released

	verb, towards := "sends ", " to n%d"
	if t.Received {
		e.Kind, verb, towards = Received, "gets ", " from n%d"
	}
	var outcome string
	switch t.Fate {
	case record.Held:
		e.Kind, verb, outcome = Held, "holds ", fmt.Sprint(", for ", t.Held)
	case record.Lost:
		e.Kind, verb = Lost, "loses "
	case record.Released:
		outcome = ", late"
	default:
	}
	if e.Text = verb + e.Name; e.Peer != 0 {
		e.Text += fmt.Sprintf(towards, e.Peer)
	}
	e.Text += outcome + describeContent(t)
	return e
}

func describeContent(t record.Traced) string {
	var parts []string
	for _, field := range []struct {
		name  string
		value uint64
	}{{"term", t.Term}, {"index", t.Index}, {"log term", t.LogTerm}, {"entries", t.Entries}, {"commit", t.Commit}} {
		if field.value != 0 {
			parts = append(parts, fmt.Sprint(field.name, " ", field.value))
		}
	}
	if t.Reject {
		parts = append(parts, "rejected")
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}
