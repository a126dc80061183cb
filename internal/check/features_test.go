package check

import (
	"slices"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

type (
	version = history.Version
	notice  = history.Notice
)

func holds(key, value string, revision int64) version {
	return version{Key: key, Value: value, Revision: revision}
}

func events(versions ...version) notice { return notice{Events: versions} }

func answer(call history.Call, swapped bool, detail history.Detail) history.Operation {
	return history.Operation{Call: call, Reply: history.Reply{Outcome: history.OK, Swapped: swapped, Detail: &detail}}
}

func unanswered(call history.Call) history.Operation {
	return history.Operation{Call: call, Reply: history.Reply{Outcome: history.Unknown}}
}

func wrote(v version) history.Operation {
	call := history.Call{Kind: history.Put, Key: v.Key, Value: v.Value}
	if v.Value == "" {
		call.Kind = history.Delete
	}
	return answer(call, false, history.Detail{Revision: v.Revision, Wrote: []version{v}})
}

func ranged(at, revision int64, found ...version) history.Operation {
	return answer(history.Call{Kind: history.Range, At: at}, false, history.Detail{Revision: revision, Found: found})
}

func watched(key string, from int64, notices ...notice) history.Operation {
	return answer(history.Call{Kind: history.Watch, Key: key, At: from}, false, history.Detail{Notices: notices})
}

type featureCase struct {
	name string
	ops  history.History
	// want is the cause, or empty for a history that is allowed.
	want string
}

// judgeCases runs the operations of each case one after another, a second apart, after those of the prelude.
func judgeCases(t *testing.T, prelude history.History, cases []featureCase) {
	for _, c := range cases {
		h := aSecondApart(slices.Concat(prelude, c.ops))
		var causes []string
		for _, found := range Features(h) {
			causes = append(causes, strings.TrimPrefix(found.Signature(), "inconsistency: "))
		}
		if got := strings.Join(causes, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func aSecondApart(h history.History) history.History {
	for i := range h {
		h[i].Start, h[i].End = time.Duration(i)*time.Second, time.Duration(i)*time.Second+time.Millisecond
	}
	return h
}

func TestRevisions(t *testing.T) {
	a, b := holds("k", "a", 2), holds("k", "b", 3)
	open := unanswered(history.Call{Kind: history.Put, Key: "k", Value: "c"})
	judgeCases(t, history.History{wrote(a), wrote(b)}, []featureCase{
		{"reads of now and of the past", history.History{ranged(0, 3, b), ranged(2, 3, a), ranged(1, 3)}, ""},
		{"an open write that shows late", history.History{open, ranged(0, 3, b), ranged(0, 4, holds("k", "c", 4))}, ""},
		{"a key written from outside", history.History{ranged(0, 4, b, holds("probe", "p", 4)), ranged(0, 5, b, holds("probe", "p", 5))}, ""},
		{"a key that an open delete may have taken", history.History{unanswered(history.Call{Kind: history.Delete, Key: "k"}), ranged(0, 4)}, ""},
		{"applied again", history.History{ranged(0, 4, holds("k", "b", 4))}, "one write has two revisions"},
		{"a revision given out again", history.History{wrote(holds("j", "c", 3))}, "two writes have one revision; the revision goes back"},
		{"a deletion that shares a revision", history.History{wrote(holds("j", "", 3))}, "two writes have one revision; the revision goes back"},
		{"a stale read", history.History{ranged(0, 2, a)}, "the revision goes back"},
		{"an old value at a new revision", history.History{ranged(0, 3, a)}, "a read does not match its revision"},
		{"a new value at an old revision", history.History{ranged(2, 3, b)}, "a read does not match its revision"},
		{"a key that vanishes", history.History{ranged(0, 4)}, "a read does not match its revision"},
		{"an invented value", history.History{ranged(0, 4, holds("k", "x", 4))}, "a change that nobody made"},
		{"an invented deletion", history.History{watched("", 4, events(holds("k", "", 4)))}, "a change that nobody made"},
	})
}

func TestCompactedReads(t *testing.T) {
	a, b := holds("k", "a", 2), holds("k", "b", 3)
	call := history.Call{Kind: history.Compact, At: 3}
	compacted := history.Operation{Call: call, Reply: history.Reply{Outcome: history.OK}}
	judgeCases(t, history.History{wrote(a), wrote(b)}, []featureCase{
		{"below it", history.History{compacted, ranged(2, 3, a)}, "a compacted revision is read"},
		{"at it, and now", history.History{compacted, ranged(3, 3, b), ranged(0, 3, b)}, ""},
		{"before it", history.History{ranged(2, 3, a), compacted}, ""},
		{"perhaps compacted", history.History{unanswered(call), ranged(2, 3, a)}, ""},
	})
	during := ranged(2, 3, a)
	compacted.End, during.Start, during.End = 5, 5, 9
	if found := compactedReads(history.History{compacted, during}); found != nil {
		t.Errorf("a read that overlaps the compaction: %v", found)
	}
}

func TestWrongRevisionsSwitchNoCheckOff(t *testing.T) {
	a, b, c := holds("k", "a", 2), holds("k", "b", 3), holds("k", "c", 4)
	judgeCases(t, history.History{wrote(a), wrote(holds("j", "x", 2)), wrote(b), wrote(c)}, []featureCase{{"all at once", history.History{
		watched("k", 3, events(c)),
		answer(history.Call{Kind: history.Grant, ID: 7, TTL: time.Hour}, false, history.Detail{}),
		answer(history.Call{Kind: history.Revoke, ID: 7}, false, history.Detail{}),
		answer(history.Call{Kind: history.AddMember}, false, history.Detail{Members: []uint64{7}}),
		answer(history.Call{Kind: history.ListMembers}, false, history.Detail{}),
	}, "two writes have one revision; the revision goes back; a watch misses events; a lease ends early; a change of members is lost"}})
}

func TestTransactions(t *testing.T) {
	call := history.Call{Kind: history.Txn, Key: "t1", Value: "a", Changes: &history.Changes{Put: []string{"t1", "t2"}, Delete: []string{"t3"}}}
	one, two := holds("t1", "a", 2), holds("t2", "a", 2)
	empty := []version{{Key: "t1"}, {Key: "t2"}, {Key: "t3"}}
	judgeCases(t, nil, []featureCase{
		{"whole", history.History{answer(call, true, history.Detail{Revision: 2, Found: empty, Wrote: []version{one, two}}), ranged(0, 2, one, two)}, ""},
		{"open, and then whole", history.History{unanswered(call), ranged(0, 1), ranged(0, 2, one, two)}, ""},
		{"half of it read", history.History{unanswered(call), ranged(0, 2, one)}, "a read does not match its revision"},
		{"half of it watched", history.History{unanswered(call), watched("", 1, events(one))}, "a watch misses events"},
		{"in two notices", history.History{unanswered(call), watched("", 1, events(one), events(two))}, "a watch splits a revision"},
		{"in two revisions", history.History{unanswered(call), ranged(0, 3, one, holds("t2", "a", 3))}, "one write has two revisions"},
		{"refused though it holds", history.History{answer(call, false, history.Detail{Revision: 1, Found: empty})}, "a transaction is not atomic"},
	})
}

func TestWatches(t *testing.T) {
	a, b, gone, c := holds("k", "a", 2), holds("j", "b", 3), holds("k", "", 4), holds("k", "c", 5)
	compact := unanswered(history.Call{Kind: history.Compact, At: 4})
	only := func(key string, from int64, notices ...notice) history.History {
		return history.History{watched(key, from, notices...)}
	}
	judgeCases(t, history.History{wrote(a), wrote(b), wrote(gone), wrote(c), compact}, []featureCase{
		{"everything", only("", 1, notice{Created: 5}, events(a, b), notice{Progress: 3}, events(gone), events(c)), ""},
		{"one key", only("k", 1, events(a), notice{Progress: 3}, events(gone, c), notice{Progress: 5}), ""},
		{"lagging", only("", 1, notice{Created: 5}, events(a)), ""},
		{"from now", only("", 0, notice{Created: 3}, events(gone)), ""},
		{"from now, with events from before its first notice", only("", 0, notice{Created: 3}, events(b), events(gone)), ""},
		{"from the future, on a node that is behind", only("", 5, notice{Created: 2}, notice{Progress: 2}, events(c)), ""},
		{"told of compaction", only("", 2, events(a), notice{Compacted: 4}), ""},
		{"repeated", only("", 2, events(a), events(b), events(a, b, gone)), "a watch goes back in time"},
		{"the last event twice", only("", 2, events(a), events(a)), "a watch goes back in time"},
		{"too early", only("", 3, events(a)), "a watch gets an event that it did not ask for"},
		{"another key", only("k", 3, events(b)), "a watch gets an event that it did not ask for"},
		{"a gap", only("", 2, events(a), events(c)), "a watch misses events"},
		{"a gap at the start", only("", 0, notice{Created: 1}, events(b)), "a watch misses events"},
		{"a lost deletion", only("", 4, events(c)), "a watch misses a deletion"},
		{"a lost deletion, and then progress", only("", 4, notice{Progress: 4}), "a watch misses a deletion"},
		{"early progress", only("", 4, notice{Progress: 4}, events(gone)), "a progress notice overtakes events"},
		{"progress below an event", only("k", 2, events(a, gone), notice{Progress: 3}), "a progress notice goes back"},
		{"progress at the last event, twice", only("k", 2, events(a, gone), notice{Progress: 4}, notice{Progress: 4}), ""},
		{"progress below that of another node", append(only("k", 6, notice{Progress: 5}), only("k", 6, notice{Progress: 2})...), ""},
		{"a repeat, and then a gap", only("", 2, events(a), events(a), events(c)), "a watch goes back in time; a watch misses events"},
		{"a lost deletion, and then a lost put", append(only("", 3, events(b), events(c), events(holds("j", "e", 7))), wrote(holds("j", "d", 6)), wrote(holds("j", "e", 7))), "a watch misses a deletion; a watch misses events"},
		{"a compaction of nobody's", only("", 2, notice{Compacted: 3}), "a watch ends for a compaction that cannot affect it"},
		{"a compaction at its start", only("", 4, notice{Compacted: 4}), "a watch ends for a compaction that cannot affect it"},
	})
	judgeCases(t, history.History{wrote(a), wrote(b), wrote(gone)}, []featureCase{
		{"progress past a deletion, with no compaction", only("", 4, notice{Progress: 4}), "a progress notice overtakes events"},
	})
}

func TestAWatchIsSeenToFailAtItsNotice(t *testing.T) {
	a := holds("k", "a", 2)
	again := events(a)
	again.Time = 7 * time.Second
	watch := watched("", 2, events(a), again)
	watch.End = time.Minute
	if found := Features(history.History{wrote(a), watch}); len(found) != 1 || found[0].Seen != again.Time {
		t.Errorf("got %+v", found)
	}
}

func TestLeases(t *testing.T) {
	key := holds("l", "a", 2)
	grant := func(ttl time.Duration) history.Operation {
		return answer(history.Call{Kind: history.Grant, ID: 7, TTL: ttl}, false, history.Detail{})
	}
	attach := answer(history.Call{Kind: history.Attach, ID: 7, Key: "l", Value: "a"}, true, history.Detail{Revision: 2, Wrote: []version{key}})
	revoke := history.Call{Kind: history.Revoke, ID: 7}
	revoked, notFound := answer(revoke, true, history.Detail{}), answer(revoke, false, history.Detail{})
	judgeCases(t, nil, []featureCase{
		{"revoked", history.History{grant(time.Hour), attach, ranged(0, 2, key), revoked, ranged(0, 3)}, ""},
		{"perhaps revoked", history.History{grant(time.Hour), attach, unanswered(revoke), ranged(0, 2, key), ranged(0, 3), notFound}, ""},
		{"expired, and late", history.History{grant(time.Second), attach, ranged(0, 2, key), ranged(0, 3), notFound}, ""},
		{"its key goes early", history.History{grant(time.Hour), attach, ranged(0, 3)}, "a lease ends early"},
		{"lost", history.History{grant(time.Hour), notFound}, "a lease ends early"},
		{"revoked with its key left", history.History{grant(time.Hour), attach, revoked, ranged(0, 2, key)}, "a key outlives its lease"},
		{"expired with its key left", history.History{grant(time.Second), attach, notFound, ranged(0, 2, key)}, "a key outlives its lease"},
	})
}

func TestRenewedLeases(t *testing.T) {
	grant := answer(history.Call{Kind: history.Grant, ID: 7, TTL: 1500 * time.Millisecond}, false, history.Detail{})
	renew := history.Call{Kind: history.Renew, ID: 7}
	renewed, notFound := answer(renew, true, history.Detail{}), answer(renew, false, history.Detail{})
	judgeCases(t, history.History{grant, renewed, renewed}, []featureCase{
		{"gone a second after a renewal", history.History{notFound}, "a lease ends early"},
		{"gone once its time is up", history.History{unanswered(renew), notFound}, ""},
		{"gone after a renewal that came too late", history.History{unanswered(renew), renewed, notFound}, ""},
	})
}

func TestAnEarlyEndShowsTheLastRenewal(t *testing.T) {
	renew := history.Call{Kind: history.Renew, ID: 7}
	h := aSecondApart(history.History{
		answer(history.Call{Kind: history.Grant, ID: 7, TTL: 1500 * time.Millisecond}, false, history.Detail{}),
		answer(renew, true, history.Detail{}), answer(renew, true, history.Detail{}), answer(renew, false, history.Detail{}),
	})
	if found := Features(h); len(found) != 1 || !strings.Contains(found[0].Evidence, h[2].String()) {
		t.Errorf("got %+v, want one finding that shows %s", found, h[2].String())
	}
}

func TestRefusalsAndOtherReads(t *testing.T) {
	a, b := holds("k", "a", 2), holds("k", "b", 3)
	refused := func(kind history.Kind, at int64, why history.Refusal) history.Operation {
		return history.Operation{Call: history.Call{Kind: kind, At: at}, Reply: history.Reply{Outcome: history.Failed, Refusal: why}}
	}
	local := func(op history.Operation) history.Operation { op.Local = true; return op }
	compacted := history.Operation{Call: history.Call{Kind: history.Compact, At: 3}, Reply: history.Reply{Outcome: history.OK}}
	readsPast := func(found version) history.Operation {
		call := history.Call{Kind: history.Txn, Key: "k", Past: 2, Changes: &history.Changes{}}
		return answer(call, false, history.Detail{Revision: 3, Found: []version{b}, Past: []version{found}})
	}
	judgeCases(t, history.History{wrote(a), wrote(b)}, []featureCase{
		{"refused below a compaction", history.History{compacted, refused(history.Range, 2, history.Compacted), refused(history.Compact, 3, history.Compacted)}, ""},
		{"refused at a compaction", history.History{compacted, refused(history.Range, 3, history.Compacted)}, "a revision is refused as compacted"},
		{"refused before any compaction", history.History{refused(history.Range, 2, history.Compacted), compacted}, "a revision is refused as compacted"},
		{"compacted twice", history.History{compacted, compacted}, "a compaction is forgotten"},
		{"refused in the future", history.History{refused(history.Range, 4, history.Future), local(refused(history.Range, 3, history.Future))}, ""},
		{"refused in the present", history.History{refused(history.Range, 3, history.Future)}, "a revision is refused as in the future"},
		{"the future is read", history.History{ranged(4, 3, b)}, "a future revision is read"},
		{"a local read that lags", history.History{compacted, local(ranged(0, 2, a)), local(ranged(2, 2, a))}, ""},
		{"a local read of no revision", history.History{local(ranged(0, 3, a))}, "a read does not match its revision"},
		{"the past in a transaction", history.History{readsPast(a)}, ""},
		{"the wrong past in a transaction", history.History{readsPast(b)}, "a read does not match its revision"},
		{"a compacted past in a transaction", history.History{compacted, readsPast(a)}, "a compacted revision is read"},
	})
}

func TestPreviousValues(t *testing.T) {
	a, b, gone, c := holds("k", "a", 2), holds("k", "b", 3), holds("k", "", 4), holds("k", "c", 5)
	type previous = history.Previous
	created, compacted := previous{}, previous{Existed: true}
	after := func(v version) previous { return previous{Existed: true, Value: v.Value, Revision: v.Revision} }
	told := func(before ...previous) history.History {
		return history.History{watched("", 2, notice{Events: []version{a, b, gone, c}, Before: before})}
	}
	judgeCases(t, history.History{wrote(a), wrote(b), wrote(gone), wrote(c)}, []featureCase{
		{"each follows the last", told(created, after(a), after(b), created), ""},
		{"compacted away", told(created, compacted, compacted, created), ""},
		{"one is skipped", told(created, after(a), after(a), created), "an event has the wrong previous value"},
		{"a change as a creation", told(created, created, after(b), created), "an event mistakes whether it creates its key"},
		{"a creation as a change", told(created, after(a), after(b), compacted), "an event mistakes whether it creates its key"},
	})
}

func TestMembers(t *testing.T) {
	const lost = "a change of members is lost"
	list := func(ids ...uint64) history.Operation {
		return answer(history.Call{Kind: history.ListMembers}, false, history.Detail{Members: ids})
	}
	remove := history.Call{Kind: history.RemoveMember, ID: 7}
	removed := history.Operation{Call: remove, Reply: history.Reply{Outcome: history.OK}}
	judgeCases(t, history.History{list(), answer(history.Call{Kind: history.AddMember}, false, history.Detail{Members: []uint64{7}})}, []featureCase{
		{"added and removed", history.History{list(7), removed, list()}, ""},
		{"perhaps removed", history.History{unanswered(remove), list(7), list()}, ""},
		{"not added", history.History{list()}, lost},
		{"not removed", history.History{removed, list(7)}, lost},
	})
}

func TestMembersMustAgreeOnlyInTheEnd(t *testing.T) {
	node := func(members string) record.NodeState {
		return record.NodeState{Served: true, Position: 5, Metadata: map[string]string{"leases": "", "members": members}}
	}
	recovery := record.Recovery{Nodes: []record.NodeState{node("a"), node("a")}}
	recovery.Nodes[0].Leader = true
	violations := func(r record.Recovery) []Violation {
		return Judge(Round{Round: &record.Round{Booted: true, Recovery: r}}).Violations
	}
	if got := violations(recovery); got != nil {
		t.Errorf("nodes that agree: %v", got)
	}
	recovery.Nodes[1] = node("a, b")
	if recovery.Settled() {
		t.Error("a node that may only be lagging settles the verdict")
	}
	if got := violations(recovery); len(got) != 1 || got[0].Signature() != "inconsistency: replicas disagree on the members" {
		t.Errorf("nodes that never agree: %v", got)
	}
}
