// Package workload runs concurrent clients on every node, and records each call with its start, end
// and outcome. It imports history, system and the helpers under internal.
package workload

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A patient client still needs a deadline, because drivers and gRPC pass it on to the server. It is this many ordinary timeouts.
const patientTimeouts = 100

// A Workload is one round's clients.
type Workload struct {
	settings Settings
	clients  []system.Client
	kinds    []history.Kind
	deck     []action
	padding  padding
	start    time.Time
	known    knowledge

	// running ends at Stop, when no more calls begin.
	running                    context.Context
	stop, endPatience, unwatch context.CancelFunc
	calling, watching          sync.WaitGroup
	watchers                   []*watcher

	mu        sync.Mutex
	history   history.History
	disrupted map[history.Kind]time.Time
}

// Start starts the clients, whose times count from start. The same seed gives each the same calls, but for
// what depends on earlier replies. Whatever the settings ask beyond kinds is left out.
func Start(ctx context.Context, clients []system.Client, kinds []history.Kind, settings Settings, seed uint64, start time.Time) *Workload {
	w := &Workload{
		settings: settings, clients: clients, kinds: kinds, deck: deck(settings.Mix, kinds), start: start,
		disrupted: map[history.Kind]time.Time{},
	}
	if len(w.deck) == 0 {
		w.deck = deck(nil, kinds)
	}
	if slices.Contains(kinds, history.Large) {
		w.padding = padding(settings.ValueSize)
	}
	var patience, watches context.Context
	w.running, w.stop = context.WithCancel(ctx)
	patience, w.endPatience = context.WithCancel(ctx)
	watches, w.unwatch = context.WithCancel(ctx)

	id := 0
	onEachNode := func(count int, begin func(node int, second bool, random *rand.Rand)) {
		for i := range len(clients) * count {
			begin(i/count+1, i%count%2 == 1, rand.New(rand.NewPCG(seed, uint64(id))))
			id++
		}
	}
	calling := func(ctx context.Context, timeout time.Duration) func(int, bool, *rand.Rand) {
		return func(node int, second bool, random *rand.Rand) {
			c := &client{Workload: w, ctx: ctx, id: id, node: node, timeout: timeout, random: random}
			w.calling.Go(func() { c.run(second && slices.Contains(kinds, history.Get)) })
		}
	}
	onEachNode(settings.Clients, calling(ctx, settings.Timeout))
	onEachNode(settings.Patient, calling(patience, patientTimeouts*settings.Timeout))
	if slices.Contains(kinds, history.Watch) {
		onEachNode(settings.Watchers, func(node int, second bool, random *rand.Rand) {
			watcher := &watcher{Workload: w, id: id, node: node, brief: second, random: random}
			w.watchers = append(w.watchers, watcher)
			w.watching.Go(func() { watcher.run(watches) })
		})
	}
	return w
}

func (w *Workload) record(operation history.Operation) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, operation)
}

func (w *Workload) recorded() int {
	if w.settings.SlowAfter == 0 {
		return 0 // a lock is a switch point, so taking one would change how a saved sequence runs
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.history)
}

// Stop waits for the calls that are under way, for one timeout at most. Watches go on, to see the recovery.
func (w *Workload) Stop() {
	w.stop()
	impatient := time.AfterFunc(w.settings.Timeout, w.endPatience)
	w.calling.Wait()
	impatient.Stop()
	w.endPatience()
}

const finalReadTries = 3

// ReadAll reads all the data through every node, after Stop, so that a lost write shows. A node's copy of the log
// gets the time of patience to catch up.
func (w *Workload) ReadAll(ctx context.Context, patience time.Duration) {
	var reads []history.Call
	for number := range w.settings.Keys {
		reads = append(reads, history.Call{Kind: history.Get, Key: register(number)})
	}
	reads = append(reads, history.Call{Kind: history.List, Key: table}, history.Call{Kind: history.Records, Key: log, Final: true})
	for _, kind := range []history.Kind{history.Range, history.ListMembers} {
		if slices.ContainsFunc(w.deck, func(a action) bool { return slices.Contains(a.needs, kind) }) {
			reads = append(reads, history.Call{Kind: kind})
		}
	}
	reads = slices.DeleteFunc(reads, func(call history.Call) bool { return !slices.Contains(w.kinds, call.Kind) })
	lastRecords := w.lastAcknowledgedRecords()
	for i := range w.clients {
		c := &client{Workload: w, ctx: ctx, id: i * w.settings.Clients, node: i + 1, timeout: w.settings.Timeout}
		w.calling.Go(func() {
			c.awaitRecords(lastRecords, patience)
			for _, call := range reads {
				for try := 0; try < finalReadTries && c.do(call).Outcome != history.OK; try++ {
				}
			}
		})
	}
	w.calling.Wait()
	w.awaitWatchers(ctx)
}

// ExcuseErrors says that the system was not ready for the calls so far, so that none of their errors is a finding.
func (w *Workload) ExcuseErrors() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := range w.history {
		w.history[i].Unexpected = false
	}
}

// History ends the watches, after Stop, and returns every call.
func (w *Workload) History() history.History {
	w.unwatch()
	w.watching.Wait()
	slices.SortStableFunc(w.history, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) })
	return w.history
}
