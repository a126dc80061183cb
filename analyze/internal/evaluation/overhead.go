package evaluation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"conan.example/conan/analyze/internal/stats"
	"conan.example/conan/analyze/internal/study"
	"conan.example/conan/analyze/internal/table"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// timings are the overhead measurements of one target on one kind of machine.
type timings struct {
	target, machine string
	blocks          []results.Overhead
	delays          []results.Delay
}

func timingsOf(found *study.Study) (all []timings) {
	of := func(target, machine string) *timings {
		at := slices.IndexFunc(all, func(t timings) bool { return t.target == target && t.machine == machine })
		if at < 0 {
			at, all = len(all), append(all, timings{target: target, machine: machine})
		}
		return &all[at]
	}
	for _, block := range found.Overheads {
		t := of(block.Target, block.Machine)
		t.blocks = append(t.blocks, block)
	}
	for _, delay := range found.Delays {
		t := of(delay.Target, delay.Machine)
		t.delays = append(t.delays, delay)
	}
	slices.SortFunc(all, func(a, b timings) int {
		return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.machine, b.machine))
	})
	return all
}

func tableVI(all []timings) table.Table {
	columns := [][]string{{
		"Measure", "Plain write (ms)", "Added by the fast path (ms)", "Increase, fast path", "Added by gRPC on every hook (ms)", "Increase, gRPC",
		"Smallest delay that fails requests", "Rests on", "Machine",
	}}
	for _, b := range all {
		columns = append(columns, slices.Concat([]string{b.target + " (ours)", b.plain()}, b.added(results.FastPath), b.added(results.GRPC),
			[]string{b.threshold(), b.basis(), b.machine}))
	}
	if len(all) == 0 {
		columns = append(columns, append([]string{"Ours"}, slices.Repeat([]string{notMeasured}, len(columns[0])-1)...))
	}
	for _, p := range paperSystems {
		columns = append(columns, []string{p.name + " (paper)", p.plainMS, "", "", p.addedMS, p.increase, p.threshold, "10 runs", "Docker, 12 cores a node"})
	}

	out := table.Table{Name: "table6", Title: "Table VI. What instrumentation adds to a write", Notes: []string{
		"Ours is the mean with its 95% confidence interval. The modes take turns, and what a mode adds is measured against the plain block of the same turn. " +
			"The interval is over runs if there are three or more. With fewer it is over blocks, which share their clusters, and understates how much runs differ.",
		"Our nodes share one machine's cores, and by default keep their data on a RAM disk. A plain write is then cheap, so our increases cannot be compared with the paper's.",
		"Our delay holds all that the leader sends to its peers, and one failed write counts. The paper does not say which messages it delayed.",
		"The paper's client makes a call on every hook, and has no fast path.",
	}}
	for i := range columns[0] {
		var row []string
		for _, column := range columns {
			row = append(row, column[i])
		}
		out.Rows = append(out.Rows, row)
	}
	out.Header, out.Rows = out.Rows[0], out.Rows[1:]
	return out
}

// byRun has a value for each block of each run.
type byRun map[string][]float64

// samples returns each run's mean, since each boots clusters with a speed of their own. Two runs are too few for that.
func (r byRun) samples() (samples []float64) {
	for _, run := range slices.Sorted(maps.Keys(r)) {
		if len(r) < 3 {
			samples = append(samples, r[run]...)
		} else {
			mean, _ := stats.Mean(r[run])
			samples = append(samples, mean)
		}
	}
	return samples
}

func (b timings) plain() string {
	means := byRun{}
	for _, block := range b.blocks {
		if block.Mode == results.Plain {
			means[block.Run] = append(means[block.Run], block.MeanMS)
		}
	}
	if len(means) == 0 {
		return notMeasured
	}
	return meanWithMargin(means.samples(), 3)
}

// addedSamples returns what a mode adds to a write, in milliseconds and in percent.
func (b timings) addedSamples(mode string) (ms, shares []float64) {
	plain, added := byRun{}, byRun{}
	for _, block := range b.blocks {
		if block.Mode != mode {
			continue
		}
		if at := slices.IndexFunc(b.blocks, func(o results.Overhead) bool {
			return o.Mode == results.Plain && o.Run == block.Run && o.Block == block.Block
		}); at >= 0 {
			plain[block.Run] = append(plain[block.Run], b.blocks[at].MeanMS)
			added[block.Run] = append(added[block.Run], block.MeanMS-b.blocks[at].MeanMS)
		}
	}
	base, _ := stats.Mean(plain.samples())
	for _, ms := range added.samples() {
		shares = append(shares, 100*ms/base)
	}
	return added.samples(), shares
}

// added returns those as two cells.
func (b timings) added(mode string) []string {
	ms, shares := b.addedSamples(mode)
	if len(ms) == 0 {
		return []string{notMeasured, notMeasured}
	}
	return []string{meanWithMargin(ms, 3), meanWithMargin(shares, 1) + "%"}
}

func (b timings) threshold() string {
	delays := slices.DeleteFunc(slices.Clone(b.delays), func(d results.Delay) bool { return d.Requests == 0 })
	if len(delays) == 0 {
		return notMeasured
	}
	// At an equal delay a failure comes first, so that whatever is before it passed at a smaller one.
	slices.SortFunc(delays, func(x, y results.Delay) int {
		return cmp.Or(cmp.Compare(x.DelayMS, y.DelayMS), cmp.Compare(y.Failures, x.Failures))
	})
	seconds := func(i int) string { return fmt.Sprintf("%.4g s", delays[i].DelayMS/1000) }
	switch at := slices.IndexFunc(delays, func(d results.Delay) bool { return d.Failures > 0 }); at {
	case -1:
		return "none up to " + seconds(len(delays)-1)
	case 0:
		return seconds(0) + " (the smallest tried)"
	default:
		return fmt.Sprintf("%s (none at %s)", seconds(at), seconds(at-1))
	}
}

func (b timings) basis() string {
	runs := map[string]bool{}
	var writes int64
	for _, block := range b.blocks {
		runs[block.Run], writes = true, writes+block.Writes
	}
	searches := map[string]bool{}
	for _, delay := range b.delays {
		searches[delay.Run] = true
	}
	return fmt.Sprintf("Writes: %s, %s, %s. Delays: %s, %s", progress.Count(len(runs), "run"), progress.Count(len(b.blocks), "block"), progress.Count(int(writes), "write"),
		progress.Count(len(searches), "run"), progress.Count(len(b.delays), "trial"))
}
