// Package campaign is the round loop: it builds a target, asks a strategy for sequences, runs each on a
// cluster, and saves the results and findings. It imports its own sub-packages and the packages under internal.
package campaign

import (
	"cmp"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/search"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
)

// DefaultRounds is where a campaign ends if it is given neither rounds nor time.
const DefaultRounds = 100

const maxSteps = 12

// Options describe a campaign. A zero field takes its default.
type Options struct {
	Source

	// At most one of these three replaces the default search.
	Baseline        string
	Strategy        fuzz.Strategy
	StrategyCommand []string
	// StrategyName labels the results of Strategy or StrategyCommand.
	StrategyName string
	Search       fuzz.Settings

	// Profile is "default", or "paper" for the paper's method and nothing more.
	Profile string
	// Faults are the kinds allowed. Nil means all of the profile's, and empty means none.
	Faults []fault.Kind
	// Oracles names the opt-in oracles to run.
	Oracles []string
	// Corpus has the folders of earlier campaigns, whose seeds take every second round until they run out.
	Corpus []string
	Seed   *int64
	// Nodes fixes the size of every cluster. Without it, some rounds take the target's smaller sizes.
	Nodes int
	Jobs  int
	// Engine is "auto", "sim" or "live". Network is the live engine's back end: "auto", "packet" or "proxy".
	Engine, Network string

	// The campaign ends at the first of these limits. Rounds and time of earlier runs count.
	Rounds int
	Time   time.Duration
	// StopAt ends the campaign at the first finding that it accepts.
	StopAt func(results.Finding) bool

	// Known is a file of findings that neither stop the campaign nor count as new.
	Known string
	// Strict lets byzantine findings count like the others: they are shrunk, and fail in JUnit.
	Strict bool
	// JUnit is a file to write the findings to, for a CI server.
	JUnit string
	// NoShrink leaves new findings as they were found. ShrinkTime bounds the shrinking of them all.
	NoShrink   bool
	ShrinkTime time.Duration

	// Out is the folder for results. It must be new or empty, unless Resume is set.
	Out    string
	Resume bool
	Labels results.Labels
	// TargetLabel, ReplaceLabel and PointsLabel stand in the results for paths that only this machine has.
	TargetLabel, ReplaceLabel, PointsLabel string
	// Progress gets a bar if it is a terminal, and else plain lines.
	Progress io.Writer
}

// settle checks the options, and fills in the defaults that do not depend on the target.
func (o *Options) settle() (err error) {
	if o.Profile, err = engine.ChooseProfile(o.Profile); err != nil {
		return exit.Inputf("%w", err)
	}
	if o.Baseline != "" {
		if o.Baseline, err = suggest.Choose("baseline", o.Baseline, Baselines()); err != nil {
			return exit.Inputf("%w", err)
		}
	}
	if o.Oracles, err = check.ChooseOracles(o.Oracles); err != nil {
		return exit.Inputf("%w", err)
	}
	own := o.ownStrategy()
	switch {
	case (own && o.Baseline != "") || (o.Strategy != nil && len(o.StrategyCommand) > 0):
		return exit.Inputf("give one strategy: a baseline, or your own")
	case o.ShrinkTime < 0:
		return exit.Inputf("the time for shrinking cannot be negative")
	case o.Rounds < 0 || o.Time < 0:
		return exit.Inputf("rounds and time cannot be negative")
	case o.Jobs < 0 || o.Jobs > lab.MaxJobs:
		return exit.Inputf("jobs must be from 1 to %d, not %d", lab.MaxJobs, o.Jobs)
	case min(o.Search.InitialSeeds, o.Search.BankSize, o.Search.Tournament, o.Search.SeedUses) < 0:
		return exit.Inputf("the search's settings cannot be negative")
	case math.IsNaN(o.Search.Threshold) || math.IsInf(o.Search.Threshold, 0):
		return exit.Inputf("the threshold must be a finite number")
	case slices.Contains(search.Ablations(), o.Baseline) && o.Profile == engine.PaperProfile:
		return exit.Inputf("%s is a variant of the default search, which the paper's profile does not use", o.Baseline)
	case len(o.Corpus) > 0 && o.Profile == engine.PaperProfile:
		return exit.Inputf("the paper profile starts from random seeds, so it takes no corpus")
	case own && search.IsBuiltIn(o.StrategyName):
		return exit.Inputf("%q is the name of a built-in strategy; give yours another", o.StrategyName)
	case own:
		o.StrategyName = cmp.Or(o.StrategyName, "custom")
	default:
		o.StrategyName = cmp.Or(o.Baseline, search.Default)
	}
	if err := cmp.Or(lab.CheckSize(o.Nodes), o.settleFaults()); err != nil {
		return err
	}
	if o.Seed == nil {
		// Small enough to type, and to survive a JSON reader that has only floats.
		o.Seed = new(rand.Int64N(1e9))
	}
	if o.Rounds == 0 && o.Time == 0 {
		o.Rounds = DefaultRounds
	}
	o.Search = o.Search.WithDefaults()
	return nil
}

func (o *Options) settleFaults() error {
	allowed := fault.Kinds()
	switch {
	case o.Baseline == "jepsen":
		// A Jepsen-style nemesis is defined by its own faults, under either profile.
		allowed = []fault.Kind{fault.Restart, fault.Partition, fault.Pause}
	case o.Profile == engine.PaperProfile:
		allowed = fault.PaperKinds()
	}
	if o.Faults == nil {
		o.Faults = allowed
		return nil
	}
	asked := o.Faults
	o.Faults = slices.DeleteFunc(slices.Clone(allowed), func(kind fault.Kind) bool { return !slices.Contains(asked, kind) })
	switch {
	case o.Baseline == "jepsen" && len(asked) > 0 && len(o.Faults) == 0:
		return exit.Inputf("the Jepsen-style baseline has only the faults %s", join(allowed))
	case o.Baseline != "jepsen" && slices.ContainsFunc(asked, func(kind fault.Kind) bool { return !slices.Contains(allowed, kind) }):
		return exit.Inputf("the %s profile has only the faults %s", o.Profile, join(allowed))
	}
	return nil
}

func (o *Options) ownStrategy() bool { return o.Strategy != nil || len(o.StrategyCommand) > 0 }

// sizesOf returns the sizes that clusters take, the largest first.
func (o *Options) sizesOf(target *system.System) []int {
	switch {
	case o.Nodes != 0:
		return []int{o.Nodes}
	case o.Profile == engine.PaperProfile || o.ownStrategy():
		return []int{target.Nodes}
	}
	sizes := append([]int{target.Nodes}, target.SmallerSizes...)
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return slices.Compact(sizes)
}
