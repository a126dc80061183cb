package search

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/fuzz"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/system"
)

// Input returns the input of a proposal's round, given that of a plain one.
func Input(input engine.Input, proposal fuzz.Proposal, target *system.System) engine.Input {
	setting := proposal.Setting
	input.Nodes, input.Sequence = setting.Nodes, proposal.Sequence
	input.Seed, input.Family = cmp.Or(setting.Seed, input.Seed), proposal.Family
	if setting.Load != 0 {
		input.Workload = input.Workload.Vary(newRandom(uint64(setting.Load)), target.Operations)
	}
	if stretch := time.Duration(setting.Stretch); stretch > 1 {
		// The clients slow down, so that a long round costs time but little work.
		input.Workload.Duration *= stretch / 2
		input.Workload.Interval *= stretch / 2
		input.Workload.Timeout *= stretch
	}
	if setting.Knobs != 0 {
		input.Knobs = drawKnobs(newRandom(uint64(setting.Knobs)), target.Knobs)
	}
	if input.Sequence.Has(fault.PowerLoss.Is) {
		maps.DeleteFunc(input.Knobs, func(name, _ string) bool { return slices.Contains(target.DurabilityKnobs, name) })
	}
	return input
}

// drawKnobs leaves each knob at its default half of the time.
func drawKnobs(random *rand.Rand, knobs map[string][]string) map[string]string {
	drawn := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(knobs)) {
		if others := knobs[name][1:]; len(others) > 0 && random.IntN(2) == 0 {
			drawn[name] = others[random.IntN(len(others))]
		}
	}
	return drawn
}
