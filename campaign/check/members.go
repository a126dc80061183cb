package check

import (
	"fmt"
	"slices"

	"conan.example/conan/campaign/history"
)

// members holds each list of members to the changes that were acknowledged before it began.
func members(h history.History) []Violation {
	const cause, expected = "a change of members is lost", "A list of members shows every change that was acknowledged before it began."
	changes := matching(h, func(op history.Operation) bool {
		return op.Kind == history.AddMember && answered(op) || op.Kind == history.RemoveMember && op.Outcome != history.Failed
	})
	for _, list := range h {
		if list.Kind != history.ListMembers || !answered(list) {
			continue
		}
		for _, change := range changes {
			if change.Outcome != history.OK || change.End >= list.Start {
				continue
			}
			if change.Kind == history.RemoveMember {
				if slices.Contains(list.Detail.Members, change.ID) {
					return anomaly(cause, expected, fmt.Sprintf("The member %x was removed, and is listed:", change.ID), change, list)
				}
				continue
			}
			for _, id := range change.Detail.Members {
				removed := slices.ContainsFunc(changes, func(op history.Operation) bool { return op.ID == id && op.Start <= list.End })
				if !removed && !slices.Contains(list.Detail.Members, id) {
					return anomaly(cause, expected, fmt.Sprintf("The member %x was added, and is not listed:", id), change, list)
				}
			}
		}
	}
	return nil
}
