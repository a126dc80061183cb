package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/history"
)

// workload makes calls one after another, and so knows what each must answer.
func (e *examination) workload() (string, error) {
	attempt := 0
	err := e.eventually(func(ctx context.Context) error {
		attempt++
		key, row, node := fmt.Sprint("k", attempt), fmt.Sprint("row", attempt), max(1, e.leaderBut(ctx, 0))
		call := func(kind history.Kind, value, expect string) history.Call {
			if kind.OnTable() {
				return history.Call{Kind: kind, Key: "rows", Value: value}
			} else if kind.OnLog() {
				return history.Call{Kind: kind, Key: "log", Value: value}
			}
			return history.Call{Kind: kind, Key: key, Value: value, Expect: expect}
		}
		holds, get := "", call(history.Get, "", "")
		for _, next := range []history.Call{
			get, call(history.CAS, "a", ""), get, call(history.Put, "b", ""), get, call(history.CAS, "c", "b"), call(history.CAS, "d", "b"),
			call(history.CAS, "e", ""), get, call(history.Delete, "", ""), call(history.Delete, "", ""), get, call(history.Put, "f", ""),
			call(history.Insert, row, ""), call(history.List, "", ""), call(history.Append, row, ""), call(history.Records, "", ""),
		} {
			if !slices.Contains(e.lab.System.Operations, next.Kind) {
				continue
			}
			if e.Serves(false) {
				node = node%e.input.Nodes + 1
			}
			if err := e.expect(node, next, &holds, row); err != nil {
				return err
			}
		}
		return nil
	})
	tried := slices.DeleteFunc(slices.Clone(e.lab.System.Operations), func(k history.Kind) bool { return !k.IsPlain() })
	return fmt.Sprintf("each of %v answers as it should", tried), err
}

// expect makes a call on a key that holds *holds, and keeps that up to date.
func (e *examination) expect(node int, call history.Call, holds *string, row string) error {
	var op history.Operation
	ask := func(ctx context.Context) error {
		op = history.Operation{Node: node, Call: call, Start: time.Since(e.began)}
		op.Reply, op.End = e.Clients[node-1].Do(ctx, call), time.Since(e.began)
		if call.Kind == history.Records {
			op.Read = workload.WithoutProbes(op.Read)
		}
		e.history = append(e.history, op)
		switch {
		case op.Error == history.Conflict && call.Expect != *holds:
		case op.Outcome != history.OK && call.Kind == history.Get && *holds == "":
			return fmt.Errorf("get of an empty key through n%d failed: %s\nIf that is how the program says so, list the status in the get's absent, "+
				"or match the answer's text with absent_if. Neither may also fit a refusal", node, op.Error)
		case op.Outcome != history.OK:
			return fmt.Errorf("%s through n%d failed: %s", call.Kind, node, op.Error)
		case call.Kind == history.Get && op.Read != *holds:
			return fmt.Errorf("get through n%d read %.200s where the key held %s\nCheck the get's path, value and absent", node, history.Quote(op.Read), history.Quote(*holds))
		case call.Kind == history.CAS && op.Swapped != (call.Expect == *holds):
			return fmt.Errorf("%s, where the key held %s\nCheck the cas's mismatch or swapped. An empty {{expect}} must match only an empty key", op.Summary(), history.Quote(*holds))
		case call.Kind.ReadsAll() && !slices.Contains(strings.Fields(op.Read), row):
			return fmt.Errorf("%s through n%d read %.200q, without %q, which was just added", call.Kind, node, op.Read, row)
		}
		return nil
	}
	ctx, cancel := context.WithTimeout(e.ctx, max(time.Second, 3*e.input.Timing.Election))
	defer cancel()
	err := ask(ctx)
	if err != nil && call.Kind.Reads() && op.Outcome == history.OK {
		// A read that comes right later was only stale.
		if late := e.eventually(ask); late != nil {
			return late
		}
		if e.lab.System.Consistency.IsLinearizable() && call.Kind != history.Records {
			return stale{fmt.Errorf("%s through n%d missed a write that had been acknowledged, and saw it later\n"+
				"If that is by design, set the workload's consistency to stale-reads or eventual. If not, it is a bug", call.Kind, node)}
		}
		return nil
	}
	if call.Kind == history.Put || call.Kind == history.Delete || op.Swapped {
		*holds = call.Value
	}
	return err
}

// A stale read is not tried again, since one is proof enough.
type stale struct{ error }

func (e *examination) replica() (string, error) {
	var entries int
	err := e.eventually(func(ctx context.Context) error {
		replica, err := e.Clients[0].Replica(ctx)
		if errors.Is(err, errors.ErrUnsupported) {
			return nil
		}
		if entries = len(replica.Data); err == nil && entries == 0 {
			err = errors.New("n1's own copy reads as empty after several writes; check replica's path and value")
		}
		return err
	})
	if err == nil && entries == 0 {
		return "", limitedf("there is no replica request, so the nodes' copies of the data are not compared")
	}
	return "n1's own copy shows the writes", err
}

func (e *examination) oracle() (string, error) {
	complaint, err := e.AskOracle(e.ctx, e.history)
	if complaint != "" {
		err = fmt.Errorf("it objects although there was no fault:\n%s", complaint)
	}
	return "it passes a cluster that had no fault", err
}
