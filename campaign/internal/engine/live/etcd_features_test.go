package live_test

import (
	"context"
	"testing"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A tellingClient lets a test run for as long as it takes to see every kind answered.
type tellingClient struct {
	system.Client
	system.Watcher
	answered chan<- history.Kind
}

func (c tellingClient) Do(ctx context.Context, call history.Call) history.Reply {
	reply := c.Client.Do(ctx, call)
	if reply.Outcome == history.OK {
		select {
		case c.answered <- call.Kind:
		default:
		}
	}
	return reply
}

func TestEtcdServesEveryFeatureWithinItsPromises(t *testing.T) {
	e := bootEtcd(t)
	settings := workload.Settings{
		Interval: 20 * time.Millisecond, Patient: 1, ValueSize: 1024, Watchers: 2, Watches: 3, Progress: 100 * time.Millisecond,
		Mix: map[string]int{
			"put": 4, "delete": 2, "cas": 2, "txn": 4, "range": 2, "compact": 2, "lease": 6, "defragment": 2, "member": 6,
			"swap": 2, "nested": 2, "read-txn": 2, "local-read": 2, "list-alarms": 2, "auth": 2,
		},
	}.WithDefaults(election)
	unseen := map[history.Kind]bool{}
	for _, kind := range e.lab.System.Operations {
		if kind != history.Large && kind != history.Transfer && kind != history.Watch && kind != history.Renew {
			unseen[kind] = true
		}
	}
	answered := make(chan history.Kind, 100)
	var clients []system.Client
	for _, client := range e.Clients {
		clients = append(clients, tellingClient{client, client.(system.Watcher), answered})
	}
	load := workload.Start(t.Context(), clients, e.lab.System.Operations, settings, 1, time.Now())
	for deadline := time.After(time.Minute); len(unseen) > 0; {
		select {
		case kind := <-answered:
			delete(unseen, kind)
		case <-deadline:
			t.Fatalf("never answered: %v", unseen)
		}
	}
	load.Stop()
	load.ReadAll(t.Context(), 0)
	h := load.History()

	for _, found := range check.Features(h) {
		t.Errorf("%s\n%s", found.Title, found.Evidence)
	}
	events := 0
	for _, op := range h {
		if op.Unexpected {
			t.Errorf("%s: %s", op, op.Error)
		}
		if op.Kind == history.Watch {
			for _, notice := range op.Detail.Notices {
				events += len(notice.Events)
			}
		}
	}
	if events == 0 {
		t.Error("no watch got an event")
	}
}

// Renewing keeps a client busy for seconds, so it would starve the other actions above.
func TestEtcdRenewsALease(t *testing.T) {
	e := bootEtcd(t)
	do := func(kind history.Kind) history.Reply {
		return e.Clients[1].Do(t.Context(), history.Call{Kind: kind, ID: 7, TTL: time.Hour})
	}
	do(history.Grant)
	kept := do(history.Renew)
	do(history.Revoke)
	if gone := do(history.Renew); !kept.Swapped || gone.Swapped || gone.Outcome != history.OK {
		t.Errorf("a renewal got %+v, and after the revocation %+v", kept, gone)
	}
}
