package campaign

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/targets/system"
)

// sizesOf returns the sizes that clusters take, the largest first.
func (o *Options) sizesOf(target *system.System) []int {
	switch {
	case o.Nodes != 0:
		return []int{o.Nodes}
	case o.Profile == paperProfile || o.ownStrategy():
		return []int{target.Nodes}
	}
	sizes := append([]int{target.Nodes}, target.SmallerSizes...)
	slices.Sort(sizes)
	slices.Reverse(sizes)
	return slices.Compact(sizes)
}

// vary returns the setup of a round that has the setting.
func vary(setup round.Setup, setting fault.Setting) round.Setup {
	setup.Nodes = setting.Nodes
	if setting.Load != 0 {
		setup.Workload = setup.Workload.Vary(rand.New(rand.NewPCG(uint64(setting.Load), 0)), setup.System.Operations)
	}
	if stretch := time.Duration(setting.Stretch); stretch > 1 {
		// The clients slow down, so that a long round costs time but little work.
		setup.Workload.Duration *= stretch / 2
		setup.Workload.Interval *= stretch / 2
		setup.Workload.Timeout *= stretch
	}
	if setting.Knobs != 0 {
		setup.Knobs = drawKnobs(rand.New(rand.NewPCG(uint64(setting.Knobs), 0)), setup.System.Knobs)
	}
	return setup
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
