// Package engine is the seam between a campaign and its machines. A round's whole input goes in as one plain
// value, and its record comes out as another. It imports fault, workload and the packages under internal.
package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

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

// A Kind names an engine.
type Kind string

// The engines. Auto asks for Sim wherever that works, and else Live.
const (
	Auto Kind = "auto"
	Sim  Kind = "sim"
	Live Kind = "live"
)

// ParseKind reads the name of an engine. An empty one is Auto.
func ParseKind(name string) (Kind, error) {
	return suggest.Choose("engine", cmp.Or(name, string(Auto)), []Kind{Auto, Sim, Live})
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
	Seed uint64 `yaml:"seed"`
	// Schedule picks one of the many simulated runs that have this seed: the order of goroutines, and the latencies.
	Schedule uint64            `yaml:"schedule,omitempty"`
	Timing   system.Timing     `yaml:"timing,flow"`
	Workload workload.Settings `yaml:"workload,flow"`
	// Knobs has the values that differ from the system's defaults.
	Knobs    map[string]string `yaml:"knobs,flow,omitempty" json:",omitempty"`
	Sequence fault.Sequence    `yaml:"sequence" json:"-"`
	// Impatient gives up early on a cluster that does not recover, for a caller that looks for something else.
	// The simulation ignores it, so that it cannot change a run.
	Impatient bool `yaml:"-" json:"-"`
	// KeepTrace keeps the trace even of a round with no finding. KeepIn, if set, is a folder to copy the nodes' data to.
	KeepTrace bool   `yaml:"-" json:"-"`
	KeepIn    string `yaml:"-" json:"-"`
	// Family, unless it is zero, is shared by rounds that run alike until their last stage, and that come in the order of its time.
	Family int `yaml:"-" json:"-"`
}

// At returns the same round for other timers. Every time in it changes as the election timeout does.
func (in Input) At(timing system.Timing) Input {
	in.Sequence = slices.Clone(in.Sequence)
	times := []*time.Duration{&in.Workload.Duration, &in.Workload.Interval, &in.Workload.Timeout, &in.Workload.WatchLag, &in.Workload.Progress}
	for i := range in.Sequence {
		step := &in.Sequence[i]
		times = append(times, &step.Time, &step.Duration, &step.Down, &step.Jump, &step.Trigger.Within)
	}
	for _, t := range times {
		*t = time.Duration(float64(*t) / float64(in.Timing.Election) * float64(timing.Election)).Round(time.Millisecond)
	}
	in.Timing = timing
	return in
}

// A Target is a system that has been built.
type Target struct {
	System *system.System `json:"-"`
	Binary string         `json:"-"`
	// Points has the names that a trigger can give: each point's id, and then each marker.
	Points []string
	// Helpers has the binary of each of the system's helpers that Conan has built, by its name.
	Helpers map[string]string `json:"-"`
	// Messages are the types that a trigger can name. It is empty, but not nil, if there are none.
	Messages []fault.MessageType
	// HooksWrites says that no hook rule fits, and that the one type of message is a write to another node.
	HooksWrites bool
	// RuleReportsRoles says that the build's hook rule tells who leads.
	RuleReportsRoles bool
	// Untuned keeps the system's own snapshot and log settings. GRPCOnly makes every hook a call.
	Untuned, GRPCOnly bool
}

// HookWrites lets the simulation's own hook on sockets stand in for a hook rule.
func (t *Target) HookWrites() { t.HooksWrites, t.Messages = true, []fault.MessageType{{Name: "write"}} }

// NewTarget describes a system's build.
func NewTarget(described *system.System, build *artifact.Build) Target {
	target := Target{System: described, Binary: build.Binary, Messages: make([]fault.MessageType, len(build.Messages))}
	// In another language a rule's own hooks may report them.
	rule := described.Recipe.Rule
	target.RuleReportsRoles = build.Library != "" && (rule == nil || len(rule.Became) > 0 || described.Recipe.Copy != nil)
	for _, point := range build.Points {
		target.Points = append(target.Points, point.ID)
	}
	target.Points = append(target.Points, build.Markers...)
	for i, message := range build.Messages {
		target.Messages[i] = fault.MessageType(message)
	}
	return target
}
