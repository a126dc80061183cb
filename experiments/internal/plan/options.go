package plan

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
)

// Options choose what part of a plan to run, and where.
type Options struct {
	// Out is the folder for results, by default one under conan-out. Pieces that are finished there are not run again.
	Out   string
	Shard Shard
	// Only names the experiments to run. Empty means all.
	Only []string
	// Checkouts maps a target's name in the plan to the folder to build it from.
	Checkouts map[string]string
	// Jobs is the number of clusters side by side in a campaign, or 0 for the default.
	Jobs     int
	Progress io.Writer
}

// CheckOptions refuses options that do not fit the plan, and fills in the default output folder.
func (p *Plan) CheckOptions(options *Options) (err error) {
	options.Out = cmp.Or(options.Out, filepath.Join("conan-out", p.Name))
	if info, err := os.Stat(options.Out); err == nil && !info.IsDir() {
		return exit.Inputf("%s is a file; --out takes a folder", options.Out)
	}
	var names []string
	for _, e := range p.experiments {
		names = append(names, e.Name)
	}
	options.Only = slices.Clone(options.Only)
	for i, name := range options.Only {
		if options.Only[i], err = suggest.Choose("experiment", name, names); err != nil {
			return exit.Inputf("--only: %w", err)
		}
	}
	named := map[string]bool{}
	for _, c := range p.Pieces() {
		if c.Bug == nil {
			named[c.Target] = true
		} else if c.Bug.NeedsClone() {
			named[c.Bug.System] = true
		}
	}
	for name := range options.Checkouts {
		if !named[name] {
			return exit.Inputf("--target: the plan %s has no target %q; %s", p.Name, name, suggest.Hint(name, slices.Sorted(maps.Keys(named))))
		}
	}
	return nil
}

// Arguments gives the command line of any shard, but for its --shard.
func (o Options) Arguments(plan, out string) []string {
	args := []string{"experiment", plan, "--out=" + out}
	if len(o.Only) > 0 {
		args = append(args, "--only="+strings.Join(o.Only, ","))
	}
	if o.Jobs > 0 {
		args = append(args, fmt.Sprint("--jobs=", o.Jobs))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Checkouts)) {
		args = append(args, "--target="+name+"="+o.Checkouts[name])
	}
	return args
}
