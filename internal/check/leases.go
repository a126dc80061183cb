package check

import (
	"fmt"
	"slices"
	"sort"
	"time"

	"conan.example/conan/internal/history"
)

const leaseEndsEarly = "a lease ends early"

// leases checks that a lease and its keys last until it is revoked or its time is up, and that the keys are gone
// once the lease is. Expiry may be late by any amount, since each new leader starts the time afresh.
func leases(h history.History) []Violation {
	reads := rangeIndex{with: map[string][]int{}}
	reads.all = ofKind(h, history.Range, func(op *history.Operation) bool { return op.At == 0 && !op.Local && answered(op) })
	slices.SortStableFunc(reads.all, byStart)
	for i, read := range reads.all {
		for _, version := range read.Detail.Found {
			reads.with[version.Key] = append(reads.with[version.Key], i)
		}
	}
	uses := map[uint64][]*history.Operation{}
	for _, op := range slices.Concat(ofKind(h, history.Attach, notFailed), ofKind(h, history.Revoke, notFailed), ofKind(h, history.Renew, notFailed)) {
		uses[op.ID] = append(uses[op.ID], op)
	}
	var found distinct
	for _, grant := range ofKind(h, history.Grant, succeeded) {
		found.add(endsEarly(grant, uses[grant.ID], reads))
		found.add(outlived(grant, uses[grant.ID], reads))
	}
	return found
}

// A rangeIndex has the reads of every key in the order of their starts, and for each key the places of those with it.
type rangeIndex struct {
	all  []*history.Operation
	with map[string][]int
}

// lacking returns a read that ran wholly between two times and lacks the key, or nil.
func (r rangeIndex) lacking(key string, after, before time.Duration) *history.Operation {
	first := sort.Search(len(r.all), func(i int) bool { return r.all[i].Start > after })
	for i := first; i < len(r.all) && r.all[i].Start < before; i++ {
		if _, there := slices.BinarySearch(r.with[key], i); !there && r.all[i].End < before {
			return r.all[i]
		}
	}
	return nil
}

func endsEarly(grant *history.Operation, uses []*history.Operation, reads rangeIndex) []Violation {
	const early, lasts = leaseEndsEarly, "A lease and its keys last for its time to live, unless it is revoked."
	revokes := slices.DeleteFunc(slices.Clone(uses), func(op *history.Operation) bool { return op.Kind != history.Revoke })
	slices.SortStableFunc(revokes, byStart)
	// This is as lenient as can be. The time to live counts from before the lease or its renewal was asked for, and a
	// renewal counts only if it was acknowledged while the lease surely lasted, since its end may be on its way by then.
	extended := grant
	for _, use := range slices.SortedStableFunc(slices.Values(uses), byEnd) {
		if use.Kind == history.Renew && succeeded(use) && use.Swapped && use.End < extended.Start+grant.TTL && use.Start > extended.Start {
			extended = use
		}
	}
	expires := extended.Start + grant.TTL
	lastsUntil := func(asking *history.Operation) time.Duration {
		for _, revoke := range revokes {
			if revoke != asking {
				return min(expires, revoke.Start)
			}
		}
		return expires
	}
	// Without the renewal that set its end, the lease would look to a reader as if it had simply expired.
	evidence := func(calls ...*history.Operation) (shown []history.Operation) {
		for _, call := range slices.SortedStableFunc(slices.Values(append([]*history.Operation{grant, extended}, calls...)), byStart) {
			shown = append(shown, *call)
		}
		return shown
	}
	for _, use := range uses {
		if succeeded(use) && !use.Swapped && use.Start > grant.End && use.End < lastsUntil(use) {
			return anomaly(WrongAnswer, early, lasts, "The lease was not found:", evidence(use)...)
		}
		if use.Kind != history.Attach || !use.Swapped {
			continue
		}
		if read := reads.lacking(use.Key, use.End, lastsUntil(use)); read != nil {
			return anomaly(WrongAnswer, early, lasts, fmt.Sprintf("The read lacks the key %s:", use.Key), evidence(use, read)...)
		}
	}
	return nil
}

func outlived(grant *history.Operation, uses []*history.Operation, reads rangeIndex) []Violation {
	var end *history.Operation
	for _, op := range uses {
		// A renewal is refused once the lease has expired, which may be before its keys are deleted.
		provesEnd := succeeded(op) && op.Kind != history.Renew && (op.Kind == history.Revoke || !op.Swapped) && op.Start > grant.End
		if provesEnd && (end == nil || op.End < end.End) {
			end = op
		}
	}
	for _, use := range uses {
		places := reads.with[use.Key]
		if end == nil || use.Kind != history.Attach || len(places) == 0 {
			continue
		}
		if last := reads.all[places[len(places)-1]]; end.End < last.Start {
			return anomaly(WrongAnswer, "a key outlives its lease", "The keys of a lease are deleted when it is revoked or expires.",
				fmt.Sprintf("The read still has the key %s:", use.Key), *use, *end, *last)
		}
	}
	return nil
}
