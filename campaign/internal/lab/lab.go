// Package lab builds a target, runs rounds of it on an engine, side by side, and judges their records.
// It imports the engines, targets, instrument, discover and the packages under internal.
package lab

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live"
	"conan.example/conan/campaign/internal/engine/simulated"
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
	Choice
	// WhyLive says why the engine is not the simulation.
	WhyLive string
	// Oracles names the opt-in oracles to run beside the others.
	Oracles []string
	// Jobs is how many rounds run side by side.
	Jobs     int
	Contract check.Contract
}

// Options describe a lab. A zero field takes its default.
type Options struct {
	Source Source
	System *system.System
	// Timing is by default the system's stock timing in the simulation, and its short one when live.
	Timing system.Timing
	Wish
	Oracles []string
	Jobs    int
	// Plain leaves all points and hooks out of the build.
	Plain bool
	// Debuggable keeps the debug information in it.
	Debuggable bool
	Display    *progress.Display
}

// build builds the target for an engine.
func build(ctx context.Context, o Options, choice Choice) (*Lab, error) {
	if choice.Exact() {
		o.Timing = cmp.Or(o.Timing, o.System.StockTiming)
	}
	o.Timing = cmp.Or(o.Timing, o.System.Timing)
	options, err := o.Source.BuildOptions()
	if err != nil {
		return nil, err
	}
	// At the timers that the system ships with, no timing patch belongs in the build.
	stock := o.Timing.Election == o.System.StockTiming.Election && o.Timing.Election != o.System.Timing.Election
	options.Progress, options.Stock, options.Simulated = o.Display, stock, choice.Exact()
	options.Plain, options.Debuggable = o.Plain, o.Debuggable
	build, err := instrument.Compile(ctx, o.System.Recipe, options)
	if err != nil {
		return nil, err
	}
	l := &Lab{Target: engine.NewTarget(o.System, build), Source: o.Source, Build: build, Timing: o.Timing, Choice: choice, Oracles: o.Oracles, Jobs: cmp.Or(o.Jobs, choice.defaultJobs())}
	if l.Helpers, err = instrument.CompileHelpers(ctx, o.System.Helpers, options); err != nil {
		return nil, err
	}
	l.Engine, l.Contract = l.live(), check.Contract{
		Operations: o.System.Operations, Consistency: o.System.Consistency, TimedOutWrites: slices.Contains(o.Oracles, check.TimedOutWrites),
		FatalLogs: o.System.FatalLogs, ExpectedLogs: o.System.ExpectedLogs, LeavingLogs: o.System.LeavingLogs,
		LossErrors: o.System.LossErrors, AnyErrorExpected: o.System.AnyErrorExpected,
		HasOracle: o.System.Oracle != nil, HasRaceDetector: build.HasRaceDetector(),
		HasHooks: build.Library != "", HasGoHooks: build.Library != "" && o.System.Recipe.Rule == nil,
	}
	if choice.Exact() {
		if build.Library == "" && !o.Plain {
			l.HookWrites()
		}
		l.Points = append(l.Points, fault.DiskMarkers()...)
		l.Engine, err = simulated.New(ctx, l.Target, o.Display)
	}
	return l, err
}

// Input returns the input of a round with no faults and the default workload.
func (l *Lab) Input(nodes int) engine.Input {
	return engine.Input{Nodes: nodes, Profile: engine.DefaultProfile, Timing: l.Timing, Workload: workload.Settings{}.WithDefaults(l.Timing.Election)}
}

func (l *Lab) live() live.Engine { return live.Engine{Target: l.Target, Network: l.Network} }

// Judge holds a record to the target's contract.
func (l *Lab) Judge(input engine.Input, played *record.Round) *Result {
	return &Result{Lab: l, Input: input, Round: played, Verdict: check.Judge(check.Round{Contract: l.Contract, Round: played})}
}

// Start starts a cluster of a live lab, for a caller with calls and faults of its own.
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
	return nil, cmp.Or(ctx.Err(), l.WhyUnwell(c.Stop()))
}

// An Objection is an oracle's violation, as the reason that a cluster did not serve.
type Objection struct{ Violation check.Violation }

func (o Objection) Error() string { return o.Violation.Title + "\n" + o.Violation.Evidence }

// WhyUnwell says why a cluster did not serve. The error may be an Objection.
func (l *Lab) WhyUnwell(played *record.Round) error {
	result := l.Judge(engine.Input{}, played)
	if violation, found := result.Violation(""); found {
		return Objection{violation}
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
