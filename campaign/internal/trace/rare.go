package trace

import (
	"cmp"
	"slices"
	"time"
)

// These find what happened in a round's troubled part, after its first fault, and never in the calm before.

const rarePointsShown = 6

// rarePoints returns one hit of each of a few points that only the trouble reached, no two in one function. Those that a run without one of the faults
// never reached come first, and then those that were reached least often.
func rarePoints(calm, troubled []*Event, differences []Difference) []*Event {
	usual, hits, special := map[string]bool{}, map[string]int{}, map[string]int{}
	for _, e := range calm {
		usual[e.Name] = usual[e.Name] || e.Kind == Point
	}
	var firsts []*Event
	for _, e := range troubled {
		if e.Kind == Point && !usual[e.Name] {
			if hits[e.Name]++; hits[e.Name] == 1 {
				firsts = append(firsts, e)
			}
		}
	}
	for _, d := range differences {
		for _, e := range firsts {
			if !d.reached[e.Name] {
				special[e.Name]++
			}
		}
	}
	slices.SortStableFunc(firsts, func(a, b *Event) int {
		return cmp.Or(special[b.Name]-special[a.Name], hits[a.Name]-hits[b.Name], cmp.Compare(b.Seq, a.Seq))
	})
	// A boot reaches many such points at once, which would crowd out the rest.
	type moment struct {
		node int64
		at   time.Duration
	}
	functions, atOnce := map[string]bool{}, map[moment]int{}
	firsts = slices.DeleteFunc(firsts, func(e *Event) bool {
		when := moment{e.Node, e.at.Truncate(10 * time.Millisecond)}
		if functions[e.function] || atOnce[when] == 2 {
			return true
		}
		functions[e.function] = true
		atOnce[when]++
		return false
	})
	return firsts[:min(len(firsts), rarePointsShown)]
}

// unusual groups the troubled events by sort, and returns the rarest few sorts that the calm has none of. An event whose sort is "" is left out.
func unusual(calm, troubled []*Event, most int, sortOf func(*Event) string) (sorts [][]*Event) {
	usual, places := map[string]bool{"": true}, map[string]int{}
	for _, e := range calm {
		usual[sortOf(e)] = true
	}
	for _, e := range troubled {
		sort := sortOf(e)
		if usual[sort] {
			continue
		}
		if _, known := places[sort]; !known {
			places[sort], sorts = len(sorts), append(sorts, nil)
		}
		sorts[places[sort]] = append(sorts[places[sort]], e)
	}
	slices.SortStableFunc(sorts, func(a, b []*Event) int { return cmp.Compare(len(a), len(b)) })
	return sorts[:min(len(sorts), most)]
}

// rareMessages returns the first two arrivals of each unusual type of message, such as a snapshot or a refusal. Elections show by their roles.
func rareMessages(calm, troubled []*Event) (found []*Event) {
	for _, sort := range unusual(calm, troubled, 3, func(e *Event) string {
		switch {
		case e.Kind != Received || e.Heartbeat || e.isNamed("vote"):
			return ""
		case e.Reject:
			return e.Name + ", refused"
		}
		return e.Name
	}) {
		found = append(found, sort[:min(len(sort), 2)]...)
	}
	return found
}

// rareRemovals returns the first file that each unusual function removed. With the last of them comes the last entry that its node was sent, which may have asked for it.
func rareRemovals(calm, troubled []*Event) (found []*Event) {
	for _, sort := range unusual(calm, troubled, 4, func(e *Event) string {
		if e.Kind != Disk {
			return ""
		}
		return e.function
	}) {
		found = append(found, sort[0])
	}
	if len(found) == 0 {
		return nil
	}
	removal := slices.MaxFunc(found, func(a, b *Event) int { return cmp.Compare(a.Seq, b.Seq) })
	return append(found, last(where(troubled, func(e *Event) bool {
		return e.Kind == Received && e.Node == removal.Node && e.Entries > 0 && e.Seq < removal.Seq
	}), 1)...)
}
