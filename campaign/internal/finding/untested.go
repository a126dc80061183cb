package finding

import (
	"errors"
	"fmt"
	"slices"

	"conan.example/conan/internal/results"
	"conan.example/conan/internal/system"
)

// Coverage says what was judged.
type Coverage struct {
	// Checks ran in at least one round, and ChecksOff in none.
	Checks    []string        `json:"checks"`
	ChecksOff []results.Check `json:"checks_off"`
}

// A Demand is what some rounds must have done, beside being judged, to count as a pass.
type Demand struct {
	// Faults says that one must have fired, if any sequence had a step.
	Faults bool
	// NodesPerServer is 1, or the size of the cluster if only its leader serves. Zero asks nothing of the calls.
	NodesPerServer int
}

// Untested returns an error if the rounds found nothing new and are too poor to count as a pass.
func (t *Tally) Untested(wanted Demand) error {
	missed := slices.IndexFunc(t.checks, func(c results.Check) bool { return c.Required && c.Why != "" })
	switch {
	case t.Stopped, slices.ContainsFunc(t.Findings, func(f Finding) bool { return !f.Byzantine }):
	case t.proposed == 0 && len(t.KnownFindings) > 0:
		return errors.New("could not test: a known finding stops the cluster before any fault")
	case t.proposed == 0:
		return errors.New("could not test: the strategy proposed no sequence")
	case results.TooManyInconclusive(t.Inconclusive, t.Rounds):
		return fmt.Errorf("could not test: %d of %d rounds were inconclusive; the last because %s", t.Inconclusive, t.Rounds, t.LastReason)
	case missed >= 0:
		return fmt.Errorf("could not test: the check %q ran in no round, because %s", t.checks[missed].Name, t.checks[missed].Why)
	case wanted.Faults && t.steps > 0 && t.Fired() == 0:
		return fmt.Errorf("could not test: no fault fired in %d rounds", t.Rounds)
	case wanted.NodesPerServer > 0:
		return t.Calls.TooFew(wanted.NodesPerServer)
	}
	return nil
}

// NodesPerServer returns that field of a Demand.
func NodesPerServer(target *system.System, nodes int) int {
	if target.LeaderOnly {
		return nodes
	}
	return 1
}
