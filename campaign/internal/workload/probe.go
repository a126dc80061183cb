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
func Probe(ctx context.Context, client system.Client, kinds []history.Kind) (reply history.Reply) {
	for _, call := range []history.Call{{Kind: history.Put, Key: probeKey, Value: probeValue}, {Kind: history.Append, Key: log, Value: probeValue}} {
		if !slices.Contains(kinds, call.Kind) {
			continue
		}
		if reply = client.Do(ctx, call); reply.Outcome != history.OK {
			break
		}
	}
	return reply
}

// ProbeRead reads the key that Probe writes.
func ProbeRead(ctx context.Context, client system.Client) history.Reply {
	return client.Do(ctx, history.Call{Kind: history.Get, Key: probeKey})
}

// WithoutProbes takes the records that Probe has appended out of a read of the log.
func WithoutProbes(records string) string {
	return strings.Join(slices.DeleteFunc(strings.Fields(records), func(record string) bool { return record == probeValue }), " ")
}
