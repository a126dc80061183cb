package coverage

import (
	"bytes"
	"cmp"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
)

// Events tells apart what a build's nodes can do. It is safe for concurrent use.
type Events struct {
	points []event
	// messages is by type, and then by site. The sending of a type is one event, and its receipt another.
	messages []map[fault.Site]event
}

type event struct {
	id      uint64
	trigger *fault.Trigger
	// variant tells a refusal from an agreement, and the like. It counts as part of the situation.
	variant uint64
	// inFunction says that Conan chose the place, and not the program's authors.
	inFunction bool
}

// NewEvents takes the points of one function for one event, since there are hundreds.
func NewEvents(l *lab.Lab) *Events {
	events := &Events{}
	for number, name := range l.Points {
		function := l.Build.FunctionAt(number)
		events.points = append(events.points, event{id: feature(cmp.Or(function, name)), trigger: &fault.Trigger{Point: name}, inFunction: function != ""})
	}
	for _, message := range l.Messages {
		bySite := map[fault.Site]event{}
		for _, site := range fault.Sites() {
			if site.When == fault.Before {
				bySite[site] = event{id: feature(site.Op, message.Name), trigger: &fault.Trigger{Site: site, Message: message.Name}}
			}
		}
		events.messages = append(events.messages, bySite)
	}
	return events
}

// Moments reads a round's trace. Of the occurrences of one event in one situation it keeps one, each with the same chance.
func (v *Events) Moments(result *lab.Result) []fuzz.Moment {
	if !result.Booted || result.Inconclusive != "" || len(result.Violations) > 0 {
		return nil
	}
	picks, cluster, from := picks{places: map[uint64]pick{}}, newCluster(result), result.Sequence.LastAt()
	// step has the functions that one goroutine has passed through since it last began to run.
	var step []fuzz.Moment
	var last time.Duration
	recent := matches{}
	for e := range monitor.Traced(result.RawTrace, result.Began) {
		if e.Time-last >= switchTime {
			step = picks.addStep(step)
		}
		if last = e.Time; e.Time >= result.Healed {
			break
		}
		if !cluster.follow(e) || e.Time <= from {
			continue
		}
		what := v.eventOf(e, result, cluster)
		if what.id == 0 {
			continue
		}
		situation, troubled := cluster.situation(e.Node)
		moment := fuzz.Moment{
			Time: e.Time, Node: e.Node, Event: mix(what.id, bit(result.Nodes == 1)), Situation: situation<<4 | what.variant,
			Role: fault.Role(cluster.node(e.Node).role), Troubled: troubled, Trigger: what.trigger,
		}
		if what.inFunction {
			if cluster.isStarting(e.Node) {
				moment.Crowd = startingCrowd
			}
			step = append(step, moment)
		} else {
			moment.Earlier = recent.add(moment)
			picks.add(moment)
		}
	}
	slices.SortStableFunc(picks.moments, func(a, b fuzz.Moment) int { return cmp.Compare(a.Time, b.Time) })
	return picks.moments
}

// matches has the times at which each trigger has lately matched on each node. One trigger can match several events
// in a row, such as the writes to two files, or a message to each peer.
type matches map[match][]time.Duration

type match struct {
	node    int
	trigger *fault.Trigger
}

// add returns how many matches came within the lead before the moment.
func (m matches) add(moment fuzz.Moment) int {
	if moment.Trigger == nil {
		return 0
	}
	key := match{moment.Node, moment.Trigger}
	times := slices.DeleteFunc(m[key], func(at time.Duration) bool { return at < moment.Time-fuzz.Lead })
	m[key] = append(times, moment.Time)
	return len(times)
}

// A stall or a kill in a node that has yet to reach its peers is much like a longer time down. So each function there
// counts as one of this many more.
const startingCrowd = 30

// switchTime is what the simulation's clock moves by between two goroutines.
const switchTime = 250 * time.Nanosecond

type picks struct {
	moments []fuzz.Moment
	places  map[uint64]pick
}

type pick struct{ index, count uint64 }

func (p *picks) add(moment fuzz.Moment) {
	key := mix(moment.Event, moment.Situation)
	place, known := p.places[key]
	if place.count++; !known {
		place.index, p.moments = uint64(len(p.moments)), append(p.moments, moment)
	} else if mix(key+place.count, uint64(moment.Time))%place.count == 0 {
		p.moments[place.index] = moment
	}
	p.places[key] = place
}

// addStep returns the step emptied.
func (p *picks) addStep(step []fuzz.Moment) []fuzz.Moment {
	functions := 0
	for i, moment := range step {
		if i == 0 || moment.Event != step[i-1].Event {
			functions++
		}
	}
	for i, moment := range step {
		// A function's first place counts for several, since all that the function reads can change during a stall there.
		if moment.Crowd += functions; i == 0 || moment.Event != step[i-1].Event || mix(uint64(i), uint64(moment.Time))%4 == 0 {
			p.add(moment)
		}
	}
	return step[:0]
}

// eventOf returns the zero event for a record that is no place for a fault.
func (v *Events) eventOf(e *record.Traced, result *lab.Result, cluster *cluster) event {
	switch {
	case e.Kind == record.TracedPoint && e.Number < len(v.points):
		return v.points[e.Number]
	case e.Kind == record.TracedDisk && e.Number < len(v.points):
		return event{id: mix(v.points[e.Number].id, shapeOf([]byte(e.Path))), trigger: v.points[e.Number].trigger}
	case e.Kind == record.TracedMessage && e.Fate == record.Passed && e.Number < len(v.messages):
		site := fault.Site{When: fault.Before, Role: fault.Role(e.Role), Op: fault.Send}
		if e.Received {
			site.Op = fault.Receive
		}
		what, term := v.messages[e.Number][site], cluster.node(e.Node).term
		what.variant = pack(e.Reject, e.Entries > 0, e.Received && e.Term > term, e.Received && e.Term != 0 && e.Term < term)
		return what
	case e.Kind == record.TracedLog:
		if log := result.Logs[e.Node-1]; e.From < e.To && e.To <= len(log) && !cluster.abridged[e.Node-1] {
			return event{id: shapeOf(log[e.From:e.To])}
		}
	case e.Kind == record.TracedTruncation:
		return event{id: uint64(e.Kind)}
	}
	return event{}
}

func abridged(logs [][]byte) []bool {
	each := make([]bool, len(logs))
	for i, log := range logs {
		each[i] = check.IsAbridged(log)
	}
	return each
}

// shapeOf hashes the first plain words of a line or a path. Numbers, ids and random names are left out.
func shapeOf(text []byte) uint64 {
	const mostWords, mostBytes = 14, 400
	isLower := func(r rune) bool { return r >= 'a' && r <= 'z' }
	shape, words := uint64(1), 0
	for word := range bytes.FieldsFuncSeq(text[:min(len(text), mostBytes)], func(r rune) bool { return !isLower(r|0x20) && (r < '0' || r > '9') }) {
		if len(word) < 3 || word[0] <= '9' || bytes.ContainsFunc(word[1:], func(r rune) bool { return !isLower(r) }) {
			continue
		}
		for _, letter := range word {
			shape = mix(shape, uint64(letter))
		}
		if words++; words == mostWords {
			break
		}
	}
	return shape
}

// mix is a quick hash of two numbers, since a trace has tens of thousands of events.
func mix(a, b uint64) uint64 {
	x := (a ^ b*0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	return x ^ x>>29
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func pack(flags ...bool) (packed uint64) {
	for _, flag := range flags {
		packed = packed<<1 | bit(flag)
	}
	return packed
}
