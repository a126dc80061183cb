package round

import (
	"context"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/record"
)

// A cluster that is stuck may repeat one exchange as fast as the network allows, such as a snapshot that is sent and refused.
// Waiting that out at the simulation's usual latency takes minutes of processor time. So after a storm of messages has lasted
// a while, the links get the latency of a slower, but still healthy, network. A node that is only catching up, one entry
// for each round trip, still has time for thousands of them.
const (
	// A storm has this many messages pass each node's trigger points in an election timeout, for so many timeouts in a row.
	stormMessages, stormTimeouts = 1000, 3
	// A round trip then takes an election timeout divided by this.
	calmedTripsPerTimeout = 100
)

// calmStorms watches a simulated cluster until stop is called.
func (c *Cluster) calmStorms(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	if c.hardware == nil {
		return stop
	}
	election := c.input.Timing.Election
	go func() {
		if !awaitStorm(ctx, election, func() uint64 { return messagesIn(c.Monitor.Counts()) / uint64(c.input.Nodes) }) {
			return
		}
		for node := range c.input.Nodes {
			// A round trip crosses the links of two nodes, twice.
			context.AfterFunc(ctx, c.Disturb(engine.Disturbance{Node: node + 1, Delay: election / calmedTripsPerTimeout / 4}))
		}
	}()
	return stop
}

// awaitStorm reports false if ctx ends first. Messages counts those of one node so far.
func awaitStorm(ctx context.Context, election time.Duration, messages func() uint64) bool {
	before := messages()
	for lasted := 0; lasted < stormTimeouts; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(election):
		}
		now := messages()
		if lasted++; now-before < stormMessages {
			lasted = 0
		}
		before = now
	}
	return true
}

func messagesIn(counts record.Counts) (total uint64) {
	for _, site := range counts.Messages {
		for _, count := range site {
			total += count
		}
	}
	return total
}
