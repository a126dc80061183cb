package campaign

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/live/workload"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/targets/system"
)

const sequenceVersion = 1

// A sequenceFile is a sequence with all else that a replay needs. A person may leave out all but the
// version and the sequence.
type sequenceFile struct {
	Version int    `yaml:"version"`
	Target  string `yaml:"target"`
	// Replace and Points are notes of what was in use. Only the flags apply them.
	Points  string   `yaml:"points"`
	Replace []string `yaml:"replace"`
	// Race says that the finding needs the race detector.
	Race      bool              `yaml:"race"`
	Nodes     int               `yaml:"nodes"`
	Profile   string            `yaml:"profile"`
	Network   network.Backend   `yaml:"network"`
	Seed      uint64            `yaml:"seed"`
	Timing    system.Timing     `yaml:"timing"`
	Workload  workload.Settings `yaml:"workload"`
	Knobs     map[string]string `yaml:"knobs"`
	Oracles   []string          `yaml:"oracles"`
	Signature string            `yaml:"signature"`
	// FaultsFired is how many faults took effect in the run that showed the signature.
	FaultsFired *int           `yaml:"faults_fired"`
	Replays     replays        `yaml:"replays"`
	Sequence    fault.Sequence `yaml:"sequence"`

	document *yamlfile.Document
}

// replays is a note of how often a shrunk sequence showed its signature.
type replays struct {
	Reproduced int `yaml:"reproduced"`
	Runs       int `yaml:"runs"`
}

func newSequenceFile(source Source, setup round.Setup, profile string) sequenceFile {
	if source.Points != "" {
		source.Points, _ = filepath.Abs(source.Points)
	}
	return sequenceFile{
		Points:  source.Points,
		Version: sequenceVersion, Target: setup.System.Target, Replace: source.replaceFlags(), Nodes: setup.Nodes,
		Profile: profile, Timing: setup.Timing, Workload: setup.Workload, Network: setup.Network,
		Race: source.Race, Knobs: setup.Knobs, Oracles: setup.Oracles,
	}
}

func readSequenceFile(path string) (*sequenceFile, error) {
	f := &sequenceFile{}
	doc, err := yamlfile.Read(path, f)
	if err != nil {
		return nil, err
	}
	f.document = doc
	if err := doc.CheckVersion(f.Version, sequenceVersion); err != nil {
		return nil, err
	}
	if !doc.Has("sequence") {
		return nil, doc.Errorf("", "there is no sequence; list its steps under \"sequence:\", or write \"sequence: []\" for none")
	}
	if f.Profile, err = chooseProfile(f.Profile); err != nil {
		return nil, doc.Errorf("profile", "%w", err)
	}
	if f.Oracles, err = chooseOracles(f.Oracles); err != nil {
		return nil, doc.Errorf("oracles", "%w", err)
	}
	if f.Network, err = network.ParseBackend(string(f.Network)); err != nil {
		return nil, doc.Errorf("network", "%w", err)
	}
	if doc.Has("nodes") && (f.Nodes < 1 || f.Nodes > fault.MaxNodes) {
		return nil, doc.Errorf("nodes", "nodes must be from 1 to %d, not %d", fault.MaxNodes, f.Nodes)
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
	return f, f.validate(cmp.Or(f.Nodes, fault.MaxNodes), nil)
}

func (f *sequenceFile) validate(nodes int, messages []fault.MessageType) error {
	return f.locate(f.Sequence.Validate(nodes, messages))
}

// reachedBy reports whether a run got as far as the faults that the file's finding needs.
func (f *sequenceFile) reachedBy(result *round.Result) bool {
	if f.FaultsFired != nil {
		return len(result.Fired) >= min(*f.FaultsFired, f.Sequence.Faults())
	}
	return f.Sequence.Faults() == 0 || len(result.Fired) > 0 && f.Sequence[result.StepsReached:].Faults() == 0
}

// checkKnobs takes only the values that the target lists, since they become part of a node's command.
func (f *sequenceFile) checkKnobs(target *system.System) error {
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
func (f *sequenceFile) locate(err error) error {
	if setting, ok := errors.AsType[*workload.SettingError](err); ok {
		return f.document.Errorf("workload."+setting.Key, "%w", setting.Err)
	}
	if step, ok := errors.AsType[*fault.StepError](err); ok {
		return f.document.Errorf("sequence."+strconv.Itoa(step.Index), "%w", step.Err)
	}
	return err
}

// String writes the file by hand, to keep one step to a line.
func (f sequenceFile) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "version: %d\ntarget: %s\n", f.Version, yamlString(f.Target))
	if len(f.Replace) > 0 {
		text.WriteString("replace: # a note: only the --replace flag applies these\n")
		for _, replace := range f.Replace {
			fmt.Fprintf(&text, "  - %s\n", yamlString(replace))
		}
	}
	if f.Points != "" {
		fmt.Fprintf(&text, "points: %s # a note: only the --points flag applies it\n", yamlString(f.Points))
	}
	if f.Race {
		text.WriteString("race: true\n")
	}
	fmt.Fprintf(&text, "nodes: %d\nprofile: %s\nseed: %d\n", f.Nodes, f.Profile, f.Seed)
	fmt.Fprintf(&text, "network: %s\n", cmp.Or(f.Network, network.Auto))
	fmt.Fprintf(&text, "timing: {heartbeat: %s, election: %s}\n", f.Timing.Heartbeat, f.Timing.Election)
	fmt.Fprintf(&text, "workload: %s\n", f.Workload)
	if len(f.Knobs) > 0 {
		var knobs []string
		for _, name := range slices.Sorted(maps.Keys(f.Knobs)) {
			knobs = append(knobs, name+": "+strconv.Quote(f.Knobs[name]))
		}
		fmt.Fprintf(&text, "knobs: {%s}\n", strings.Join(knobs, ", "))
	}
	if len(f.Oracles) > 0 {
		fmt.Fprintf(&text, "oracles: [%s]\n", strings.Join(f.Oracles, ", "))
	}
	if f.FaultsFired != nil {
		fmt.Fprintf(&text, "faults_fired: %d\n", *f.FaultsFired)
	}
	if f.Replays.Runs > 0 {
		fmt.Fprintf(&text, "replays: {reproduced: %d, runs: %d}\n", f.Replays.Reproduced, f.Replays.Runs)
	}
	fmt.Fprintf(&text, "signature: %s\nsequence:", yamlString(f.Signature))
	if len(f.Sequence) == 0 {
		text.WriteString(" []")
	}
	for _, step := range f.Sequence {
		fmt.Fprintf(&text, "\n  - %s", step)
	}
	return text.String() + "\n"
}

var plainString = regexp.MustCompile(`^[a-z/][\w./=-]*[@/][\w./=@-]*$`)

func yamlString(text string) string {
	if plainString.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}
