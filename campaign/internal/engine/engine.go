// Package engine is the seam between a campaign and its machines. A round's whole input goes in as one plain
// value, and its record comes out as another. It imports fault, workload and the ground floor.
package engine

import (
	"cmp"
	"context"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
)

// An Engine runs rounds of one target. It is safe for concurrent use.
type Engine interface {
	// Run returns nil only if ctx ends. Any other trouble is in the record.
	Run(context.Context, Input) *record.Round
}

// The profiles. The paper's is its method and nothing more, with a delay that blocks the thread.
const (
	DefaultProfile = "default"
	PaperProfile   = "paper"
)

// ChooseProfile checks the name of a profile, as a user typed it.
func ChooseProfile(name string) (string, error) {
	return suggest.Choose("profile", cmp.Or(name, DefaultProfile), []string{DefaultProfile, PaperProfile})
}

// An Input is all that differs between two rounds of one target.
type Input struct {
	Nodes   int    `yaml:"nodes"`
	Profile string `yaml:"profile"`
	// Seed decides the clients' calls, and which node "follower" means.
	Seed     uint64            `yaml:"seed"`
	Timing   system.Timing     `yaml:"timing,flow"`
	Workload workload.Settings `yaml:"workload,flow"`
	// Knobs has the values that differ from the system's defaults.
	Knobs    map[string]string `yaml:"knobs,flow,omitempty"`
	Sequence fault.Sequence    `yaml:"sequence"`
	// Impatient gives up early on a cluster that does not recover, for a caller that looks for something else.
	Impatient bool `yaml:"-"`
}

// A Target is a system that has been built.
type Target struct {
	System *system.System
	Binary string
	// Points has the names that a trigger can give: each point's id, and then each marker.
	Points []string
	// Messages are the types that the build's hook rule knows. It is empty, but not nil, without a rule.
	Messages []fault.MessageType
	// Untuned keeps the system's own snapshot and log settings. GRPCOnly makes every hook a call.
	Untuned, GRPCOnly bool
}

// NewTarget describes a system's build.
func NewTarget(described *system.System, build *artifact.Build) Target {
	target := Target{System: described, Binary: build.Binary, Messages: make([]fault.MessageType, len(build.Messages))}
	for _, point := range build.Points {
		target.Points = append(target.Points, point.ID)
	}
	target.Points = append(target.Points, build.Markers...)
	for i, message := range build.Messages {
		target.Messages[i] = fault.MessageType(message)
	}
	return target
}
