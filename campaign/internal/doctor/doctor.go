// Package doctor tries each thing that a campaign needs, and says what is wrong. It imports
// lab, trace, the live engine, workload, fault and the packages under internal.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"conan.example/conan/campaign/internal/engine"

	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

// Options say what to examine. A zero field takes its default.
type Options struct {
	lab.Source
	Nodes int
	// Engine is "auto", "sim" or "live", and Network "auto", "packet" or "proxy".
	Engine, Network string
	Progress        io.Writer
}

// A Diagnosis lists the checks that were made. Those that depend on a failed one are left out.
type Diagnosis struct {
	Target string  `json:"target"`
	Ready  bool    `json:"ready"`
	Checks []Check `json:"checks"`
	// Judged names what a campaign will judge, and ChecksOff what it cannot on this target.
	Judged    []string        `json:"judged"`
	ChecksOff []results.Check `json:"checks_off"`
}

// A Check is one thing that a campaign needs.
type Check struct {
	Name string `json:"name"`
	// Status is "ok", "warning" if a campaign runs but tests less, or "failed".
	Status string `json:"status"`
	Detail string `json:"detail"`
}

// A limitation is a problem that a campaign can live with.
type limitation struct{ error }

func limitedf(format string, args ...any) error { return limitation{fmt.Errorf(format, args...)} }

// note records a check, and reports whether it did not fail.
func (d *Diagnosis) note(name string, check func() (string, error)) bool {
	detail, err := check()
	status := "ok"
	if _, mild := errors.AsType[limitation](err); mild {
		status, detail = "warning", err.Error()
	} else if err != nil {
		status, detail, d.Ready = "failed", err.Error(), false
	}
	d.Checks = append(d.Checks, Check{name, status, detail})
	return status != "failed"
}

// Run checks this machine, then builds the target and boots it once. If a check fails it returns an
// error beside the diagnosis.
func Run(ctx context.Context, options Options) (*Diagnosis, error) {
	if err := lab.CheckSize(options.Nodes); err != nil {
		return nil, err
	}
	target, err := options.Resolve("")
	if err != nil {
		return nil, err
	}
	wish := lab.Wish{Engine: options.Engine, Network: options.Network}
	if err := wish.Check(); err != nil {
		return nil, err
	}
	choice, err := network.Choose(options.Network)
	if err != nil {
		return nil, err
	}
	display := progress.New(options.Progress)
	d := &Diagnosis{Target: target.Target, Ready: true, Judged: []string{}, ChecksOff: []results.Check{}}
	d.note("machine", checkMachine)
	d.note("network", func() (string, error) { return choice.String(), nil })
	if target.Recipe.Binary == "" {
		d.note("go", func() (string, error) { return checkGo(ctx) })
	}
	var l *lab.Lab
	var buildErr error
	if d.Ready && d.note("build", func() (string, error) {
		byHand := lab.Wish{Engine: string(engine.Live), Network: options.Network, Quiet: true}
		if l, buildErr = lab.Open(ctx, lab.Options{Source: options.Source, System: target, Wish: byHand, Display: display}); buildErr != nil {
			return "", buildErr
		}
		if len(l.Build.Points) == 0 {
			return "", limitedf("%s has no state change points, so the search gets no feedback", target.Name)
		}
		return fmt.Sprintf("%s, with %d state change points", target.Name, len(l.Build.Points)), nil
	}) {
		input := l.Input(cmp.Or(options.Nodes, target.Nodes))
		display.Logf("Booting %d nodes of %s", input.Nodes, target.Name)
		wish.Quiet = true
		forCampaign := lab.Options{Source: options.Source, System: target, Wish: wish, Display: display}
		if slowBoot := examine(ctx, d, l, input); d.Ready {
			display.Logf("Trying the engine that a campaign will use")
			d.note("engine", func() (string, error) { return checkEngine(ctx, forCampaign, input.Nodes) })
		} else if slowBoot && servesInSimulation(ctx, forCampaign, input.Nodes) {
			// Real timers can be too short for a busy machine, where virtual ones are not.
			last := &d.Checks[len(d.Checks)-1]
			last.Status, d.Ready = "warning", true
			last.Detail = "a simulated cluster serves, so a campaign can run. A live one did not, so the other checks were not made:\n" + last.Detail
		}
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case exit.Code(buildErr) == exit.BadInput:
		return nil, buildErr
	case !d.Ready:
		return d, fmt.Errorf("%s is not ready for a campaign", target.Name)
	}
	return d, nil
}

// checkEngine says which engine a campaign will take. The checks before it are made live, where a cluster can be tried step by step.
func checkEngine(ctx context.Context, options lab.Options, nodes int) (string, error) {
	l, err := lab.Open(ctx, options)
	if err != nil {
		return "", err
	}
	if !l.Exact() {
		return fmt.Sprintf("live (%s)", l.WhyLive), nil
	}
	first, second := l.Engine.Run(ctx, l.Input(nodes)), l.Engine.Run(ctx, l.Input(nodes))
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	if !first.Booted {
		return "", fmt.Errorf("a simulated cluster does not serve: %w", l.WhyUnwell(first))
	}
	if first.Digest != second.Digest {
		return "", limitedf("sim, but two runs of one round differed, so a finding may not replay exactly; docs/simulation.md lists the causes")
	}
	return "sim; a round ran twice with the same digest", nil
}

func servesInSimulation(ctx context.Context, options lab.Options, nodes int) bool {
	if options.System.LiveOnly != "" {
		return false
	}
	l, err := lab.Open(ctx, options)
	if err != nil || !l.Exact() {
		return false
	}
	played := l.Engine.Run(ctx, l.Input(nodes))
	return played != nil && played.Booted
}

func checkMachine() (string, error) {
	dir, err := child.Scratch()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s, %d cores; nodes keep their data under %s", runtime.GOOS, runtime.GOMAXPROCS(0), filepath.Dir(filepath.Dir(dir))), os.Remove(dir)
}

func checkGo(ctx context.Context) (string, error) {
	output, err := exec.CommandContext(ctx, "go", "env", "GOVERSION", "CGO_ENABLED").Output()
	if err != nil {
		return "", fmt.Errorf("building the target needs the go command on PATH: %w", err)
	}
	version, cgo, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if cgo != "1" {
		return "", limitedf("%s, without cgo; a target that has C in it needs a C compiler and CGO_ENABLED=1", version)
	}
	return version + ", with cgo", nil
}
