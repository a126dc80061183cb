package workload

import (
	"fmt"
	"slices"
	"time"

	"conan.example/conan/internal/history"
)

// An action is what a client may do at its turn: one call, or a few that belong together.
type action struct {
	name  string
	needs []history.Kind
	// share is its usual weight, and chance that of being in a varied mix at all.
	share  int
	chance float64
	do     func(*client)
}

// Deletes are few, because an empty key says little about which write came last.
var actions = []action{
	plain(history.Get, 2, .8), plain(history.Put, 5, 1), plain(history.Delete, 1, .7), plain(history.CAS, 3, .6),
	plain(history.Insert, 6, 1), plain(history.List, 1, .8),
	{"txn", []history.Kind{history.Txn, history.Range}, 3, .3, (*client).transact},
	{"range", []history.Kind{history.Range}, 1, .3, (*client).readRange},
	{"compact", []history.Kind{history.Compact}, 1, .4, (*client).compact},
	{"lease", []history.Kind{history.Grant, history.Attach, history.Revoke, history.Range}, 1, .2, (*client).lease},
	upkeep(history.Defragment, .3), upkeep(history.Chore, .4), upkeep(history.Transfer, .1),
	{memberAction, []history.Kind{history.AddMember, history.RemoveMember, history.ListMembers}, 1, .15, (*client).changeMembers},
	{"swap", []history.Kind{history.Txn}, 2, .2, (*client).swap},
	{"nested", []history.Kind{history.Txn, history.Range}, 2, .15, (*client).transactNested},
	{"read-txn", []history.Kind{history.Range, history.Txn}, 1, .2, (*client).readInTransaction},
	{"local-read", []history.Kind{history.Range}, 1, .2, (*client).readLocally},
	{"renew", []history.Kind{history.Renew, history.Grant, history.Attach, history.Range}, 1, .1, (*client).keepAlive},
	{"list-alarms", []history.Kind{history.ListAlarms}, 1, .15, func(c *client) { c.do(history.Call{Kind: history.ListAlarms}) }},
	{"auth", []history.Kind{history.Authorize}, 1, .08, (*client).authorize},
	plain(history.Append, 6, 1), plain(history.Records, 1, .6),
}

const memberAction = "member"

// readingActions change no key.
var readingActions = append([]string{"get", "list", "records", "list-alarms"}, rangeReads...)

var rangeReads = []string{"range", "read-txn", "local-read"}

func plain(kind history.Kind, share int, chance float64) action {
	return action{string(kind), []history.Kind{kind}, share, chance, func(c *client) { c.plainCall(kind) }}
}

func upkeep(kind history.Kind, chance float64) action {
	return action{string(kind), []history.Kind{kind}, 1, chance, func(c *client) {
		if c.mayDisrupt(kind) {
			c.do(history.Call{Kind: kind})
		}
	}}
}

func (a action) offeredBy(kinds []history.Kind) bool {
	return !slices.ContainsFunc(a.needs, func(kind history.Kind) bool { return !slices.Contains(kinds, kind) })
}

// deck has each action of a mix as often as its share. The default keeps the order of kinds, which is what
// gives a saved seed its calls.
func deck(mix map[string]int, kinds []history.Kind) []action {
	var cards []action
	for _, kind := range kinds {
		for _, a := range actions {
			share := mix[a.name]
			if len(mix) == 0 && kind.IsPlain() {
				share = a.share
			}
			if a.needs[0] == kind && a.offeredBy(kinds) {
				cards = append(cards, slices.Repeat([]action{a}, share)...)
			}
		}
	}
	return cards
}

// These stand in the place of a key, in the calls on a table and on a log.
const table, log = "rows", "log"

func register(number int) string { return fmt.Sprint("k", number+1) }

func (c *client) value() string { return fmt.Sprintf("c%d-%d", c.id, c.serial) }

func (c *client) plainCall(kind history.Kind) {
	call := history.Call{Kind: kind, Key: c.register}
	if kind.OnTable() {
		call.Key = table
	} else if kind.OnLog() {
		call.Key = log
	}
	if !kind.Reads() && kind != history.Delete {
		call.Value = c.value()
	}
	if kind == history.CAS {
		call.Expect = c.known.value(call.Key)
	}
	c.do(call)
}

func (c *client) transact() { c.do(c.transaction()) }

// transactNested may also read a past revision, and then a compaction can have the whole transaction refused.
func (c *client) transactNested() {
	call := c.transaction()
	call.Form, call.Past = history.Nested, pick(c.random, 0, c.known.past(c.random))
	c.do(call)
}

// swap puts or deletes a register, and asks what it held.
func (c *client) swap() {
	call := history.Call{Kind: history.Put, Key: c.register, Value: c.value(), Previous: true}
	if c.random.IntN(4) == 0 {
		call.Kind, call.Value = history.Delete, ""
	}
	c.do(call)
}

func (c *client) readInTransaction() {
	c.do(history.Call{
		Kind: history.Range, At: pick(c.random, 0, c.known.past(c.random)),
		Form: pick(c.random, history.InTxn, history.Nested), Local: c.random.IntN(4) == 0,
	})
}

func (c *client) readLocally() {
	c.do(history.Call{Kind: history.Range, At: pick(c.random, 0, 0, c.known.past(c.random)), Local: true})
}

// keepAlive renews a short lease for several times its time to live. The client does nothing else meanwhile.
func (c *client) keepAlive() {
	const ttl, renewals = 2 * time.Second, 30
	id := c.leaseID()
	if c.do(history.Call{Kind: history.Grant, ID: id, TTL: ttl}).Outcome != history.OK {
		return
	}
	c.do(history.Call{Kind: history.Attach, ID: id, Key: "l" + c.value(), Value: c.value()})
	for range renewals {
		if !rest(c.running, c.random, ttl/8) {
			break
		}
		if reply := c.do(history.Call{Kind: history.Renew, ID: id}); reply.Outcome == history.OK && !reply.Swapped {
			break
		}
	}
	c.do(history.Call{Kind: history.Range})
}

func (c *client) authorize() {
	if c.mayDisrupt(history.Authorize) {
		c.do(history.Call{Kind: history.Authorize, Key: "role-" + c.value()})
	}
}

func (c *client) leaseID() uint64 { return uint64(c.id+1)<<32 | uint64(c.serial) }

func (c *client) transaction() history.Call {
	const mostChanges = 3
	var keys []string
	for _, number := range c.random.Perm(max(mostChanges, c.settings.Keys))[:mostChanges] {
		keys = append(keys, fmt.Sprint("t", number+1))
	}
	guard, puts := keys[c.random.IntN(len(keys))], 1+c.random.IntN(2)
	changes := &history.Changes{Put: keys[:puts], Delete: keys[puts : 2+c.random.IntN(2)]}
	return history.Call{Kind: history.Txn, Key: guard, Expect: c.known.value(guard), Value: c.value(), Changes: changes}
}

func (c *client) readRange() {
	c.do(history.Call{Kind: history.Range, At: pick(c.random, 0, c.known.past(c.random))})
}

func (c *client) compact() {
	c.do(history.Call{Kind: history.Compact, At: c.known.recent(c.random)})
}

// lease makes a lease with a key or two, or revokes one of the client's, which may have expired by then.
func (c *client) lease() {
	if len(c.leases) > 0 && c.random.IntN(3) == 0 {
		c.do(history.Call{Kind: history.Revoke, ID: c.leases[0]})
		c.leases = c.leases[1:]
		c.do(history.Call{Kind: history.Range})
		return
	}
	id := c.leaseID()
	if c.do(history.Call{Kind: history.Grant, ID: id, TTL: pick(c.random, time.Second, time.Minute)}).Outcome != history.OK {
		return
	}
	c.leases = append(c.leases, id)
	for part := range 1 + c.random.IntN(2) {
		value := fmt.Sprintf("%s-%d", c.value(), part+1)
		c.do(history.Call{Kind: history.Attach, ID: id, Key: "l" + value, Value: value})
	}
}

// changeMembers adds a member that is never started, or removes one. Such a voter takes a place in the quorum,
// so there is only ever one, and only where the real nodes still outnumber it.
func (c *client) changeMembers() {
	if !c.mayDisrupt(history.AddMember) {
		return
	}
	listed := c.do(history.Call{Kind: history.ListMembers})
	if listed.Outcome != history.OK {
		return
	}
	if added := listed.Detail.Members; len(added) > 0 && c.random.IntN(4) > 0 {
		c.do(history.Call{Kind: history.RemoveMember, ID: pick(c.random, added...)})
	} else if len(c.clients) > 1 {
		c.do(history.Call{Kind: history.AddMember, Key: pick(c.random, history.Learner, history.Voter)})
	} else {
		c.do(history.Call{Kind: history.AddMember, Key: history.Learner})
	}
}

// mayDisrupt spaces out the calls of a kind that holds up a node, so that a cluster still gets work done.
func (c *client) mayDisrupt(kind history.Kind) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.disrupted[kind]) < 2*c.settings.Interval {
		return false
	}
	c.disrupted[kind] = time.Now()
	return true
}
