package check

import (
	"fmt"
	"slices"

	"conan.example/conan/campaign/history"
)

// leases checks that a lease and its keys last until it is revoked or its time is up, and that the keys are gone
// once the lease is. Expiry may be late by any amount, since each new leader starts the time afresh.
func leases(h history.History) []Violation {
	ranges := matching(h, func(op history.Operation) bool { return op.Kind == history.Range && op.At == 0 && answered(op) })
	uses := map[uint64]history.History{}
	for _, op := range h {
		if op.Kind == history.Attach || op.Kind == history.Revoke {
			uses[op.ID] = append(uses[op.ID], op)
		}
	}
	for _, grant := range h {
		if grant.Kind == history.Grant && grant.Outcome == history.OK {
			if wrong := lease(grant, uses[grant.ID], ranges); wrong != nil {
				return wrong
			}
		}
	}
	return nil
}

func lease(grant history.Operation, uses, ranges history.History) []Violation {
	const early, lasts = "a lease ends early", "A lease and its keys last for its time to live, unless it is revoked."
	// mayHaveEnded is as lenient as can be: the time to live counts from before the lease was asked for.
	mayHaveEnded := func(by history.Operation) bool {
		return by.End >= grant.Start+grant.TTL || slices.ContainsFunc(uses, func(op history.Operation) bool {
			return op.Kind == history.Revoke && op != by && op.Start <= by.End
		})
	}
	uses = matching(uses, func(op history.Operation) bool { return op.Outcome != history.Failed })
	for _, use := range uses {
		if use.Outcome == history.OK && !use.Swapped && use.Start > grant.End && !mayHaveEnded(use) {
			return anomaly(early, lasts, "The lease was not found:", grant, use)
		}
		if use.Kind != history.Attach {
			continue
		}
		for _, read := range ranges {
			there := slices.ContainsFunc(read.Detail.Found, func(v history.Version) bool { return v.Key == use.Key })
			if !there && use.Swapped && use.End < read.Start && !mayHaveEnded(read) {
				return anomaly(early, lasts, fmt.Sprintf("The read lacks the key %s:", use.Key), grant, use, read)
			}
			end := slices.IndexFunc(uses, func(op history.Operation) bool {
				return op.Outcome == history.OK && (op.Kind == history.Revoke || !op.Swapped) && op.Start > grant.End && op.End < read.Start
			})
			if there && end >= 0 {
				return anomaly("a key outlives its lease", "The keys of a lease are deleted when it is revoked or expires.",
					fmt.Sprintf("The read still has the key %s:", use.Key), use, uses[end], read)
			}
		}
	}
	return nil
}
