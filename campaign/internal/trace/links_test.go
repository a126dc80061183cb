package trace

import (
	"fmt"
	"strings"
	"testing"
)

func TestArrivalsFindTheirSendings(t *testing.T) {
	// An event is its kind, its node and its peer. The causes are given by their places, from 1.
	for script, want := range map[string]string{
		"sent 1 2, received 2 1":                               "0 1",
		"sent 1 2, sent 1 3, received 3 1, received 2 1":       "0 0 2 1",
		"sent 1 2, sent 1 2, received 2 1":                     "0 0 2",
		"sent 1 2, sent 1 2, received 2 1, received 2 1":       "0 0 1 2",
		"sent 1 0, received 2 1, received 3 0, received 3 1":   "0 1 1 0",
		"sent 1 2, held 2 1, released 2 1":                     "0 1 2",
		"sent 3 2, received 2 1":                               "0 0",
		"sent 1 2, lost 2 1, sent 1 2, sent 2 1, received 2 1": "0 1 0 0 3",
	} {
		var events []*Event
		for word := range strings.SplitSeq(script, ", ") {
			e := &Event{}
			if _, err := fmt.Sscan(word, &e.Kind, &e.Node, &e.Peer); err != nil {
				t.Fatal(err)
			}
			if e.inbound, e.released = e.Kind != Sent, e.Kind == "released"; e.released {
				e.Kind = Received
			}
			e.Seq, events = int64(len(events)+1), append(events, e)
		}
		linkMessages(events)
		var causes []string
		for _, e := range events {
			if e.cause == nil {
				e.cause = &Event{}
			}
			causes = append(causes, fmt.Sprint(e.cause.Seq))
		}
		if got := strings.Join(causes, " "); got != want {
			t.Errorf("%s: got %s, want %s", script, got, want)
		}
	}
}

func TestARepeatedMessageIsAHeartbeatUnlessItIsAVoteOrASnapshot(t *testing.T) {
	for name, want := range map[string]bool{"AppendEntries": true, "RequestVote": false, "InstallSnapshot": false} {
		first, second := newEvent(Sent, 1, 0, name, ""), newEvent(Sent, 1, 0, name, "")
		first.Term, second.Term = 2, 2
		if markHeartbeats([]*Event{first, second}); first.Heartbeat || second.Heartbeat != want {
			t.Errorf("%s: the first is a heartbeat: %t, and the second: %t", name, first.Heartbeat, second.Heartbeat)
		}
	}
}
