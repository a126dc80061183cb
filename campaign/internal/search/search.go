// Package search has the strategies that choose fault sequences: the default one, the paper's, the baselines
// and those in other processes. It imports fuzz, fault, engine, rows and the packages under internal.
package search

import (
	"slices"
	"strings"

	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
)

// Default is what results call the strategy that runs when no other is chosen.
const Default = "conan"

// Baselines returns the names of the other built-in strategies.
func Baselines() []string {
	return append([]string{"random", "bruteforce", "no-feedback", "jepsen", "paper-algorithm"}, Ablations()...)
}

// IsBuiltIn reports whether one of Conan's own strategies has the name.
func IsBuiltIn(name string) bool { return name == Default || slices.Contains(Baselines(), name) }

// New returns a built-in strategy. Under the paper's profile, the default is the paper's algorithm.
func New(name, profile string, seed uint64, settings fuzz.Settings) fuzz.Strategy {
	switch name {
	case "random":
		return Random(seed)
	case "bruteforce":
		return BruteForce(seed)
	case "no-feedback":
		return NoFeedback(seed, settings)
	case "jepsen":
		return JepsenStyle(seed)
	}
	if left, ok := strings.CutPrefix(name, withoutPrefix); ok {
		return explorerWithout(part(left), seed)
	}
	if name == "paper-algorithm" || profile == engine.PaperProfile {
		return Guided(seed, settings)
	}
	return Explorer(seed)
}
