package experiments

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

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

// A Schedule is the part of a plan that is left to run.
type Schedule struct {
	Plan string `json:"plan"`
	Out  string `json:"out"`
	// Pieces counts those chosen, and Finished those of them that earlier runs completed.
	Pieces   int `json:"pieces"`
	Finished int `json:"finished"`
	// Todo has the folder of each other piece, in the order that they run.
	Todo []string `json:"todo"`
	// ExpectedSeconds assumes two cores, and that no campaign finds its bug early. It leaves out the
	// builds, which take ExpectedBuildSeconds if none is in the cache.
	ExpectedSeconds      float64 `json:"expected_seconds"`
	Builds               int     `json:"builds"`
	ExpectedBuildSeconds float64 `json:"expected_build_seconds"`
	// Skipped lists the targets that need a checkout and were given none.
	Skipped []string `json:"skipped"`

	plan    *Plan
	options Options
	todo    []piece
}

// Schedule works out what is left to run. It builds nothing, and writes only to the cache.
func (p *Plan) Schedule(ctx context.Context, options Options) (*Schedule, error) {
	all := p.pieces()
	if err := p.checkOptions(&options, all); err != nil {
		return nil, err
	}
	s := &Schedule{Plan: p.name, Out: options.Out, Todo: []string{}, Skipped: []string{}, plan: p, options: options}
	type source struct {
		target string
		ofBug  bool
	}
	subjects, builds := map[source]subject{}, map[string]bool{}
	// Shards are dealt before anything is left out, so that they agree whatever each machine leaves out.
	for position, c := range all {
		if !options.Shard.has(position) || (len(options.Only) > 0 && !slices.Contains(options.Only, c.Name)) {
			continue
		}
		if name := c.checkoutName(); name != "" && options.Checkouts[name] == "" {
			if !slices.Contains(s.Skipped, name) {
				s.Skipped = append(s.Skipped, name)
			}
			continue
		}
		from := source{c.target, c.bug != nil}
		if _, known := subjects[from]; !known {
			found, err := c.findSubject(ctx, options.Checkouts)
			if err != nil {
				return nil, err
			}
			for _, other := range subjects {
				if other.label == found.label && other.Target != found.Target && !other.release && !found.release {
					return nil, exit.Inputf("the results would call both %s and %s %q, and pool their runs; give each a conan.yaml with a \"name\" of its own", other.Target, found.Target, found.label)
				}
			}
			subjects[from] = found
		}
		c.subject, c.position = subjects[from], position
		s.Pieces++
		if finished, err := s.finished(c); err != nil {
			return nil, err
		} else if finished {
			s.Finished++
			continue
		}
		s.todo, s.Todo = append(s.todo, c), append(s.Todo, c.dir)
		s.ExpectedSeconds += c.expected().Seconds()
		for _, build := range c.builds() {
			builds[build] = true
		}
	}
	s.Builds, s.ExpectedBuildSeconds = len(builds), float64(len(builds))*buildTime.Seconds()
	return s, nil
}

func (p *Plan) checkOptions(options *Options, all []piece) (err error) {
	options.Out = cmp.Or(options.Out, filepath.Join("conan-out", p.name))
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
	for _, c := range all {
		if c.bug == nil {
			named[c.target] = true
		} else if c.bug.NeedsClone() {
			named[c.bug.System] = true
		}
	}
	for name := range options.Checkouts {
		if !named[name] {
			return exit.Inputf("--target: the plan %s has no target %q; %s", p.name, name, suggest.Hint(name, slices.Sorted(maps.Keys(named))))
		}
	}
	return nil
}

// String says what will run, and for how long.
func (s *Schedule) String() string {
	text := fmt.Sprintf("Plan %s: %d of %d pieces to run", s.Plan, len(s.todo), s.Pieces)
	if len(s.todo) > 0 {
		text += fmt.Sprintf(", in about %s on two cores, less if bugs are found early.\nBuilds: %d, which add about %s unless they are cached",
			roughly(s.ExpectedSeconds), s.Builds, roughly(s.ExpectedBuildSeconds))
	}
	for _, name := range s.Skipped {
		text += fmt.Sprintf(".\nSkipping %s, which needs a checkout: pass --target %s=DIR", name, name)
	}
	return text + ".\n"
}

func roughly(seconds float64) string {
	switch span := time.Duration(seconds) * time.Second; {
	case span < 2*time.Minute:
		return fmt.Sprintf("%.0f s", seconds)
	case span < 3*time.Hour:
		return fmt.Sprintf("%.0f min", span.Minutes())
	default:
		return fmt.Sprintf("%.1f h", span.Hours())
	}
}
