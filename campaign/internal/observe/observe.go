// Package observe counts state change points in nodes that another tool drives. It imports finding, search, coverage,
// rows, inject, targets and the packages under internal.
package observe

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/coverage"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/finding"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets"
)

const minInterval = 100 * time.Millisecond

// Options describe the counting of points in nodes that another tool starts and disturbs.
type Options struct {
	// Build is the folder that "conan instrument --out" wrote.
	Build string
	// Listen is "host:port" or "unix:path".
	Listen string
	Nodes  int
	// Interval is the length of a round. With no Rounds, they go on until the context ends.
	Interval time.Duration
	Rounds   int
	// StrategyName labels the results. Target and Profile say which campaigns to compare them with.
	StrategyName, Target, Profile string
	Out                           string
	Progress                      io.Writer
}

// Run writes a campaign's folder from what nodes report. Its first round starts at the first
// report. The end of ctx is its normal end.
func Run(ctx context.Context, o Options) (*finding.Summary, error) {
	display := progress.New(o.Progress)
	build, err := artifact.Open(o.Build)
	if err != nil {
		return nil, err
	}
	row, err := o.describe(build)
	if err != nil {
		return nil, err
	}
	o.Out = cmp.Or(o.Out, rows.NewOutDir("monitor"))
	if err := results.CheckUnused(o.Out); err != nil {
		return nil, err
	}
	scratch, err := child.Scratch()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	counters, err := monitor.New(scratch, o.Nodes, len(build.Points))
	if err != nil {
		return nil, err
	}
	defer counters.Close()
	listener, err := listen(o.Listen, display)
	if err != nil {
		return nil, err
	}
	defer inject.New(counters).Serve(listener)()

	display.Logf("Waiting for a node's first report, which starts round 1")
	for len(rows.Hits(counters.Counts().Points)) == 0 {
		select {
		case <-ctx.Done():
			return nil, errors.New("no node reported a point, so nothing was saved; check CONAN_ADDRESS and CONAN_NODE")
		case <-time.After(minInterval / 10):
		}
	}
	return o.save(ctx, counters, build, row, display)
}

func (o Options) describe(build *artifact.Build) (row results.Campaign, err error) {
	switch {
	case len(build.Points) == 0:
		return row, exit.Inputf("the build in %s has no point to count", o.Build)
	case o.Nodes < 1 || o.Nodes > system.MaxNodes:
		return row, exit.Inputf("a cluster has from 1 to %d nodes, not %d", system.MaxNodes, o.Nodes)
	case o.Interval < minInterval:
		return row, exit.Inputf("the interval must be at least %s", minInterval)
	case o.Rounds < 0:
		return row, exit.Inputf("rounds cannot be negative")
	case strings.TrimSpace(o.StrategyName) == "" || search.IsBuiltIn(o.StrategyName):
		return row, exit.Inputf("the strategy needs a name that none of Conan's own has, such as \"Jepsen 0.3\"")
	}
	row = rows.Campaign(filepath.Base(build.Binary), build)
	row.Target, row.Strategy, row.Nodes, row.Jobs, row.Faults, row.Settings = row.System, o.StrategyName, int64(o.Nodes), 1, "none", "{}"
	if row.Profile, err = engine.ChooseProfile(o.Profile); err != nil {
		return row, exit.Inputf("%w", err)
	}
	if o.Target != "" {
		target, err := targets.Resolve(o.Target)
		if err != nil {
			return row, err
		}
		row.System, row.Target = target.Name, target.Target
	}
	return row, nil
}

func listen(address string, display *progress.Display) (net.Listener, error) {
	network, scheme := "tcp", ""
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		network, scheme, address = "unix", "unix:", path
	}
	// An empty address would mean every interface.
	if address == "" {
		return nil, exit.Inputf("give an address to listen on, as HOST:PORT or unix:PATH")
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return nil, exit.Inputf("%w; give --listen another HOST:PORT or unix:PATH", err)
	}
	if bound, ok := listener.Addr().(*net.TCPAddr); ok && !bound.IP.IsLoopback() {
		display.Logf("Anyone who can reach %s can add to the counts", bound)
	}
	display.Logf("Start each node with CONAN_ADDRESS=%s%s and CONAN_NODE=its number, from 1", scheme, listener.Addr())
	return listener, nil
}

func (o Options) save(ctx context.Context, counters *monitor.Monitor, build *artifact.Build, row results.Campaign, display *progress.Display) (*finding.Summary, error) {
	weights := coverage.ScaleWeights(build.Points, nil)
	writer, err := rows.Create(o.Out, row, build.Points, weights)
	if err != nil {
		return nil, err
	}
	t, began := finding.NewTally(o.Out, len(build.Points), nil), time.Now()
	ticker := time.NewTicker(o.Interval)
	defer ticker.Stop()
	var before record.Counts
	for stopped := false; err == nil && !stopped && (o.Rounds == 0 || t.Rounds < o.Rounds); {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			stopped = true
		}
		now, elapsed := counters.Counts(), time.Since(began).Seconds()
		counts := now.Since(before).Points
		saved := results.Rows{Hits: rows.Hits(counts), Round: results.Round{
			Round: int64(t.Rounds + 1), Elapsed: elapsed, Seconds: elapsed - t.Seconds,
			Verdict: rows.Inconclusive, Reason: "another tool drove the nodes, so no oracle ran",
			Sequence: fault.Sequence{}.String(), Fitness: coverage.Fitness(counts, weights),
		}}
		err = writer.Add(saved)
		t.Add(saved)
		before, t.Seconds = now, elapsed
		display.Logf("round %d  points %d/%d", t.Rounds, t.PointsReached, t.PointsTotal)
	}
	return &t.Summary, errors.Join(err, writer.Close(t.Seconds, 0, err == nil))
}
