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
	{"member", []history.Kind{history.AddMember, history.RemoveMember, history.ListMembers}, 1, .15, (*client).changeMembers},
}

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
			if len(mix) == 0 && (kind.OnRegister() || kind.OnTable()) {
				share = a.share
			}
			if a.needs[0] == kind && a.offeredBy(kinds) {
				cards = append(cards, slices.Repeat([]action{a}, share)...)
			}
		}
	}
	return cards
}

// table stands in the place of a key, in inserts and lists.
const table = "rows"

func register(number int) string { return fmt.Sprint("k", number+1) }

func (c *client) value() string { return fmt.Sprintf("c%d-%d", c.id, c.serial) }

func (c *client) plainCall(kind history.Kind) {
	call := history.Call{Kind: kind, Key: c.register}
	if kind.OnTable() {
		call.Key = table
	}
	if kind == history.Put || kind == history.CAS || kind == history.Insert {
		call.Value = c.value()
	}
	if kind == history.CAS {
		call.Expect = c.known.value(call.Key)
	}
	c.do(call)
}

func (c *client) transact() {
	const mostChanges = 3
	var keys []string
	for _, number := range c.random.Perm(max(mostChanges, c.settings.Keys))[:mostChanges] {
		keys = append(keys, fmt.Sprint("t", number+1))
	}
	guard, puts := keys[c.random.IntN(len(keys))], 1+c.random.IntN(2)
	changes := &history.Changes{Put: keys[:puts], Delete: keys[puts : 2+c.random.IntN(2)]}
	c.do(history.Call{Kind: history.Txn, Key: guard, Expect: c.known.value(guard), Value: c.value(), Changes: changes})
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
	id := uint64(c.id+1)<<32 | uint64(c.serial)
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
