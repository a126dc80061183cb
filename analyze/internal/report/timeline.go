package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
)

// The timeline's measures, in pixels.
const (
	timelineWidth = 1100
	laneLabel     = 40
	barHeight     = 15
	callHeight    = 5
	letterWidth   = 6.2
	// mostTitles bounds the calls with a tooltip. The others share a path, which keeps the page small.
	mostTitles = 300
)

// A timeline is a picture of one round, with a lane for each node.
type timeline struct {
	Width, Height float64
	Lanes         []shape
	Ticks         []shape
	Shapes        []shape
	Paths         map[string]string // calls with no tooltip, by outcome
	Rings         []shape           // around the witness

	from, to float64
	titles   int
}

type shape struct {
	X, Y, W, H         float64
	Class, Text, Title string
	TextX, TextY       float64
}

func nodeName(node int64) string {
	if node < 1 {
		return "all"
	}
	return fmt.Sprint("n", node)
}

func seconds(s float64) string { return fmt.Sprintf("%.3fs", s) }

func newTimeline(nodes int64, round *results.Rows, h, witness history.History) *timeline {
	t := &timeline{Width: timelineWidth, Paths: map[string]string{}, to: 0.01}
	roles, faults, calls := map[int64][]results.RoleChange{}, map[int64][]results.Fault{}, map[int64]history.History{}
	lanes := map[int64]bool{}
	for node := range min(nodes, 64) {
		lanes[node+1] = true
	}
	for _, change := range round.Roles {
		roles[change.Node], lanes[change.Node] = append(roles[change.Node], change), true
		t.from, t.to = min(t.from, change.Time), max(t.to, change.Time)
	}
	for _, fault := range round.Faults {
		faults[fault.Node], lanes[fault.Node] = append(faults[fault.Node], fault), true
		t.to = max(t.to, fault.Start, fault.End)
	}
	for _, op := range h {
		node := int64(op.Node)
		calls[node], lanes[node] = append(calls[node], op), true
		t.to = max(t.to, op.End.Seconds())
	}
	if len(h) > 0 {
		t.from = max(t.from, -t.to/20) // a long boot would squeeze the workload
	}
	t.to += (t.to - t.from) / 25

	t.Height = 22
	for _, node := range slices.Sorted(maps.Keys(lanes)) {
		top := t.Height
		t.Height += 4
		t.addRoles(roles[node])
		t.addFaults(faults[node])
		t.addCalls(calls[node], witness)
		t.Height += 4
		t.Lanes = append(t.Lanes, shape{Class: "lane", Y: top, W: timelineWidth, H: t.Height - top, Text: nodeName(node), TextX: 6, TextY: top + 16})
		t.Height += 4
	}
	step := 0.001
	for i := 0; (t.to-t.from)/step > 12 && i < 100; i++ {
		step *= []float64{2, 2.5, 2}[i%3]
	}
	for i := 0.0; i*step < t.to-step/4; i++ {
		t.Ticks = append(t.Ticks, shape{X: t.x(i * step), Text: fmt.Sprintf("%.4gs", i*step)})
	}
	return t
}

func (t *timeline) x(time float64) float64 {
	return tenths(laneLabel + (max(time, t.from)-t.from)/(t.to-t.from)*(timelineWidth-laneLabel))
}

func tenths(x float64) float64 { return math.Round(x*10) / 10 }

func (t *timeline) bar(from, to, least float64) shape {
	x := t.x(from)
	return shape{X: x, Y: t.Height, W: tenths(max(least, t.x(to)-x)), H: barHeight, TextX: x + 3, TextY: t.Height + 11}
}

func (t *timeline) addRoles(changes []results.RoleChange) {
	slices.SortStableFunc(changes, func(a, b results.RoleChange) int { return cmp.Compare(a.Time, b.Time) })
	for i, change := range changes {
		until := t.to
		if i+1 < len(changes) {
			until = changes[i+1].Time
		}
		if until < t.from {
			continue
		}
		bar := t.bar(change.Time, until, 1)
		bar.Class, bar.Title = change.Role, fmt.Sprintf("%s in term %d, from %s", change.Role, change.Term, seconds(change.Time))
		for _, text := range []string{fmt.Sprint(change.Term), fmt.Sprintf("%s, term %d", change.Role, change.Term)} {
			if float64(len(text))*letterWidth+3 < bar.W {
				bar.Text = text
			}
		}
		t.Shapes = append(t.Shapes, bar)
	}
	t.Height += barHeight + 2
}

// addFaults puts each fault in the first row that has room for it and its name. When the rows run out, it goes unnamed.
func (t *timeline) addFaults(faults []results.Fault) {
	const mostRows = 4
	slices.SortStableFunc(faults, func(a, b results.Fault) int { return cmp.Compare(a.Start, b.Start) })
	var free []float64
	for _, fault := range faults {
		bar := t.bar(fault.Start, fault.End, 2.5)
		bar.Class, bar.Text = "fault", fault.Kind
		bar.Title = fmt.Sprintf("step %d: %s from %s to %s. %s", fault.Step, fault.Kind, seconds(fault.Start), seconds(fault.End), fault.Detail)
		left, right, name := bar.X, bar.X+bar.W, float64(len(bar.Text))*letterWidth+6
		switch {
		case name < bar.W:
		case right+name < timelineWidth:
			bar.TextX, right = tenths(right+3), right+name
		default:
			bar.TextX, left = tenths(left-name+3), left-name
		}
		row := slices.IndexFunc(free, func(x float64) bool { return x <= left })
		if row < 0 && len(free) < mostRows {
			row, free = len(free), append(free, 0)
		} else if row < 0 {
			row, bar.Text = mostRows-1, ""
		}
		free[row] = max(free[row], right)
		bar.Y += float64(row) * (barHeight + 2)
		bar.TextY = bar.Y + 11
		t.Shapes = append(t.Shapes, bar)
	}
	t.Height += float64(len(free)) * (barHeight + 2)
}

// addCalls gives each client of the node a row.
func (t *timeline) addCalls(calls, witness history.History) {
	var clients []int
	for _, op := range calls {
		clients = append(clients, op.Client)
	}
	slices.Sort(clients)
	clients = slices.Compact(clients)
	paths := map[history.Outcome]*strings.Builder{}
	for _, op := range calls {
		bar := t.bar(op.Start.Seconds(), op.End.Seconds(), 0.8)
		bar.Y += float64(slices.Index(clients, op.Client)) * (callHeight + 1)
		bar.H, bar.Class = callHeight, string(op.Outcome)
		title := func() string { return strings.TrimSpace(fmt.Sprintf("key %q, %s %s", op.Key, op, op.Error)) }
		if slices.Contains(witness, op) {
			t.Rings = append(t.Rings, shape{X: tenths(bar.X - 3), Y: bar.Y - 3, W: tenths(bar.W + 6), H: bar.H + 6, Class: "witness", Title: title()})
		}
		if op.Outcome != history.OK && t.titles < mostTitles {
			t.titles++
			bar.Title = title()
			t.Shapes = append(t.Shapes, bar)
			continue
		}
		if paths[op.Outcome] == nil {
			paths[op.Outcome] = &strings.Builder{}
		}
		fmt.Fprintf(paths[op.Outcome], "M%g %gh%gv%gH%gz", bar.X, bar.Y, bar.W, bar.H, bar.X)
	}
	for outcome, path := range paths {
		t.Paths[string(outcome)] += path.String()
	}
	t.Height += float64(len(clients)) * (callHeight + 1)
}
