package workload

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
)

// A watcher reads one stream of watches after another, through one node. Each watch is an operation of its own.
type watcher struct {
	*Workload
	id, node int
	random   *rand.Rand
	// brief says that it closes each stream soon, and does not wait for it to break.
	brief bool
	// reached is the revision up to which its first watch, which follows every key, has had everything.
	reached atomic.Int64
}

func (w *watcher) run(ctx context.Context) {
	calls := make([]history.Call, max(1, w.settings.Watches))
	compacted := make([]bool, len(calls))
	for rest(ctx, w.random, w.settings.Interval) {
		for i := range calls {
			if calls[i].At == 0 || w.brief && w.random.IntN(2) == 0 {
				calls[i] = w.newWatch(i)
			} else if compacted[i] {
				calls[i].At = max(calls[i].At, w.known.compacted.Load())
			}
		}
		for i, op := range w.follow(ctx, calls) {
			if len(op.Detail.Notices) > 0 {
				calls[i].At, compacted[i] = resumeAt(op), !isLive(op)
				w.record(op)
			}
		}
	}
}

// newWatch starts now, at a past revision, or at one that is yet to come.
func (w *watcher) newWatch(index int) history.Call {
	past, future := w.known.past(w.random), w.known.revision.Load()+1+w.random.Int64N(8)
	call := history.Call{Kind: history.Watch, At: pick(w.random, 0, 0, past, past, past, future)}
	// One watch of a stream is enough to check previous values, which double its traffic.
	call.Previous = index == 0 && w.id%2 == 0
	if index > 0 && w.random.IntN(4) == 0 {
		call.Key = register(w.random.IntN(w.settings.Keys))
	}
	return call
}

// resumeAt returns the first revision that a watch has not had, or the oldest that is left.
func resumeAt(op history.Operation) int64 {
	at := op.At
	for _, notice := range op.Detail.Notices {
		if notice.Reached() > 0 {
			at = max(at, notice.Reached()+1)
		}
		at = max(at, notice.Compacted)
	}
	return at
}

// follow reads a stream until it breaks, its time is up, or compaction has ended some of its watches.
func (w *watcher) follow(ctx context.Context, calls []history.Call) []history.Operation {
	ops := make([]history.Operation, len(calls))
	for i, call := range calls {
		ops[i] = history.Operation{
			Client: w.id, Node: w.node, Call: call, Start: time.Since(w.start),
			Reply: history.Reply{Outcome: history.OK, Detail: &history.Detail{}},
		}
	}
	life := time.Duration(math.MaxInt64)
	if w.brief {
		life = scale(w.settings.Duration, .1+.3*w.random.Float64())
	}
	ctx, cancel := context.WithCancel(ctx)
	defer time.AfterFunc(life, cancel).Stop()
	var asking sync.WaitGroup
	defer asking.Wait()
	defer cancel()

	stream, err := w.clients[w.node-1].(system.Watcher).Watch(ctx, calls)
	if err != nil {
		return ops
	}
	if w.settings.Progress > 0 {
		random := rand.New(rand.NewPCG(w.random.Uint64(), 0))
		asking.Go(func() {
			for rest(ctx, random, w.settings.Progress) && stream.RequestProgress() == nil {
			}
		})
	}
	if w.read(stream, ops, true) {
		// The other watches get a moment to show how they came through.
		defer time.AfterFunc(w.settings.WatchLag+w.settings.Duration/50, cancel).Stop()
		for slices.ContainsFunc(ops, isLive) && w.read(stream, ops, false) {
		}
	}
	for i := range ops {
		ops[i].End = time.Since(w.start)
	}
	return ops
}

// isLive reports whether a watch has been created, and has not ended.
func isLive(op history.Operation) bool {
	notices := op.Detail.Notices
	return len(notices) > 0 && notices[len(notices)-1].Compacted == 0
}

// read returns true when compaction ends a watch, and false when the stream ends.
func (w *watcher) read(stream system.Stream, ops []history.Operation, mayLag bool) bool {
	for now := pick(w.random, eager, slow); ; {
		if mayLag && w.settings.WatchLag > 0 {
			now = w.lag(now, len(ops))
		}
		index, notice, err := stream.Next()
		if err != nil {
			return false
		}
		notice.Time = time.Since(w.start)
		w.padding.stripVersions(notice.Events)
		for i := range notice.Before {
			notice.Before[i].Value = w.padding.trim(notice.Before[i].Value)
		}
		for i, op := range ops {
			if i == index || index == system.EveryWatch && isLive(op) {
				op.Detail.Notices = append(op.Detail.Notices, notice)
				if i == 0 {
					w.reached.Store(reachedBy(op.At, notice))
				}
			}
		}
		if notice.Compacted != 0 {
			return true
		}
	}
}

// A pace is how a lagging watcher reads for the time being.
type pace int

const (
	eager   pace = iota
	slow         // it takes the lag to read one notice for each watch
	stalled      // it stops once, for the lag
)

// lag sleeps before a notice is read. The pace changes about once in ten revisions.
func (w *watcher) lag(now pace, watches int) pace {
	if w.random.IntN(10*watches) == 0 {
		now = pick(w.random, eager, slow, stalled)
	}
	switch now {
	case stalled:
		rest(w.running, w.random, w.settings.WatchLag)
		return pick(w.random, eager, slow)
	case slow:
		rest(w.running, w.random, w.settings.WatchLag/time.Duration(watches))
	case eager:
	}
	return now
}

func reachedBy(from int64, notice history.Notice) int64 {
	switch {
	case notice.Compacted > 0:
		return math.MaxInt64
	case notice.Created > 0 && from == 0:
		return notice.Created
	}
	return max(from-1, notice.Reached())
}

// awaitWatchers gives them a moment to catch up, since an event that is lost shows only by a later one.
func (w *Workload) awaitWatchers(ctx context.Context) {
	newest := w.known.revision.Load()
	behind := func(other *watcher) bool { return other.reached.Load() < newest }
	for began := time.Now(); slices.ContainsFunc(w.watchers, behind) && time.Since(began) < w.settings.Timeout && ctx.Err() == nil; {
		time.Sleep(w.settings.Timeout / 50)
	}
}
