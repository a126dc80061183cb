// Package lab builds a target, runs rounds of it on an engine, side by side, and judges their records.
// It imports the engines, targets, instrument, discover and the ground floor.
package lab

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// MaxJobs is the most rounds that may run side by side.
const MaxJobs = 256

// A Lab is a built target, with an engine to run it on.
type Lab struct {
	engine.Target
	Source Source
	Build  *artifact.Build
	Engine engine.Engine
	Timing system.Timing
	// Network is the live engine's back end.
	Network network.Backend
	// Oracles names the opt-in oracles to run beside the others.
	Oracles []string
	// Jobs is how many rounds run side by side.
	Jobs     int
	Contract check.Contract
}

// Options describe a lab. A zero field takes its default.
type Options struct {
	Source  Source
	System  *system.System
	Timing  system.Timing
	Network network.Backend
	Oracles []string
	Jobs    int
	// Plain leaves all points and hooks out of the build.
	Plain   bool
	Display *progress.Display
}

// Open builds the target.
func Open(ctx context.Context, o Options) (*Lab, error) {
	o.Timing = cmp.Or(o.Timing, o.System.Timing)
	options, err := o.Source.BuildOptions()
	if err != nil {
		return nil, err
	}
	// At the timers that the system ships with, no timing patch belongs in the build.
	stock := o.Timing.Election == o.System.StockTiming.Election && o.Timing.Election != o.System.Timing.Election
	options.Progress, options.Stock, options.Plain = o.Display, stock, o.Plain
	build, err := instrument.Compile(ctx, o.System.Recipe, options)
	if err != nil {
		return nil, err
	}
	l := &Lab{Target: engine.NewTarget(o.System, build), Source: o.Source, Build: build, Timing: o.Timing, Network: o.Network, Oracles: o.Oracles, Jobs: cmp.Or(o.Jobs, DefaultJobs())}
	l.Engine, l.Contract = l.live(), check.Contract{
		Operations: o.System.Operations, Consistency: o.System.Consistency, TimedOutWrites: slices.Contains(o.Oracles, check.TimedOutWrites),
		FatalLogs: o.System.FatalLogs, ExpectedLogs: o.System.ExpectedLogs, AnyErrorExpected: o.System.AnyErrorExpected,
		HasOracle: o.System.Oracle != nil, HasRaceDetector: build.HasRaceDetector(),
		HasHooks: build.Library != "", HasGoHooks: build.Library != "" && o.System.Recipe.Copy == nil,
	}
	return l, nil
}

// DefaultJobs gives each core more than one round, since a round waits for timers about half of its time.
func DefaultJobs() int { return min(16, 2*runtime.GOMAXPROCS(0)) }

// Input returns that of a round with no fault, and the plain load.
func (l *Lab) Input(nodes int) engine.Input {
	return engine.Input{Nodes: nodes, Profile: engine.DefaultProfile, Timing: l.Timing, Workload: workload.Settings{}.WithDefaults(l.Timing.Election)}
}

func (l *Lab) live() live.Engine { return live.Engine{Target: l.Target, Network: l.Network} }

// Judge holds a record to the target's contract.
func (l *Lab) Judge(input engine.Input, played *record.Round) *Result {
	return &Result{Lab: l, Input: input, Round: played, Verdict: check.Judge(check.Round{Contract: l.Contract, Round: played})}
}

// Start starts a live cluster, for a caller with calls and faults of its own.
func (l *Lab) Start(ctx context.Context, input engine.Input) (*live.Cluster, error) {
	return l.live().Start(ctx, input)
}

// Boot is Start that waits until the cluster serves.
func (l *Lab) Boot(ctx context.Context, input engine.Input) (*live.Cluster, error) {
	c, err := l.Start(ctx, input)
	if err != nil || c.Boot(ctx) {
		return c, err
	}
	defer c.Close()
	return nil, cmp.Or(ctx.Err(), l.WhyUnwell(c))
}

// WhyUnwell stops a cluster that does not serve, and says why it does not.
func (l *Lab) WhyUnwell(c *live.Cluster) error {
	result := l.Judge(engine.Input{}, c.Stop())
	if violation, found := result.Violation(""); found {
		return errors.New(violation.Title + "\n" + violation.Evidence)
	}
	return errors.New(result.Inconclusive)
}

// CheckSize refuses a number of nodes that a user gave. Zero means the default.
func CheckSize(nodes int) error {
	if nodes < 0 || nodes > system.MaxNodes {
		return exit.Inputf("a cluster has from 1 to %d nodes, not %d", system.MaxNodes, nodes)
	}
	return nil
}
