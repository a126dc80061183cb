package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/sim"
)

// A Choice is the engine that rounds run on.
type Choice struct {
	Kind engine.Kind `json:"engine"`
	// Network is the live engine's back end.
	Network network.Backend `json:"network"`
}

// Exact reports whether the same input always gives the same run.
func (c Choice) Exact() bool { return c.Kind == engine.Sim }

// defaultJobs gives each core two live rounds, since those wait for timers about half of their time.
func (c Choice) defaultJobs() int {
	if c.Exact() {
		return min(MaxJobs, runtime.GOMAXPROCS(0))
	}
	return min(16, 2*runtime.GOMAXPROCS(0))
}

// A Wish is all that bears on the choice of an engine, beside the target.
type Wish struct {
	// Engine and Network are as the user typed them. Empty means "auto".
	Engine, Network string
	// Earlier is the choice of the run that is being repeated or resumed.
	Earlier Choice
	// Paper says that the rounds have the paper's profile.
	Paper bool
	// Quiet leaves it to the caller to say what was chosen.
	Quiet bool
}

// Check returns what is wrong with the user's words.
func (w Wish) Check() error {
	_, _, err := w.prefer()
	return err
}

// OnlyLive is the wish of a caller that drives a cluster by hand.
var OnlyLive = Wish{Engine: string(engine.Live), Quiet: true}

// Open chooses an engine, says which, and builds the target for it.
func Open(ctx context.Context, o Options) (*Lab, error) {
	asked, whyLive, err := o.prefer()
	if err != nil {
		return nil, err
	}
	if whyLive == "" {
		l, obstacle, err := openSimulated(ctx, o, asked)
		switch {
		case err != nil:
			return nil, err
		case obstacle == "":
			o.announce("Engine: sim (real processes on a virtual clock; every round repeats exactly)")
			return l, nil
		case asked == engine.Sim:
			return nil, fmt.Errorf("cannot simulate %s: %s; use --engine live", o.System.Name, obstacle)
		}
		whyLive = fmt.Sprintf("%s cannot be simulated: %s", o.System.Name, obstacle)
	}
	backend, err := network.ChooseAgain(o.Network, o.Earlier.Network)
	if err != nil {
		return nil, err
	}
	o.announce("Engine: live (%s)\nNetwork: %s", whyLive, backend)
	l, err := build(ctx, o, Choice{engine.Live, backend.Backend})
	if err == nil {
		l.WhyLive = whyLive
	}
	return l, err
}

func (o Options) announce(format string, args ...any) {
	if !o.Quiet {
		o.Display.Logf(format, args...)
	}
}

// prefer returns the engine that the user asked for, and why the simulation is not to be tried, if it is not.
func (w Wish) prefer() (asked engine.Kind, whyLive string, err error) {
	asked, engineErr := engine.ParseKind(w.Engine)
	backend, networkErr := network.ParseBackend(w.Network)
	switch err := cmp.Or(engineErr, networkErr); {
	case err != nil:
		return "", "", exit.Inputf("%w", err)
	case asked == engine.Sim && backend != network.Auto:
		return "", "", exit.Inputf("--network is for the live engine; the simulation has a network of its own")
	case asked == engine.Live:
		whyLive = "as asked"
	case asked == engine.Sim:
	case backend != network.Auto:
		whyLive = "--network asks for it"
	case w.Earlier.Exact():
	case w.Earlier != Choice{}:
		whyLive = "as recorded"
	case w.Paper:
		whyLive = "the paper's profile runs live unless you give --engine sim"
	}
	return asked, whyLive, nil
}

// openSimulated returns a lab, or else what stands in the way of the simulation.
func openSimulated(ctx context.Context, o Options, asked engine.Kind) (l *Lab, obstacle string, err error) {
	const needsThreads = "the race detector needs real threads"
	switch {
	case o.System.LiveOnly != "":
		return nil, o.System.LiveOnly, nil
	case o.Source.Race:
		return nil, needsThreads, nil
	}
	l, err = build(ctx, o, Choice{Kind: engine.Sim})
	if unsupported, ok := errors.AsType[*sim.UnsupportedError](err); ok {
		return nil, unsupported.Reason, nil
	}
	// GOFLAGS can turn the detector on too.
	if err == nil && l.Contract.HasRaceDetector {
		return nil, needsThreads, nil
	}
	if err != nil || asked == engine.Sim || o.Earlier.Exact() {
		return l, "", err
	}
	// Only a run shows whether the program needs something that the simulation lacks.
	input := l.Input(o.System.Nodes)
	input.Workload.Duration = input.Timing.Election
	// A boot that fails only now and then is the program's own doing, and is left for the rounds to judge.
	const tries = 3
	for schedule := range tries {
		switch played := l.Engine.Run(ctx, l.Reschedule(input, schedule)); {
		case played == nil:
			return nil, "", ctx.Err()
		case played.Failure != "":
			return nil, strings.TrimPrefix(played.Failure, "cannot simulate: "), nil
		case played.OracleError != "":
			return nil, "its oracle command failed there: " + played.OracleError, nil
		case played.Booted:
			return l, "", nil
		}
	}
	return nil, "a simulated cluster did not serve, which --engine sim looks into", nil
}
