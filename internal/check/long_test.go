package check

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"conan.example/conan/internal/history"
)

var longHistories = flag.String("long-histories", "", "write histories of a million operations to this `directory`, for timing conan check")

// storeRun is the history of a correct store with revisions, leases, compactions and watches of every key.
func storeRun(operations int) (h history.History) {
	revision, watchFrom := int64(1), int64(2)
	var notices []notice
	write := func(key, value string) version {
		revision++
		notices = append(notices, events(holds(key, value, revision)))
		return holds(key, value, revision)
	}
	for id := uint64(1); len(h) < operations; id++ {
		var held []version
		for i := range 10 {
			v := write(fmt.Sprint("k", i), fmt.Sprintf("c%d-%d", i, id))
			held = append(held, v)
			h = append(h, wrote(v), answer(history.Call{Kind: history.Get, Key: v.Key}, false, history.Detail{Revision: revision, Found: []version{v}}))
			h[len(h)-1].Read = v.Value
		}
		leased := write(fmt.Sprint("l", id), fmt.Sprint("l", id))
		h = append(h,
			answer(history.Call{Kind: history.Grant, ID: id, TTL: time.Minute}, false, history.Detail{}),
			answer(history.Call{Kind: history.Attach, ID: id, Key: leased.Key, Value: leased.Value}, true, history.Detail{Revision: revision, Wrote: []version{leased}}),
			ranged(0, revision, append(held, leased)...),
			answer(history.Call{Kind: history.Revoke, ID: id}, true, history.Detail{}),
			answer(history.Call{Kind: history.Compact, At: revision}, false, history.Detail{}))
		write(leased.Key, "")
		if id%100 == 0 {
			h = append(h, watched("", watchFrom, append(notices, notice{Progress: revision})...))
			notices, watchFrom = nil, revision+1
		}
	}
	for i := range h {
		h[i].Start, h[i].End = time.Duration(i)*time.Millisecond, time.Duration(i+3)*time.Millisecond
	}
	return h
}

func BenchmarkFeatures(b *testing.B) {
	h := storeRun(1_000_000)
	for b.Loop() {
		if found := Features(h); len(found) > 0 {
			b.Fatal(found)
		}
	}
}

func TestWriteLongHistories(t *testing.T) {
	if *longHistories == "" {
		t.Skip("needs -long-histories")
	}
	save := func(name string, h history.History) {
		write := history.Write
		if filepath.Ext(name) == ".edn" {
			write = history.WriteEDN
		}
		file, err := os.Create(filepath.Join(*longHistories, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := write(file, h); err != nil {
			t.Error(err)
		}
		if err := file.Close(); err != nil {
			t.Error(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	registers := registerRun{1_000_000, 10, 3, math.MaxInt, 0.045}.simulate(random)
	save("registers.jsonl", registers)
	save("registers.edn", registers)
	save("refusal.jsonl", withRefusal(registers))
	save("store.jsonl", storeRun(1_000_000))
	save("hard.jsonl", withRefusal(registerRun{1_000_000, 100, 1, 20, 0.3}.simulate(random)))
	save("too-long.jsonl", registerRun{1_300_000, 10, 3, math.MaxInt, 0}.simulate(random))
}
