// Package bugs is the benchmark of known bugs. Each folder here holds one: bug.yaml says how to build
// and recognise it, and sequence.yaml replays it. It imports campaign, targets, results and the helpers
// under internal, and none of them may import it.
package bugs

import (
	"cmp"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const (
	formatVersion = 1
	maxDepth      = 3

	tuning  = "tuning"
	heldOut = "held-out"
)

//go:embed */bug.yaml */sequence.yaml
var files embed.FS

// A Bug is an entry of the benchmark.
type Bug struct {
	// Bug is its row in the results.
	results.Bug
	// Target has the bug, once any edits are made. Fixed does not, and is empty if no release is without it.
	Target, Fixed string
	// Unfixed says why there is no fixed release.
	Unfixed string
	// Shows reports whether a finding is this bug.
	Shows func(results.Finding) bool

	patch    patch
	sequence []byte
	// nodes is the sequence's cluster size, and words are its kinds of call and its knobs, if it names them.
	nodes int
	words []string
}

type bugFile struct {
	Version     int      `yaml:"version"`
	Description string   `yaml:"description"`
	Source      string   `yaml:"source"`
	PaperNumber int64    `yaml:"paper_number"`
	Depth       int64    `yaml:"depth"`
	Half        string   `yaml:"half"`
	Target      string   `yaml:"target"`
	Fixed       string   `yaml:"fixed"`
	Unfixed     string   `yaml:"unfixed"`
	Module      string   `yaml:"module"`
	Edits       []edit   `yaml:"edits"`
	Signatures  []string `yaml:"signatures"`
	With        []string `yaml:"with"`
	Without     []string `yaml:"without"`
}

func bugNames() []string {
	entries, _ := files.ReadDir(".")
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// All loads the whole benchmark.
func All() ([]*Bug, error) {
	var all []*Bug
	for _, name := range bugNames() {
		bug, err := load(files, name)
		if err != nil {
			return nil, err
		}
		all = append(all, bug)
	}
	return all, nil
}

var groups = map[string]func(*Bug) bool{
	"all":    func(*Bug) bool { return true },
	"real":   func(b *Bug) bool { return !b.Seeded },
	"seeded": func(b *Bug) bool { return b.Seeded },
	tuning:   func(b *Bug) bool { return !b.HeldOut },
	heldOut:  func(b *Bug) bool { return b.HeldOut },
}

// Groups returns the names that Select takes for several bugs at once.
func Groups() []string { return slices.Sorted(maps.Keys(groups)) }

// Select returns the bug of that name, or those of a group: all, real, seeded, tuning or held-out.
func Select(name string) ([]*Bug, error) {
	name, err := suggest.Choose("bug", name, append(bugNames(), Groups()...))
	if err != nil {
		return nil, err
	}
	all, err := All()
	member := groups[name]
	if member == nil {
		member = func(b *Bug) bool { return b.ID == name }
	}
	return slices.DeleteFunc(all, func(b *Bug) bool { return !member(b) }), err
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
	if err := file.check(doc); err != nil {
		return nil, err
	}
	system, _, _ := strings.Cut(file.Target, "@")
	bug := &Bug{Target: file.Target, Fixed: file.Fixed, Unfixed: file.Unfixed, patch: patch{file.Module, file.Edits}}
	bug.Bug = results.Bug{
		ID: name, System: system, PaperNumber: file.PaperNumber, Source: cmp.Or(file.Source, bug.patch.String()),
		Seeded: file.Source == "", PutBack: file.Source != "" && bug.edited(), Depth: file.Depth, HeldOut: file.Half == heldOut,
		Description: file.Description, Signatures: strings.Join(file.Signatures, "\n"),
		With: strings.Join(file.With, " "), Without: strings.Join(file.Without, " "),
	}
	if bug.edited() {
		bug.Fixed = cmp.Or(bug.Fixed, bug.Target)
	}
	if err := bug.readSequence(folders); err != nil {
		return nil, err
	}
	if bug.Shows, err = bug.Recogniser(); err != nil {
		return nil, doc.Errorf("signatures", "%w", err)
	}
	return bug, nil
}

func (f bugFile) check(doc *yamlfile.Document) error {
	edited := len(f.Edits) > 0
	switch {
	case !strings.Contains(f.Target, "@") || f.Description == "":
		return doc.Errorf("", "a bug needs a description, and a target with its version")
	case f.Depth < 1 || f.Depth > maxDepth:
		return doc.Errorf("depth", "a bug needs a depth from 1 to %d", maxDepth)
	case f.Half != tuning && f.Half != heldOut:
		return doc.Errorf("half", "a bug's half is %s or %s", tuning, heldOut)
	case edited != strings.Contains(f.Module, "@"):
		return doc.Errorf("module", "edits and their module, with its version, go together")
	case !edited && f.Source == "":
		return doc.Errorf("", "a real bug needs its source, and a seeded one needs edits")
	case edited && f.Unfixed != "":
		return doc.Errorf("unfixed", "the target without the edits counts as fixed")
	case !edited && (f.Fixed == "") == (f.Unfixed == ""):
		return doc.Errorf("", "a real bug needs either the release that \"fixed\" it, or why it is \"unfixed\"")
	}
	return nil
}

func (b *Bug) readSequence(folders fs.FS) (err error) {
	var file sequenceDigest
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
	b.Oracles, b.nodes, b.words = strings.Join(file.oracles, ","), file.nodes, file.words
	b.IgnoreByzantine = !slices.ContainsFunc(kinds, func(kind string) bool { return fault.Kind(kind).IsByzantine() })
	return nil
}

// A sequenceDigest is what the benchmark needs of a sequence file. Its other keys are left to replay.
type sequenceDigest struct {
	steps   fault.Sequence
	oracles []string
	nodes   int
	words   []string
}

func (s *sequenceDigest) DecodeYAML(value yamlfile.Value) error {
	entries, err := value.Entries()
	for _, entry := range entries {
		switch strings.ToLower(entry.Key) {
		case "knobs":
			var knobs map[string]string
			err = cmp.Or(err, entry.Value.Decode(&knobs))
			for name, value := range knobs {
				s.words = append(s.words, name+"="+value)
			}
		case "sequence":
			err = cmp.Or(err, entry.Value.Decode(&s.steps))
		case "oracles":
			err = cmp.Or(err, entry.Value.Decode(&s.oracles))
		case "nodes":
			err = cmp.Or(err, entry.Value.Decode(&s.nodes))
		case "workload":
			err = cmp.Or(err, s.decodeCalls(entry.Value))
		}
	}
	return err
}

func (s *sequenceDigest) decodeCalls(workload yamlfile.Value) error {
	entries, err := workload.Entries()
	var mix map[string]float64
	for _, entry := range entries {
		if strings.EqualFold(entry.Key, "mix") {
			err = cmp.Or(err, entry.Value.Decode(&mix))
		}
	}
	for kind, weight := range mix {
		if weight > 0 {
			s.words = append(s.words, kind)
		}
	}
	return err
}

func decode(folders fs.FS, name string, into any) (*yamlfile.Document, []byte, error) {
	data, err := fs.ReadFile(folders, name)
	if err != nil {
		return nil, nil, fmt.Errorf("reading the benchmark: %w", err)
	}
	doc, err := yamlfile.Decode(name, data, into)
	return doc, data, err
}
