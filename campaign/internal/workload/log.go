package workload

import (
	"context"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/history"
)

// lastAcknowledgedRecords returns the records of which one is the last acknowledged in the log: those that no
// other append began after.
func (w *Workload) lastAcknowledgedRecords() (records []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	appends := slices.DeleteFunc(slices.Clone(w.history), func(op history.Operation) bool { return op.Kind != history.Append || op.Outcome != history.OK })
	var latestStart time.Duration
	for _, op := range appends {
		latestStart = max(latestStart, op.Start)
	}
	for _, op := range appends {
		if op.End >= latestStart {
			records = append(records, w.padding.pad(op.Value))
		}
	}
	return records
}

// MostPatience is how many times the usual patience a node gets while it is catching up.
const MostPatience = 10

// awaitRecords reads the node's copy of the log until it has all of these, or has not grown for the time of patience. The history leaves those reads out.
func (c *client) awaitRecords(records []string, patience time.Duration) {
	began, longest := time.Now(), 0
	for grew := began; len(records) > 0 && time.Since(grew) < patience && time.Since(began) < MostPatience*patience && c.ctx.Err() == nil; {
		time.Sleep(time.Since(grew) / 4)
		ctx, cancel := context.WithTimeout(c.ctx, c.timeout)
		held := strings.Fields(c.clients[c.node-1].Do(ctx, history.Call{Kind: history.Records, Key: log}).Read)
		cancel()
		if len(held) > longest {
			longest, grew = len(held), time.Now()
		}
		records = slices.DeleteFunc(slices.Clone(records), func(record string) bool { return slices.Contains(held, record) })
	}
}
