package workload

import (
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"conan.example/conan/internal/history"
)

// knowledge is what the clients have last seen, which gives a CAS a fair chance, and a compaction something to do.
type knowledge struct {
	values              sync.Map
	revision, compacted atomic.Int64
}

func (k *knowledge) value(key string) string {
	stored, _ := k.values.Load(key)
	value, _ := stored.(string)
	return value
}

// recent returns the newest revision, or as often one of the few before it.
func (k *knowledge) recent(random *rand.Rand) int64 {
	return max(1, k.revision.Load()-random.Int64N(pick[int64](random, 1, 1, 4, 32)))
}

// past returns a revision near one end of the store's history or the other.
func (k *knowledge) past(random *rand.Rand) int64 {
	if oldest := k.compacted.Load(); oldest > 0 && random.IntN(2) == 0 {
		return max(1, oldest+pick[int64](random, -1, 0, 0, 1))
	}
	return k.recent(random)
}

func (k *knowledge) learn(op history.Operation) {
	switch {
	case op.Outcome != history.OK:
	case op.Kind == history.Compact:
		k.compacted.Store(op.At)
	case op.Detail != nil:
		for _, version := range slices.Concat(op.Detail.Found, op.Detail.Wrote) {
			if op.At == 0 && !op.Local {
				k.values.Store(version.Key, version.Value)
			}
		}
		if op.Detail.Revision > k.revision.Load() {
			k.revision.Store(op.Detail.Revision)
		}
	case op.Kind == history.Get:
		k.values.Store(op.Key, op.Read)
	case op.Kind == history.Put || op.Kind == history.Delete || op.Swapped:
		k.values.Store(op.Key, op.Value)
	}
}
