package trace

import (
	"slices"
	"strings"
)

// Messages carry no id, so an arrival is paired with a sending by what the two have in common.

type content struct {
	name, group                  string
	term, index, logTerm, commit uint64
	entries                      int64
	reject                       bool
}

func contentOf(e *Event) content {
	return content{e.Name, e.Group, e.Term, e.Index, e.LogTerm, e.Commit, e.Entries, e.Reject}
}

// A way is all the messages of one content that one node has received from another.
type way struct {
	content
	from, to int64
}

// An arrival looks this far back among the sendings of its content.
const maxLookBack = 256

// linkMessages gives each arrival its sending as its cause, and each late message its holding. It also marks heartbeats.
func linkMessages(events []*Event) {
	type pair struct {
		sending  *Event
		receiver int64
	}
	sendings, holdings, arrivals := map[content][]*Event{}, map[way][]*Event{}, map[way][]*Event{}
	taken, order := map[pair]bool{}, map[*Event]int{}
	for i, e := range events {
		if !e.IsMessage() {
			continue
		}
		what := contentOf(e)
		here := way{what, e.Peer, e.Node}
		if e.Kind == Held {
			holdings[here] = append(holdings[here], e)
		} else if e.released && len(holdings[here]) > 0 {
			e.cause, holdings[here] = holdings[here][0], holdings[here][1:]
		}
		if e.Kind == Sent {
			sendings[what], order[e] = append(sendings[what], e), i
		}
		if !e.inbound || e.released {
			continue
		}
		// The latest that fits, since an earlier one may have been lost unseen. One with no peer went to all.
		candidates := sendings[what]
		for _, s := range slices.Backward(candidates[max(0, len(candidates)-maxLookBack):]) {
			if s.Node != e.Node && (e.Peer == 0 || e.Peer == s.Node) && (s.Peer == 0 || s.Peer == e.Node) && !taken[pair{s, e.Node}] {
				e.cause, e.Peer, taken[pair{s, e.Node}] = s, s.Node, true
				arrivals[way{what, s.Node, e.Node}] = append(arrivals[way{what, s.Node, e.Node}], e)
				break
			}
		}
	}
	// Of equal messages that arrive in a burst, the first was sent first.
	for _, received := range arrivals {
		causes := make([]*Event, len(received))
		for i, e := range received {
			causes[i] = e.cause
		}
		slices.SortFunc(causes, func(a, b *Event) int { return order[a] - order[b] })
		for i, e := range received {
			e.cause = causes[i]
		}
	}
	markHeartbeats(events)
}

// markHeartbeats takes a message for one if its name says so, or if it repeats the last of its type on its way.
// A vote, a snapshot, and a message that a fault has touched are never routine.
func markHeartbeats(events []*Event) {
	type channel struct {
		name, group, kind string
		node, peer        int64
	}
	last := map[channel]content{}
	for _, e := range events {
		if e.Kind != Sent && e.Kind != Received || e.released {
			continue
		}
		on, what := channel{e.Name, e.Group, e.Kind, e.Node, e.Peer}, contentOf(e)
		repeats := e.Term != 0 && e.Entries == 0 && !e.Reject && last[on] == what && !e.isNamed("vote") && !e.isNamed("snap")
		e.Heartbeat, last[on] = repeats || e.isNamed("heartbeat"), what
	}
}

func (e *Event) isNamed(word string) bool { return strings.Contains(strings.ToLower(e.Name), word) }
