package check

import (
	"fmt"
	"slices"
	"time"

	"conan.example/conan/internal/history"
)

// members holds each list of members to the changes that were acknowledged before it began.
func members(h history.History) []Violation {
	const cause, expected = "a change of members is lost", "A list of members shows every change that was acknowledged before it began."
	// removed has each member's first acknowledged removal, and mayBeGone when any removal of it first began.
	removed, mayBeGone := map[uint64]*history.Operation{}, map[uint64]time.Duration{}
	for _, op := range ofKind(h, history.RemoveMember, notFailed) {
		if start, ok := mayBeGone[op.ID]; !ok || op.Start < start {
			mayBeGone[op.ID] = op.Start
		}
		if first := removed[op.ID]; succeeded(op) && (first == nil || op.End < first.End) {
			removed[op.ID] = op
		}
	}
	goneBy := func(id uint64, by time.Duration) bool {
		start, ok := mayBeGone[id]
		return ok && start <= by
	}
	additions, lists := ofKind(h, history.AddMember, answered), ofKind(h, history.ListMembers, answered)
	slices.SortStableFunc(additions, byEnd)
	slices.SortStableFunc(lists, byStart)
	type member struct {
		id    uint64
		added *history.Operation
	}
	var present []member
	for _, list := range lists {
		listed := map[uint64]bool{}
		for _, id := range list.Detail.Members {
			listed[id] = true
			if removal := removed[id]; removal != nil && removal.End < list.Start {
				return anomaly(WrongAnswer, cause, expected, fmt.Sprintf("The member %x was removed, and is listed:", id), *removal, *list)
			}
		}
		for ; len(additions) > 0 && additions[0].End < list.Start; additions = additions[1:] {
			for _, id := range additions[0].Detail.Members {
				present = append(present, member{id, additions[0]})
			}
		}
		present = slices.DeleteFunc(present, func(m member) bool { return goneBy(m.id, list.Start) })
		for _, m := range present {
			if !listed[m.id] && !goneBy(m.id, list.End) {
				return anomaly(WrongAnswer, cause, expected, fmt.Sprintf("The member %x was added, and is not listed:", m.id), *m.added, *list)
			}
		}
	}
	return nil
}
