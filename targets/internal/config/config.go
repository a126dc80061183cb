// Package config turns a conan.yaml into the description of a system, with clients that speak HTTP,
// SQL or to a driver process. It imports system, history and the helpers under internal.
package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

// FileName is the file that describes the system in a folder.
const FileName = "conan.yaml"

const defaultNodes = 3

// A config is a file that has been read.
type config struct {
	file
	doc *yamlfile.Document
	// root is the folder that the file's paths start from.
	root string
	// keys has every key that a client was asked to write, for a replica that is read key by key.
	keys sync.Map
}

// Read describes the system in the file at path.
func Read(path string) (*system.System, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	c := &config{root: filepath.Dir(absolute)}
	if c.doc, err = yamlfile.Read(path, &c.file); err != nil {
		return nil, err
	}
	if err := cmp.Or(c.validate(), c.validateFolders()); err != nil {
		return nil, err
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	described := c.describe(absolute, text)
	described.Inputs = append(c.namedPaths(), absolute)
	return described, nil
}

// Decode is Read for an embedded file, as if it lay in the folder root. The caller may replace the
// Recipe, and then root may be empty.
func Decode(target, root string, data []byte) (_ *system.System, err error) {
	c := &config{root: root}
	if c.doc, err = yamlfile.Decode(target, data, &c.file); err != nil {
		return nil, err
	}
	if err := c.validate(); err != nil {
		return nil, err
	}
	return c.describe(target, data), nil
}

// FromSpec describes a system whose file another process has checked.
func FromSpec(spec system.Spec) (_ *system.System, err error) {
	c := &config{root: spec.Root}
	if c.doc, err = yamlfile.Decode(FileName, spec.Config, &c.file); err != nil {
		return nil, err
	}
	// Checking the templates also fills in their defaults. The build is not checked, since it may name variables of the environment.
	return c.describe(FileName, spec.Config), c.validateTemplates()
}

func (c *config) describe(target string, text []byte) *system.System {
	c.Name = cmp.Or(c.Name, filepath.Base(c.root))
	c.Node.Member.text = cmp.Or(c.Node.Member.text, "{{advertise}}")
	short := system.Timing{Election: c.Timing.Election, Heartbeat: cmp.Or(c.Timing.Heartbeat, c.Timing.Election/10)}
	stock := short
	if c.Timing.Stock != 0 {
		stock = system.Timing{Election: c.Timing.Stock, Heartbeat: c.Timing.Stock / max(1, short.Election/short.Heartbeat)}
	}
	described := &system.System{
		Name: c.Name, Target: target, Recipe: c.recipe(), Nodes: cmp.Or(c.Nodes, defaultNodes), SmallerSizes: c.Smaller,
		Timing: short, StockTiming: stock, Knobs: c.Knobs.lists(),
		Operations:  c.operations(),
		Consistency: history.Consistency(c.Workload.Consistency),
		LeaderOnly:  c.Workload.Serves == leaderOnly,
		Launch:      c.launch, Connect: c.connect, Setup: c.setup, SetupFirst: c.SetupFirst,
		Helpers: c.helpers(), DurabilityKnobs: c.DurabilityKnobs, LossErrors: c.Errors.Lost.compiled(),
		FatalLogs: c.Logs.Fatal.compiled(), ExpectedLogs: c.Logs.Expected.compiled(),
		AnyErrorExpected: len(c.Errors.Expected) == 0 && c.Workload.SQL == nil,
	}
	described.Spec.Config, described.LiveOnly = text, c.liveOnly()
	if slices.ContainsFunc(slices.Concat(c.nodeTemplates(), c.commandWords()), func(t template) bool { return t.uses("root") }) {
		described.Spec.Root = c.root
	}
	if c.Node.Ready != nil {
		described.Ready = c.ready
	}
	if c.Replace != nil {
		described.Membership = c.Replace
	}
	if len(c.Oracle) > 0 {
		described.Oracle = c.oracle
	}
	return described
}

// liveOnly returns what in the file needs a process that Conan does not build.
func (c *config) liveOnly() string {
	program := c.Node.Command[0]
	switch {
	case c.Build.copies():
		return "it is not written in Go"
	case c.Build.Binary != "":
		return "build.binary is run as it is, and only a program that Conan builds can be simulated"
	case !program.uses("binary") || placeholder.FindString(program.text) != program.text:
		return "node.command does not begin with {{binary}}"
	}
	commands := c.commands()
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		if commands[name].goSources() == nil {
			return "its " + name + " is not of the form [go, run, ./PACKAGE, ...], and only a Go program can be simulated"
		}
	}
	return ""
}

func (c *config) nodeTemplates() command {
	templates := slices.Concat(c.Node.Command, c.Node.Bootstrap, c.Node.Join, c.Node.Tuning, inOrder(c.Node.Env), inOrder(c.Node.Files))
	if c.Replace != nil {
		templates = append(templates, c.Replace.Start...)
	}
	return templates
}

func (c *config) commandWords() command {
	commands := c.commands()
	return slices.Concat(commands[setupCommand], commands[oracleCommand], commands[driverCommand])
}

// namedPaths returns the words of the file's commands as paths. Those that lead to a file are scripts or settings.
func (c *config) namedPaths() (paths []string) {
	for _, word := range slices.Concat(c.Node.Command, c.commandWords()) {
		paths = append(paths, resolve(c.root, word.fill(variables{"root": c.root})))
	}
	return paths
}

func resolve(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// program resolves a path, and leaves a bare name to be found on PATH, as a shell would.
func program(dir, name string) string {
	if name == "" || filepath.Base(name) == name {
		return name
	}
	return resolve(dir, name)
}
