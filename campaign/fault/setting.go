package fault

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Setting is what a round varies beside its sequence.
type Setting struct {
	Nodes int `json:"nodes"`
	// Stretch multiplies the length of the workload, and of the faults that are drawn. Zero means 1.
	Stretch int `json:"stretch,omitempty"`
	// Load and Knobs seed the draws of the clients' load and of the target's knobs. Zero means their defaults.
	Load  uint32 `json:"load,omitempty"`
	Knobs uint32 `json:"knobs,omitempty"`
	// Seed, unless it is zero, replaces the round's own. A simulated round with the setting, seed and first steps of an earlier one begins as that did.
	Seed uint64 `json:"seed,omitempty"`
}

// String returns the setting as JSON.
func (s Setting) String() string {
	text, _ := json.Marshal(s)
	return string(text)
}

// A system has timers that do not shrink with its election timeout, so some rounds are long, and a few
// very long. Together they take about a fifth of a campaign's time.
var stretches = []struct{ factor, oneIn int }{{16, 80}, {4, 10}}

// DrawSetting draws a round's setting. It is the plain one if the space has no shapes.
func (s Space) DrawSetting(random *rand.Rand) Setting {
	setting := Setting{Nodes: s.Nodes}
	if !s.Shapes {
		return setting
	}
	if len(s.Sizes) > 0 {
		// A lone node runs no consensus, so it has less to show.
		if setting.Nodes = pick(random, s.Sizes); setting.Nodes == 1 && random.IntN(2) == 0 {
			setting.Nodes = pick(random, s.Sizes[:max(1, len(s.Sizes)-1)])
		}
		if len(s.Kinds) > 0 && len(s.In(setting).Usable().Kinds) == 0 {
			setting.Nodes = s.Sizes[0]
		}
	}
	for _, stretch := range stretches {
		if len(s.Kinds) > 0 && setting.Stretch == 0 && random.IntN(stretch.oneIn) == 0 {
			setting.Stretch = stretch.factor
		}
	}
	setting.Load, setting.Knobs = random.Uint32(), random.Uint32()
	return setting
}

// In returns the space of the rounds that have the setting.
func (s Space) In(setting Setting) Space {
	s.Setting, s.Nodes = setting, setting.Nodes
	return s
}

// Allows returns an error if no round of the space may have the setting.
func (s Space) Allows(setting Setting) error {
	switch {
	case setting.Nodes != s.Nodes && !slices.Contains(s.Sizes, setting.Nodes):
		return fmt.Errorf("no cluster of this campaign has %d nodes", setting.Nodes)
	case setting.Stretch < 0 || setting.Stretch > stretches[0].factor:
		return fmt.Errorf("stretch must be from 1 to %d, not %d", stretches[0].factor, setting.Stretch)
	case !s.Shapes && setting != Setting{Nodes: s.Nodes}:
		return errors.New("this profile does not vary the setting")
	}
	return nil
}
