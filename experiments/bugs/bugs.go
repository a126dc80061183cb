// Package bugs is the benchmark of known bugs. Each folder here holds one: bug.yaml says how to build
// and recognise it, and sequence.yaml replays it. It imports campaign and results, and neither may import it.
package bugs

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
	"conan.example/conan/results"
)

const formatVersion = 1

//go:embed */bug.yaml */sequence.yaml
var files embed.FS

// A Bug is an entry of the benchmark.
type Bug struct {
	// Bug is its row in the results.
	results.Bug
	// Target has the bug, once it is seeded if it is a seeded one. Fixed does not.
	Target, Fixed string
	// Shows reports whether a finding is this bug.
	Shows func(results.Finding) bool

	seed     *edit
	sequence []byte
}

type bugFile struct {
	Version     int      `yaml:"version"`
	Description string   `yaml:"description"`
	Source      string   `yaml:"source"`
	PaperNumber int64    `yaml:"paper_number"`
	Target      string   `yaml:"target"`
	Fixed       string   `yaml:"fixed"`
	Seed        *edit    `yaml:"seed"`
	Signatures  []string `yaml:"signatures"`
}

// Names lists the benchmark.
func Names() []string {
	entries, _ := files.ReadDir(".")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// Load returns the bug of that name.
func Load(name string) (*Bug, error) {
	name, err := suggest.Choose("bug", name, Names())
	if err != nil {
		return nil, err
	}
	return load(files, name)
}

func load(folders fs.FS, name string) (*Bug, error) {
	var file bugFile
	doc, _, err := decode(folders, path.Join(name, "bug.yaml"), &file)
	if err != nil {
		return nil, err
	}
	if err := doc.CheckVersion(file.Version, formatVersion); err != nil {
		return nil, err
	}
	switch {
	case file.Target == "" || file.Description == "":
		return nil, doc.Errorf("", "a bug needs a target and a description")
	case file.Seed == nil && (file.Fixed == "" || file.Source == ""):
		return nil, doc.Errorf("", "a real bug needs its source and the release that fixed it; a seeded one needs a seed")
	case file.Seed != nil:
		file.Source = file.Seed.String()
	}
	system, _, _ := strings.Cut(file.Target, "@")
	bug := &Bug{Target: file.Target, Fixed: cmp.Or(file.Fixed, file.Target), seed: file.Seed, Bug: results.Bug{
		ID: name, System: system, Seeded: file.Seed != nil, PaperNumber: file.PaperNumber, Source: file.Source,
		Description: file.Description, Signatures: strings.Join(file.Signatures, "\n"),
	}}
	if err := bug.readSequence(folders); err != nil {
		return nil, err
	}
	if bug.Shows, err = bug.Recogniser(); err != nil {
		return nil, doc.Errorf("signatures", "%w", err)
	}
	return bug, nil
}

func (b *Bug) readSequence(folders fs.FS) (err error) {
	var file stepsOnly
	if _, b.sequence, err = decode(folders, path.Join(b.ID, "sequence.yaml"), &file); err != nil {
		return err
	}
	var kinds []string
	for _, step := range file.steps {
		if step.Kind.IsFault() && !slices.Contains(kinds, string(step.Kind)) {
			kinds = append(kinds, string(step.Kind))
		}
	}
	b.SequenceLength, b.Faults = int64(file.steps.Faults()), strings.Join(kinds, ",")
	b.IgnoreByzantine = !slices.Contains(kinds, string(fault.Term))
	return nil
}

// stepsOnly reads the steps of a sequence file, and leaves its other keys to replay.
type stepsOnly struct{ steps fault.Sequence }

func (s *stepsOnly) DecodeYAML(value yamlfile.Value) error {
	entries, err := value.Entries()
	for _, entry := range entries {
		if strings.EqualFold(entry.Key, "sequence") {
			return entry.Value.Decode(&s.steps)
		}
	}
	return cmp.Or(err, value.Errorf("there is no sequence"))
}

func decode(folders fs.FS, name string, into any) (*yamlfile.Document, []byte, error) {
	data, err := fs.ReadFile(folders, name)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the benchmark: %w", err)
	}
	doc, err := yamlfile.Decode(name, data, into)
	return doc, data, err
}
