package workload

import (
	"context"
	"slices"
	"strings"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

const probeKey, probeValue = "probe", "probe"

// Probe makes writes that the history leaves out, to see whether a node serves: to a key of its own, and to the log.
func Probe(ctx context.Context, client system.Client, kinds []history.Kind) history.Reply {
	return probe(ctx, client, kinds, history.Call{Kind: history.Put, Key: probeKey, Value: probeValue}, history.Call{Kind: history.Append, Key: log, Value: probeValue})
}

// ProbeRead reads what Probe writes to.
func ProbeRead(ctx context.Context, client system.Client, kinds []history.Kind) history.Reply {
	return probe(ctx, client, kinds, history.Call{Kind: history.Get, Key: probeKey}, history.Call{Kind: history.Records, Key: log})
}

// probe makes those of the calls that the system offers, and returns the first reply that is not ok, if any.
func probe(ctx context.Context, client system.Client, kinds []history.Kind, calls ...history.Call) history.Reply {
	for _, call := range calls {
		if !slices.Contains(kinds, call.Kind) {
			continue
		}
		if reply := client.Do(ctx, call); reply.Outcome != history.OK {
			return reply
		}
	}
	return history.Reply{Outcome: history.OK}
}

// WithoutProbes takes the records that Probe has appended out of a read of the log.
func WithoutProbes(records string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(records), func(record string) bool { return record == probeValue }), " ")
}
