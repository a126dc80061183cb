package lab

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/record"
)

// A Result is a round that has been run and judged.
type Result struct {
	Lab *Lab
	engine.Input
	*record.Round
	check.Verdict
	// Took is the real time that it took.
	Took time.Duration
	// Moments is filled in by a pool that has been told how to find them.
	Moments []fuzz.Moment
}

// Byzantine reports whether a fault outside Raft's fault model fired, or may have in a round that left no record of its faults.
func (r *Result) Byzantine() bool {
	if r.Failure != "" {
		return r.Sequence.Has(fault.Kind.IsByzantine)
	}
	return slices.ContainsFunc(r.Fired, func(f record.Fired) bool { return r.Sequence[f.Step].Kind.IsByzantine() })
}

// Shows reports whether the round has the violation that a stored signature stands for. The empty signature stands for any.
func (r *Result) Shows(signature string) bool {
	_, found := r.Violation(signature)
	return found
}

// Violation returns the one that Shows looks for.
func (r *Result) Violation(signature string) (check.Violation, bool) {
	for _, violation := range r.Violations {
		if signature == "" || violation.IsNamedBy(signature) {
			return violation, true
		}
	}
	return check.Violation{}, false
}

// Describe returns a fault that fired, as its sequence has it.
func (r *Result) Describe(fired record.Fired) string {
	if fired.Messages > 1 {
		return fmt.Sprintf("%s, on %d messages", r.Sequence[fired.Step], fired.Messages)
	}
	return r.Sequence[fired.Step].String()
}

// TriggerOf describes the trigger that let a step run, with the place of its point in the source.
func (r *Result) TriggerOf(step int) string {
	for _, earlier := range slices.Backward(r.Sequence[:step]) {
		switch earlier.Kind {
		case fault.Wait, fault.At:
			return ""
		case fault.OnTrigger:
			for _, point := range r.Lab.Build.Points {
				if strings.EqualFold(point.ID, earlier.Trigger.Point) {
					return fmt.Sprintf("%s, which is in %s at %s:%d", earlier, point.Function, point.File, point.Line)
				}
			}
			return earlier.String()
		default:
		}
	}
	return ""
}
