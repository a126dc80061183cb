package campaign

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
	"conan.example/conan/instrument"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/live/inject"
	"conan.example/conan/internal/live/monitor"
	"conan.example/conan/internal/progress"
	"conan.example/conan/results"
	"conan.example/conan/targets"
)

const minMonitorInterval = 100 * time.Millisecond

// MonitorOptions describe the counting of points in nodes that another tool starts and disturbs.
type MonitorOptions struct {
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

// Monitor writes a campaign's folder from what nodes report. Its first round starts at the first
// report. The end of ctx is its normal end.
func Monitor(ctx context.Context, o MonitorOptions) (*Summary, error) {
	display := progress.New(o.Progress)
	build, err := instrument.Open(o.Build)
	if err != nil {
		return nil, err
	}
	row, err := o.describe(build)
	if err != nil {
		return nil, err
	}
	o.Out = cmp.Or(o.Out, newOutDir("monitor"))
	if err := CheckUnused(o.Out); err != nil {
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
	for len(hitsOf(counters.Counts().Points)) == 0 {
		select {
		case <-ctx.Done():
			return nil, errors.New("no node reported a point, so nothing was saved; check CONAN_ADDRESS and CONAN_NODE")
		case <-time.After(minMonitorInterval / 10):
		}
	}
	return o.record(ctx, counters, build, row, display)
}

func (o MonitorOptions) describe(build *instrument.Build) (row results.Campaign, err error) {
	switch {
	case len(build.Points) == 0:
		return row, exit.Inputf("the build in %s has no point to count", o.Build)
	case o.Nodes < 1 || o.Nodes > fault.MaxNodes:
		return row, badSize(o.Nodes)
	case o.Interval < minMonitorInterval:
		return row, exit.Inputf("the interval must be at least %s", minMonitorInterval)
	case o.Rounds < 0:
		return row, exit.Inputf("rounds cannot be negative")
	case strings.TrimSpace(o.StrategyName) == "" || isBuiltInStrategy(o.StrategyName):
		return row, exit.Inputf("the strategy needs a name that none of Conan's own has, such as \"Jepsen 0.3\"")
	}
	row = newCampaignRow(filepath.Base(build.Binary), build)
	row.Target, row.Strategy, row.Nodes, row.Jobs, row.Faults, row.Settings = row.System, o.StrategyName, int64(o.Nodes), 1, noFaults, "{}"
	if row.Profile, err = chooseProfile(o.Profile); err != nil {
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

func (o MonitorOptions) record(ctx context.Context, counters *monitor.Monitor, build *instrument.Build, row results.Campaign, display *progress.Display) (*Summary, error) {
	weights := scaleWeights(build.Points, nil)
	writer, err := createResults(o.Out, row, build.Points, weights)
	if err != nil {
		return nil, err
	}
	t, began := newTally(o.Out, len(build.Points), nil), time.Now()
	ticker := time.NewTicker(o.Interval)
	defer ticker.Stop()
	var before monitor.Counts
	for stopped := false; err == nil && !stopped && (o.Rounds == 0 || t.Rounds < o.Rounds); {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			stopped = true
		}
		now, elapsed := counters.Counts(), time.Since(began).Seconds()
		counts := now.Since(before).Points
		record := results.Record{Hits: hitsOf(counts), Round: results.Round{
			Round: int64(t.Rounds + 1), Elapsed: elapsed, Seconds: elapsed - t.Seconds,
			Verdict: inconclusiveVerdict, Reason: "another tool drove the nodes, so no oracle ran",
			Sequence: fault.Sequence{}.String(), Fitness: fitness(counts, weights),
		}}
		err = writer.Add(record)
		t.add(record, nil)
		before, t.Seconds = now, elapsed
		display.Logf("round %d  points %d/%d", t.Rounds, t.PointsReached, t.PointsTotal)
	}
	return &t.Summary, errors.Join(err, writer.Close(t.Seconds, 0, err == nil))
}
