package seqfile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/system"
)

// Options say how to run a file. A zero field takes its default.
type Options struct {
	// Source.Target overrides the file's.
	lab.Source
	File string
	// Jobs is how many runs go side by side.
	Jobs int
	// Engine is "sim" or "live", and Network "packet" or "proxy". Empty or "auto" means the file's, if this machine allows it.
	Engine, Network string
	// Stock runs with the timers that the target ships with, and stretches the file's times to match.
	Stock bool
	// Debuggable builds the target with its debug information.
	Debuggable bool
	Progress   io.Writer
}

// Open reads a file, fills in its defaults, and builds the lab that runs it.
func Open(ctx context.Context, o Options, display *progress.Display) (*File, *lab.Lab, error) {
	if o.Jobs < 0 || o.Jobs > lab.MaxJobs {
		return nil, nil, exit.Inputf("jobs must be from 1 to %d", lab.MaxJobs)
	}
	file, err := Read(o.File)
	if err != nil {
		return nil, nil, err
	}
	target, err := o.Resolve(file.Target)
	if err != nil && o.Target == "" && file.Target != "" {
		err = file.Errorf("target", "%w", err)
	}
	if err == nil {
		err = file.fit(target, o.Stock)
	}
	if err != nil {
		return nil, nil, err
	}
	if len(file.Replace) > 0 && len(o.Replace) == 0 {
		display.Logf("The file was saved with --replace %q; this replay runs without it", file.Replace[0])
	}
	if file.Points != "" && o.Points == "" {
		display.Logf("The file was saved with --points %q; this replay uses the static points", file.Points)
	}
	o.Race = o.Race || file.Race
	l, err := lab.Open(ctx, lab.Options{
		Source: o.Source, System: target, Timing: file.Timing, Oracles: file.Oracles, Jobs: o.Jobs, Debuggable: o.Debuggable, Display: display,
		Wish: lab.Wish{Engine: o.Engine, Network: o.Network, Earlier: lab.Choice{Kind: file.Engine, Network: file.Network}, Paper: file.Profile == engine.PaperProfile},
	})
	if err != nil {
		return nil, nil, err
	}
	if i := slices.IndexFunc(file.Sequence, func(s fault.Step) bool { return s.Kind == fault.OnTrigger && s.Trigger.Point == "" }); i >= 0 && len(l.Messages) == 0 {
		return nil, nil, file.Errorf(fmt.Sprint("sequence.", i), "no hook rule fits %s, so no trigger on a message can match", target.Name)
	}
	if i := slices.IndexFunc(file.Sequence, func(s fault.Step) bool { return s.Trigger.Group != "" }); i >= 0 && !target.Recipe.Rule.NamesGroups() {
		return nil, nil, file.Errorf(fmt.Sprint("sequence.", i), "no hook rule names the Raft groups of %s, so a trigger on a group cannot match", target.Name)
	}
	if i := slices.IndexFunc(file.Sequence, func(s fault.Step) bool { return s.Kind.NeedsSimulation() }); i >= 0 && !l.Exact() {
		return nil, nil, file.Errorf(fmt.Sprint("sequence.", i), "%s needs the simulation engine, and this run is live (%s)", file.Sequence[i].Kind, l.WhyLive)
	}
	return file, l, cmp.Or(file.validate(file.Nodes, l.Messages), file.locate(file.Sequence.ValidatePoints(l.Points)))
}

// fit fills in the target's defaults, and checks all that does not depend on its build.
func (f *File) fit(target *system.System, stock bool) error {
	if stock {
		if target.StockTiming == target.Timing {
			return exit.Inputf("--stock: %s does not say what timers it ships with; add timing.stock to its conan.yaml", target.Name)
		}
		f.Timing.Election = cmp.Or(f.Timing.Election, target.Timing.Election)
		f.Input = f.At(target.StockTiming)
	}
	f.Timing = system.Timing{Heartbeat: cmp.Or(f.Timing.Heartbeat, target.Timing.Heartbeat), Election: cmp.Or(f.Timing.Election, target.Timing.Election)}
	if i := slices.IndexFunc(f.Sequence, func(s fault.Step) bool { return s.Kind == fault.Replace }); i >= 0 && target.Membership == nil {
		return f.Errorf(fmt.Sprint("sequence.", i), "%s does not say how a member leaves and joins; add replace to its conan.yaml", target.Name)
	}
	f.Nodes, f.Workload = cmp.Or(f.Nodes, target.Nodes), f.Workload.WithDefaults(f.Timing.Election)
	return cmp.Or(f.validate(f.Nodes, nil), f.checkKnobs(target), f.locate(f.Workload.OfferedBy(target.Operations)))
}
