// Package workload runs concurrent clients on every node, and records each call with its start, end
// and outcome. It imports history and system.
package workload

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/history"
	"conan.example/conan/targets/system"
)

// Settings shape a round's load. A zero field takes its default.
type Settings struct {
	// Duration is how long the clients run if no fault prolongs the round.
	Duration time.Duration `yaml:"duration" json:"duration_ns"`
	// Interval is a client's mean rest between calls.
	Interval time.Duration `yaml:"interval" json:"interval_ns"`
	// Timeout is how long a client waits for a reply.
	Timeout time.Duration `yaml:"timeout" json:"timeout_ns"`
	// Clients counts those on each node. Every second one only reads, so that a node is still read
	// while its writes hang.
	Clients int `yaml:"clients" json:"clients"`
	Keys    int `yaml:"keys" json:"keys"`
}

// WithDefaults fills the zero fields, scaling times by the election timeout.
func (s Settings) WithDefaults(election time.Duration) Settings {
	return Settings{
		Duration: cmp.Or(s.Duration, 10*election),
		Interval: cmp.Or(s.Interval, 3*election/10),
		Timeout:  cmp.Or(s.Timeout, 3*election),
		Clients:  cmp.Or(s.Clients, 2),
		Keys:     cmp.Or(s.Keys, 3),
	}
}

// Deletes are few, because an empty key says little about which write came last.
var shares = map[history.Kind]int{history.Get: 2, history.Put: 5, history.CAS: 3, history.Delete: 1, history.Insert: 6, history.List: 1}

// table stands in the place of a key, in inserts and lists.
const table = "rows"

// A Workload is one round's clients.
type Workload struct {
	settings Settings
	clients  []system.Client
	kinds    []history.Kind // each as often as its share
	start    time.Time
	stop     chan struct{}
	running  sync.WaitGroup

	mu      sync.Mutex
	history history.History
	// latest is the value last seen in each key, which gives a CAS a fair chance.
	latest map[string]string
}

// Start starts the clients, whose times count from start. The same seed gives each the same calls,
// but for what a CAS expects.
func Start(ctx context.Context, clients []system.Client, kinds []history.Kind, settings Settings, seed uint64, start time.Time) *Workload {
	w := &Workload{settings: settings, clients: clients, start: start, stop: make(chan struct{}), latest: map[string]string{}}
	for _, kind := range kinds {
		w.kinds = append(w.kinds, slices.Repeat([]history.Kind{kind}, shares[kind])...)
	}
	for id := range len(clients) * settings.Clients {
		readOnly := id%settings.Clients%2 == 1 && slices.Contains(kinds, history.Get)
		w.running.Go(func() { w.run(ctx, id, readOnly, rand.New(rand.NewPCG(seed, uint64(id)))) })
	}
	return w
}

func (w *Workload) run(ctx context.Context, id int, readOnly bool, random *rand.Rand) {
	for serial := 1; ; serial++ {
		select {
		case <-w.stop:
			return
		case <-time.After(time.Duration(random.Int64N(2 * int64(w.settings.Interval)))):
		}
		call := history.Call{Kind: history.Get, Key: key(random.IntN(w.settings.Keys))}
		if !readOnly {
			call.Kind = w.kinds[random.IntN(len(w.kinds))]
		}
		if call.Kind.OnTable() {
			call.Key = table
		}
		if call.Kind == history.Put || call.Kind == history.CAS || call.Kind == history.Insert {
			call.Value = fmt.Sprintf("c%d-%d", id, serial)
		}
		if call.Kind == history.CAS {
			w.mu.Lock()
			call.Expect = w.latest[call.Key]
			w.mu.Unlock()
		}
		w.do(ctx, id, id/w.settings.Clients+1, call)
	}
}

func key(number int) string { return fmt.Sprint("k", number+1) }

func (w *Workload) do(ctx context.Context, client, node int, call history.Call) (ok bool) {
	ctx, cancel := context.WithTimeout(ctx, w.settings.Timeout)
	defer cancel()
	operation := history.Operation{Client: client, Node: node, Call: call, Start: time.Since(w.start)}
	operation.Reply = w.clients[node-1].Do(ctx, call)
	operation.End = time.Since(w.start)

	w.mu.Lock()
	defer w.mu.Unlock()
	w.history = append(w.history, operation)
	switch {
	case operation.Outcome != history.OK || call.Kind.OnTable():
	case call.Kind == history.Get:
		w.latest[call.Key] = operation.Read
	case call.Kind != history.CAS || operation.Swapped:
		w.latest[call.Key] = call.Value
	}
	return operation.Outcome == history.OK
}

// Stop waits for the calls that are under way.
func (w *Workload) Stop() {
	close(w.stop)
	w.running.Wait()
}

const finalReadTries = 3

// ReadAll reads every key, and the table, through every node, after Stop, so that a lost write shows.
func (w *Workload) ReadAll(ctx context.Context) {
	var reads []history.Call
	for number := range w.settings.Keys {
		reads = append(reads, history.Call{Kind: history.Get, Key: key(number)})
	}
	reads = append(reads, history.Call{Kind: history.List, Key: table})
	reads = slices.DeleteFunc(reads, func(call history.Call) bool { return !slices.Contains(w.kinds, call.Kind) })
	for i := range w.clients {
		w.running.Go(func() {
			for _, call := range reads {
				for try := 0; try < finalReadTries && !w.do(ctx, i*w.settings.Clients, i+1, call); try++ {
				}
			}
		})
	}
	w.running.Wait()
}

// History returns every call, after Stop.
func (w *Workload) History() history.History {
	slices.SortStableFunc(w.history, func(a, b history.Operation) int { return cmp.Compare(a.Start, b.Start) })
	return w.history
}

const probeKey = "probe"

// Probe writes to a key that the history leaves out, to see whether a node serves.
func Probe(ctx context.Context, client system.Client) history.Reply {
	return client.Do(ctx, history.Call{Kind: history.Put, Key: probeKey, Value: "probe"})
}

// ProbeRead reads the key that Probe writes.
func ProbeRead(ctx context.Context, client system.Client) history.Reply {
	return client.Do(ctx, history.Call{Kind: history.Get, Key: probeKey})
}

// Vary draws a round's load from the kinds of call that a system serves.
func (s Settings) Vary(random *rand.Rand, _ []history.Kind) Settings {
	s.Keys = 1 + random.IntN(2*s.Keys)
	return s
}

// String gives the settings as a sequence file has them.
func (s Settings) String() string {
	return fmt.Sprintf("{duration: %s, interval: %s, timeout: %s, clients: %d, keys: %d}", s.Duration, s.Interval, s.Timeout, s.Clients, s.Keys)
}
