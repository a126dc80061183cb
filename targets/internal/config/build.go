package config

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/yamlfile"
)

type build struct {
	Dir         string              `yaml:"dir" help:"The source folder, relative to this file. ${NAME} is an environment variable."`
	Module      string              `yaml:"module" help:"A published Go module, as PATH@VERSION, in the place of dir."`
	Main        string              `yaml:"main" help:"The main package's folder, relative to dir."`
	Tags        []string            `yaml:"tags" help:"Go build tags."`
	Env         map[string]template `yaml:"env" help:"Environment variables for the build."`
	Search      []string            `yaml:"search" help:"Where to find state change points: for Go, dependencies beside the Raft library; else folders in dir (default: all)."`
	Binary      string              `yaml:"binary" help:"The program: a path relative to dir, or a name on PATH. Unless it is instrumented, it is run as it is."`
	Command     command             `yaml:"command" help:"A command that makes binary. It runs in dir, or in its instrumented copy."`
	Instrument  bool                `yaml:"instrument" help:"Add points to a copy of C, C++, Java or Rust source. With command, each key below implies it."`
	Rule        *rule               `yaml:"rule" help:"The consensus library's hook rule: the name of one of Conan's, a file's path, or the rule itself."`
	Sources     map[string]source   `yaml:"sources" help:"More source to instrument, by name. Each is copied beside dir's copy."`
	Patch       []edit              `yaml:"patch" help:"Text to replace in what is compiled."`
	TimingPatch []edit              `yaml:"timing_patch" help:"Text to replace, so that timers suit short rounds. Stock timing leaves it out."`
}

type source struct {
	Dir    string   `yaml:"dir" help:"A folder, relative to this file. ${NAME} is an environment variable."`
	Crate  string   `yaml:"crate" help:"A published crate, as NAME@VERSION."`
	Maven  string   `yaml:"maven" help:"An artifact with a sources jar, as GROUP:ARTIFACT:VERSION."`
	Search []string `yaml:"search" help:"The folders and files to find state change points in. Default: all."`
}

type edit struct {
	File  string `yaml:"file" need:"" help:"A path in dir, or a source's name and a path in it."`
	From  string `yaml:"from" need:"" help:"Text that the file has once."`
	To    string `yaml:"to" help:"What takes its place, in no more lines."`
	Every bool   `yaml:"every" help:"Replace the text wherever the file has it."`
}

// A rule is a hook rule, or the name or path that will be read for one.
type rule struct {
	name string
	read *hookrule.Rule
}

func (r *rule) DecodeYAML(value yamlfile.Value) error {
	var isName bool
	if r.name, isName = value.Text(); isName {
		return nil
	}
	return value.Decode(&r.read)
}

// copies reports whether the user's command builds an instrumented copy.
func (b build) copies() bool {
	rewrites := b.Rule != nil || len(b.Patch)+len(b.TimingPatch) > 0
	return b.Instrument || len(b.Sources) > 0 || rewrites && (len(b.Command) > 0 || b.Binary != "")
}

var (
	sourceName   = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	crateName    = regexp.MustCompile(`^[\w-]+@\d+\.\d+\.\d+[\w.+-]*$`)
	moduleName   = regexp.MustCompile(`^\w[\w.~/-]*@v\d+\.\d+\.\d+[\w.+-]*$`)
	artifactName = regexp.MustCompile(`^[\w.-]+:[\w.-]+:[\w.-]+$`)
)

// validateBuild also reads the hook rule.
func (c *config) validateBuild() error {
	b := c.Build
	mistakes := []mistake{
		{len(b.Command) > 0 && b.Binary == "", "build.command", `say which program this command makes, with "binary:"`},
		{b.copies() && len(b.Command) == 0, "build", `say how to build the instrumented copy, with "command:" and "binary:"; a Go program needs only "main:"`},
		{b.Module != "" && (b.Dir != "" || b.Binary != ""), "build.module", "a module takes the place of dir, and is built by Conan, so dir and binary cannot go with it"},
		{b.Module != "" && !moduleName.MatchString(b.Module), "build.module", "write a module with its whole version, such as example.com/store@v1.2.3"},
		{b.copies() && (b.Main != "" || len(b.Tags) > 0), "build", "main and tags are for Go, which Conan builds by itself; leave out command, binary, instrument and sources"},
		{b.copies() && (!filepath.IsLocal(b.Binary) || filepath.Clean(b.Binary) == "."), "build.binary", "the command runs in a copy of dir, so binary must lie inside dir"},
		{!b.copies() && b.Binary != "" && (b.Main != "" || len(b.Tags)+len(b.Search) > 0), "build.binary",
			`a binary is run as it is, so main, tags and search cannot go with it; for C, C++, Java or Rust, add "instrument: true"`},
		{b.Binary != "" && len(b.Command) == 0 && len(b.Env) > 0, "build.env", "a binary with no command is not built, so build.env would do nothing; the nodes' variables go in node.env"},
	}
	for _, name := range slices.Sorted(maps.Keys(b.Sources)) {
		s, path := b.Sources[name], "build.sources."+name
		mistakes = append(mistakes,
			mistake{!sourceName.MatchString(name), path, "a source's name has only small letters, digits, - and _"},
			mistake{s.Dir+s.Crate+s.Maven != cmp.Or(s.Dir, s.Crate, s.Maven), path, "give only one of dir, crate and maven"},
			mistake{s.Crate != "" && !crateName.MatchString(s.Crate), path + ".crate", "write a crate with its whole version, such as raft@0.7.0"},
			mistake{s.Maven != "" && !artifactName.MatchString(s.Maven), path + ".maven", "write an artifact as GROUP:ARTIFACT:VERSION"})
	}
	for key, edits := range map[string][]edit{"build.patch.": b.Patch, "build.timing_patch.": b.TimingPatch} {
		for i, e := range edits {
			mistakes = append(mistakes, mistake{e.File == "" || e.From == "", key + strconv.Itoa(i), "an edit needs file, from and to"})
		}
	}
	if err := c.firstOf(mistakes); err != nil {
		return err
	}
	if !b.copies() {
		return cmp.Or(c.validateBuildEnv(), c.readRule())
	}
	known := variables{}
	for _, name := range artifact.CommandVariables(c.sources()) {
		known[name] = ""
	}
	return cmp.Or(b.Command.check(known), inOrder(b.Env).check(known), b.Command.checkProgram(), c.readRule())
}

// validateBuildEnv is for a build that makes no copy: Conan's own of a Go program, or the user's command in dir.
func (c *config) validateBuildEnv() error {
	for _, name := range slices.Sorted(maps.Keys(c.Build.Env)) {
		value, unset := expandEnvironment(c.Build.Env[name].text)
		if unset != "" {
			return c.unsetInBuildEnv(name, unset)
		}
		if use := placeholder.FindString(value); use != "" && c.Build.Binary == "" {
			return c.doc.Errorf("build.env."+name, "a Go build has no variable %s; write an environment variable as ${NAME}", use)
		}
		if flag := artifact.ReservedGoFlag(value); flag != "" && name == "GOFLAGS" && c.Build.Binary == "" {
			return c.doc.Errorf("build.env.GOFLAGS", "Conan sets %s itself when it builds a Go program, so leave it out of GOFLAGS", flag)
		}
	}
	return nil
}

func (c *config) readRule() (err error) {
	switch r := c.Build.Rule; {
	case r == nil || r.read != nil:
	case strings.ContainsAny(r.name, "./"):
		path := resolve(c.root, r.name)
		if _, err := os.Stat(path); err != nil {
			return c.doc.Errorf("build.rule", "%w", err)
		}
		_, err = yamlfile.Read(path, &r.read)
	default:
		if r.read, err = hookrule.Shipped(r.name); err != nil {
			err = c.doc.Errorf("build.rule", "%w", err)
		}
	}
	return err
}
