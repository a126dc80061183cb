// Package experiments runs plans: campaigns and timings, cut into pieces that each fill a folder of
// results. It imports campaign, targets, results, its own sub-packages and the helpers under internal.
package experiments

import (
	"context"
	"embed"
	"fmt"
	"slices"
	"strings"

	"conan.example/conan/experiments/internal/batch"
	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
)

//go:embed plans/*.yaml quality/points/*.yaml
var builtIn embed.FS

// BuiltIn lists the plans that need no file.
func BuiltIn() []string { return plan.BuiltIn(builtIn) }

type (
	// Options choose what part of a plan to run, and where.
	Options = plan.Options
	// Slurm says how Slurm is to run a plan.
	Slurm = batch.Slurm
	// An IndexedJob says how Kubernetes is to run a plan.
	IndexedJob = batch.IndexedJob
)

// Manifest returns the Kubernetes job that runs a built-in plan or a plan file, as YAML.
func Manifest(name string, job IndexedJob, options Options) (string, error) {
	p, err := plan.Load(builtIn, name)
	if err != nil {
		return "", err
	}
	return job.Manifest(p, options)
}

// A piece is a piece of the plan with the system that it runs on.
type piece struct {
	plan.Piece
	subject subject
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

	plan    *plan.Plan
	options Options
	todo    []piece
}

// Prepare reads a built-in plan or a plan file, and works out what is left to run. It builds nothing, and
// writes only to the cache.
func Prepare(ctx context.Context, name string, options Options) (*Schedule, error) {
	p, err := plan.Load(builtIn, name)
	if err != nil {
		return nil, err
	}
	if err := p.CheckOptions(&options); err != nil {
		return nil, err
	}
	s := &Schedule{Plan: p.Name, Out: options.Out, Todo: []string{}, Skipped: []string{}, plan: p, options: options}
	type source struct {
		target string
		ofBug  bool
	}
	subjects, builds := map[source]subject{}, map[string]bool{}
	// Shards are dealt before anything is left out, so that they agree whatever each machine leaves out.
	for _, planned := range p.Pieces() {
		c := piece{Piece: planned}
		if !options.Shard.Has(c.Position) || (len(options.Only) > 0 && !slices.Contains(options.Only, c.Name)) {
			continue
		}
		if name := c.CheckoutName(); name != "" && options.Checkouts[name] == "" {
			if !slices.Contains(s.Skipped, name) {
				s.Skipped = append(s.Skipped, name)
			}
			continue
		}
		from := source{c.Target, c.Bug != nil}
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
		c.subject = subjects[from]
		s.Pieces++
		if finished, err := s.finished(c); err != nil {
			return nil, err
		} else if finished {
			s.Finished++
			continue
		}
		s.todo, s.Todo = append(s.todo, c), append(s.Todo, c.Dir)
		s.ExpectedSeconds += c.expected().Seconds()
		for _, build := range c.builds() {
			builds[build] = true
		}
	}
	s.Builds, s.ExpectedBuildSeconds = len(builds), float64(len(builds))*buildTime.Seconds()
	return s, nil
}

// Submit hands what is left to Slurm as a job array, or in a dry run only returns the array. It returns the
// array also beside the error for skipped targets.
func (s *Schedule) Submit(ctx context.Context, slurm Slurm, dryRun bool) (*batch.JobArray, error) {
	var left []plan.Piece
	for _, c := range s.todo {
		left = append(left, c.Piece)
	}
	array, err := slurm.JobArray(s.plan, s.options, left)
	if err != nil || dryRun {
		return array, err
	}
	if err := array.Submit(ctx); err != nil {
		return nil, err
	}
	return array, s.skippedError()
}

// skippedError keeps a plan that left out a target from passing for one that measured it.
func (s *Schedule) skippedError() error {
	if len(s.Skipped) == 0 {
		return nil
	}
	return fmt.Errorf("could not test %s without a checkout; pass --target %s=DIR, or choose other experiments with --only", strings.Join(s.Skipped, " and "), s.Skipped[0])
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
