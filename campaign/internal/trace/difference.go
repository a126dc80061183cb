package trace

import (
	"context"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
)

// A Difference is what one fault did: how the same simulated run goes without it.
type Difference struct {
	// Step is the fault's index in the sequence.
	Step int
	// StillShows says that the run without it has the finding too.
	StillShows bool
	// With and Without are the first events in which the two runs differ. They are nil where a run has ended.
	With, Without *Event
	// OnlyWith and OnlyWithout are the first few events of a sort that the other run never has at that node.
	OnlyWith, OnlyWithout []*Event

	// reached has the points that the run without it reached.
	reached map[string]bool
}

// Each fault costs a round, so a sequence with more is not looked into.
const maxFaultsCompared = 8

// Comparable reports whether Differences can say anything of the round.
func Comparable(result *lab.Result) bool {
	return result.Lab.Exact() && len(result.Fired) > 0 && len(result.Fired) <= maxFaultsCompared
}

// Differences runs a simulated round again without each of the faults that fired. The fault's trigger stays, so the two runs are the same up to there.
func Differences(ctx context.Context, result *lab.Result, with *Trace, signature string) (differences []Difference) {
	if !Comparable(result) {
		return nil
	}
	without := func(i int) (input engine.Input, more bool) {
		if i == len(result.Fired) {
			return input, false
		}
		input = result.Input
		input.Sequence = slices.Delete(slices.Clone(input.Sequence), result.Fired[i].Step, result.Fired[i].Step+1)
		input.KeepTrace, input.KeepIn = true, ""
		if result.Sequence.Has(fault.Replace.Is) {
			input.Workload = input.Workload.WithoutMembers() // as the round had it
		}
		return input, true
	}
	for i, other := range result.Lab.NewPool(ctx).Each(without) {
		if other.Failure == "" {
			// A fault in the boot moves the start of the workload, from which a trace counts.
			otherTrace := Of(other)
			otherTrace.shift(other.Began.Sub(result.Began))
			d := compare(with, otherTrace)
			d.Step, d.StillShows = result.Fired[i].Step, other.Shows(signature)
			differences = append(differences, d)
		}
	}
	return differences
}

func compare(with, without *Trace) Difference {
	// Logs and replies have times and ids in them, and the faults differ by design.
	isNodes := func(e *Event) bool {
		return e.Kind != Log && e.Kind != Fault && e.Kind != FaultEnd && e.Kind != Call && e.Kind != Reply
	}
	ours, theirs := where(with.Events, isNodes), where(without.Events, isNodes)
	same := 0
	for same < min(len(ours), len(theirs)) && ours[same].Node == theirs[same].Node && ours[same].Text == theirs[same].Text {
		same++
	}
	d := Difference{OnlyWith: novelties(ours[same:], theirs), OnlyWithout: novelties(theirs[same:], ours), reached: map[string]bool{}}
	if same < len(ours) {
		d.With = ours[same]
	}
	if same < len(theirs) {
		d.Without = theirs[same]
	}
	for _, e := range theirs {
		d.reached[e.Name] = d.reached[e.Name] || e.Kind == Point
	}
	return d
}

const noveltiesShown = 5

// novelties returns the first events of a sort that the other run never has at that node. It takes one point from each function.
func novelties(events, other []*Event) (found []*Event) {
	type sort struct {
		node       int64
		kind, name string
		reject     bool
	}
	seen, functions := map[sort]bool{}, map[string]bool{}
	for _, e := range other {
		seen[sort{e.Node, e.Kind, e.Name, e.Reject}] = true
	}
	for _, e := range events {
		if s := (sort{e.Node, e.Kind, e.Name, e.Reject}); !seen[s] && len(found) < noveltiesShown && (e.Kind != Point || !functions[e.function]) {
			seen[s], functions[e.function], found = true, true, append(found, e)
		}
	}
	return found
}
