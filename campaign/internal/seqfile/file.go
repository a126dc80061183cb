// Package seqfile reads and writes the file that replays a round. It imports lab, engine, fault and the packages under internal.
package seqfile

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/workload"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

const formatVersion = 1

// A File is a round's input with all else that a replay needs. A person may leave out all but the
// version and the sequence.
type File struct {
	Version int    `yaml:"version"`
	Target  string `yaml:"target"`
	// Replace and Points are notes of what was in use. Only the flags apply them.
	Replace []string `yaml:"replace,omitempty"`
	Points  string   `yaml:"points,omitempty"`
	// Race says that the finding needs the race detector.
	Race      bool            `yaml:"race,omitempty"`
	Engine    engine.Kind     `yaml:"engine,omitempty"`
	Network   network.Backend `yaml:"network,omitempty"`
	Oracles   []string        `yaml:"oracles,flow,omitempty"`
	Signature string          `yaml:"signature"`
	// FaultsFired is how many faults took effect in the run that showed the signature.
	FaultsFired *int `yaml:"faults_fired,omitzero"`
	// Digest is that of the simulated run that the file was saved from.
	Digest       string  `yaml:"digest,omitempty"`
	Replays      Replays `yaml:"replays,flow,omitzero"`
	engine.Input `yaml:",inline"`

	document *yamlfile.Document
}

// Replays is a note of how often a shrunk sequence showed its signature.
type Replays struct {
	Reproduced int `yaml:"reproduced"`
	Runs       int `yaml:"runs"`
}

// New returns the file for an input of the lab's target.
func New(l *lab.Lab, input engine.Input, signature string) File {
	return File{
		Version: formatVersion, Target: l.System.Target, Replace: l.Source.ReplaceFlags(), Points: l.Source.PointsPath(), Race: l.Source.Race,
		Engine: l.Kind, Network: l.Network, Oracles: l.Oracles, Signature: signature, Input: input,
	}
}

// Of returns the file of a round, which showed the signature unless that is empty.
func Of(result *lab.Result, signature string) File {
	file := New(result.Lab, result.Input, signature)
	if file.Digest = result.Digest; signature != "" {
		file.FaultsFired = new(len(result.Fired))
	}
	return file
}

// Read checks all that does not depend on the target.
func Read(path string) (*File, error) {
	f := &File{}
	doc, err := yamlfile.Read(path, f)
	if err != nil {
		return nil, err
	}
	f.document = doc
	if err := doc.CheckVersion(f.Version, formatVersion); err != nil {
		return nil, err
	}
	if !doc.Has("sequence") {
		return nil, doc.Errorf("", "there is no sequence; list its steps under \"sequence:\", or write \"sequence: []\" for none")
	}
	if f.Profile, err = engine.ChooseProfile(f.Profile); err != nil {
		return nil, doc.Errorf("profile", "%w", err)
	}
	if f.Oracles, err = check.ChooseOracles(f.Oracles); err != nil {
		return nil, doc.Errorf("oracles", "%w", err)
	}
	if f.Engine, err = engine.ParseKind(string(f.Engine)); err != nil {
		return nil, doc.Errorf("engine", "%w", err)
	}
	if f.Network, err = network.ParseBackend(string(f.Network)); err != nil {
		return nil, doc.Errorf("network", "%w", err)
	}
	if f.Network == network.Auto {
		f.Network = ""
	}
	if f.Engine == engine.Auto {
		f.Engine = ""
	}
	if doc.Has("nodes") && (f.Nodes < 1 || f.Nodes > system.MaxNodes) {
		return nil, doc.Errorf("nodes", "nodes must be from 1 to %d, not %d", system.MaxNodes, f.Nodes)
	}
	if err := f.Workload.Validate(); err != nil {
		return nil, f.locate(err)
	}
	for _, span := range []struct {
		key   string
		value time.Duration
	}{
		{"timing.heartbeat", f.Timing.Heartbeat}, {"timing.election", f.Timing.Election},
	} {
		if doc.Has(span.key) && (span.value < time.Millisecond || span.value > time.Hour) {
			return nil, doc.Errorf(span.key, "%s must be from 1ms to 1h, not %s", span.key, span.value)
		}
	}
	return f, f.validate(cmp.Or(f.Nodes, system.MaxNodes), nil)
}

func (f *File) validate(nodes int, messages []fault.MessageType) error {
	return f.locate(f.Sequence.Validate(nodes, messages))
}

// ReachedBy reports whether a run got as far as the faults that the file's finding needs.
func (f *File) ReachedBy(result *lab.Result) bool {
	if f.FaultsFired != nil {
		return len(result.Fired) >= min(*f.FaultsFired, f.Sequence.Faults())
	}
	return f.Sequence.Faults() == 0 || len(result.Fired) > 0 && f.Sequence[result.StepsReached:].Faults() == 0
}

// checkKnobs takes only the values that the target lists, since they become part of a node's command.
func (f *File) checkKnobs(target *system.System) error {
	for _, name := range slices.Sorted(maps.Keys(f.Knobs)) {
		values, ok := target.Knobs[name]
		if !ok {
			return f.document.Errorf("knobs."+name, "%s has no knob %q; %s", target.Name, name, suggest.Hint(name, slices.Sorted(maps.Keys(target.Knobs))))
		}
		if !slices.Contains(values, f.Knobs[name]) {
			return f.document.Errorf("knobs."+name, "the knob %s takes %q, not %q", name, values, f.Knobs[name])
		}
	}
	return nil
}

// locate gives the error of a step, or of a setting of the workload, its line.
func (f *File) locate(err error) error {
	if setting, ok := errors.AsType[*workload.SettingError](err); ok {
		return f.document.Errorf("workload."+setting.Key, "%w", setting.Err)
	}
	if step, ok := errors.AsType[*fault.StepError](err); ok {
		return f.document.Errorf("sequence."+strconv.Itoa(step.Index), "%w", step.Err)
	}
	return err
}

// String returns the file's text.
func (f File) String() string {
	return yamlfile.Encode(f, map[string]string{
		"replace": "a note: only the --replace flag applies these", "points": "a note: only the --points flag applies it",
	})
}

// Errorf blames a key of a file that has been read.
func (f *File) Errorf(key, format string, args ...any) error {
	return f.document.Errorf(key, format, args...)
}
