package study

import "slices"

// DefaultBesidePaper names the default search, with its own profile, where it is shown among runs under the paper's.
const DefaultBesidePaper = "conan, default profile"

// strategies are the built-in ones, in the order that they are shown.
var strategies = []string{"conan", "paper-algorithm", "no-feedback", "random", "bruteforce", "jepsen", DefaultBesidePaper}

var strategyTitles = []string{"Conan", "Paper's algorithm", "No feedback", "Random", "BruteForce", "Jepsen-style", "Conan, default profile"}

// StrategyRank places a strategy in tables. A researcher's own comes last.
func StrategyRank(name string) int {
	if i := slices.Index(strategies, name); i >= 0 {
		return i
	}
	return len(strategies)
}

// StrategyTitle returns the name under which a strategy is shown.
func StrategyTitle(name string) string {
	if i := slices.Index(strategies, name); i >= 0 {
		return strategyTitles[i]
	}
	// Runs are pooled by title, so a researcher's own must not take a built-in one.
	if slices.Contains(strategyTitles, name) {
		return name + " (own)"
	}
	return name
}
