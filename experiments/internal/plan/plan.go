// Package plan reads and checks a plan file, and cuts it into pieces and shards. It runs nothing.
// It imports the bug benchmark, campaign, targets, results and the helpers under internal.
package plan

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

const (
	formatVersion  = 1
	maxRepetitions = 1000

	staticPoints = "static"
)

// The kinds of experiment that are timings. The other kinds are the values of results.Labels.Experiment.
const (
	Overhead = "overhead"
	Delays   = "delays"
)

// Default is the name of Conan's own strategy.
const Default = "conan"

// A Plan is a list of experiments that has been read and checked.
type Plan struct {
	Name string
	// File is empty for a built-in plan.
	File string

	// builtIn has the folders plans and quality/points.
	builtIn fs.FS
	// dir is what the plan's paths are relative to.
	dir         string
	seed        int64
	commands    map[string][]string
	experiments []Experiment
	bugs        map[string]*bugs.Bug
	// relative holds each path that the plan gave from its own folder, made absolute.
	relative map[string]bool
}

type planFile struct {
	Version     int               `yaml:"version"`
	Seed        int64             `yaml:"seed"`
	Strategies  map[string]string `yaml:"strategies"`
	Experiments []Experiment      `yaml:"experiments"`
}

// An Experiment is an entry of a plan file, with its defaults filled in.
type Experiment struct {
	Name        string        `yaml:"name"`
	Kind        string        `yaml:"kind"`
	Targets     []string      `yaml:"targets"`
	Bugs        []string      `yaml:"bugs"`
	Strategies  []string      `yaml:"strategies"`
	Points      []string      `yaml:"points"`
	Profile     string        `yaml:"profile"`
	Engine      string        `yaml:"engine"`
	Nodes       int           `yaml:"nodes"`
	Repetitions int           `yaml:"repetitions"`
	Rounds      int           `yaml:"rounds"`
	Time        time.Duration `yaml:"time"`
	TotalTime   time.Duration `yaml:"total_time"`
	Cap         time.Duration `yaml:"cap"`
	Bisections  int           `yaml:"bisections"`
}

// keysOf lists the keys that only some kinds of experiment take.
var keysOf = map[string][]string{
	results.CoverageExperiment: {"targets", "strategies", "profile", "engine", "rounds", "time"},
	results.BugsExperiment:     {"bugs", "strategies", "profile", "engine", "rounds", "time", "total_time"},
	results.PointsExperiment:   {"targets", "bugs", "strategies", "points", "profile", "engine", "rounds", "time"},
	Overhead:                   {"targets", "time"},
	Delays:                     {"targets", "cap", "bisections"},
}

// Names become folders.
var plainName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,63}$`)

// BuiltIn lists the plans that need no file.
func BuiltIn(files fs.FS) []string { return namesIn(files, "plans") }

func namesIn(files fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(files, dir)
	var names []string
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// Load reads a built-in plan, or else a file.
func Load(builtIn fs.FS, name string) (*Plan, error) {
	var file planFile
	var doc *yamlfile.Document
	data, err := fs.ReadFile(builtIn, "plans/"+name+".yaml")
	if err == nil {
		doc, err = yamlfile.Decode(name, data, &file)
	} else if _, missing := os.Stat(name); missing != nil {
		err = exit.Inputf("unknown plan %q: it is no file, and no built-in plan; %s", name, suggest.Hint(name, BuiltIn(builtIn)))
	} else {
		doc, err = yamlfile.Read(name, &file)
	}
	if err != nil {
		return nil, err
	}
	if err := doc.CheckVersion(file.Version, formatVersion); err != nil {
		return nil, err
	}
	if len(file.Experiments) == 0 {
		return nil, doc.Errorf("experiments", "the plan has no experiment; list them under \"experiments:\"")
	}
	p := &Plan{
		builtIn: builtIn, Name: strings.TrimSuffix(filepath.Base(name), filepath.Ext(name)), dir: filepath.Dir(name),
		seed: file.Seed, commands: map[string][]string{}, bugs: map[string]*bugs.Bug{}, relative: map[string]bool{},
	}
	if data == nil {
		p.File = p.path(filepath.Base(name))
	}
	for _, name := range slices.Sorted(maps.Keys(file.Strategies)) {
		if err := p.addStrategy(name, file.Strategies[name]); err != nil {
			return nil, doc.Errorf("strategies."+name, "strategy %q: %w", name, err)
		}
	}
	for i, e := range file.Experiments {
		if err := p.add(e, place{doc, fmt.Sprint("experiments.", i, ".")}); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Plan) strategies() []string {
	return slices.Concat([]string{Default}, campaign.Baselines(), slices.Sorted(maps.Keys(p.commands)))
}

func (p *Plan) addStrategy(name, command string) error {
	args, err := shellquote.Split(command)
	_, unknown := suggest.Choose("strategy", name, p.strategies())
	switch {
	case err != nil:
		return err
	case len(args) == 0:
		return fmt.Errorf("the command is empty")
	case !plainName.MatchString(name):
		return fmt.Errorf("a name has only letters, digits, dots and dashes")
	case unknown == nil:
		return fmt.Errorf("the name is taken; choose another")
	}
	for i, arg := range args {
		if strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") {
			args[i] = p.need(arg)
		}
	}
	if _, err := exec.LookPath(args[0]); err != nil {
		return err
	}
	p.commands[name] = args
	return nil
}

// path makes a path in the plan mean the same from any working folder.
func (p *Plan) path(written string) string {
	if !filepath.IsAbs(written) {
		written = filepath.Join(p.dir, written)
	}
	if absolute, err := filepath.Abs(written); err == nil {
		return absolute
	}
	return written
}

// need is path for a file that a piece will use.
func (p *Plan) need(written string) string {
	file := p.path(written)
	if !filepath.IsAbs(written) {
		p.relative[file] = true
	}
	return file
}
