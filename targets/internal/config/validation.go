package config

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"conan.example/conan/internal/system"
)

const (
	minElection = 10 * time.Millisecond
	maxElection = time.Minute
)

// A mistake is something that a file may get wrong at a path.
type mistake struct {
	made          bool
	path, message string
}

func (c *config) firstOf(mistakes []mistake) error {
	for _, m := range mistakes {
		if m.made {
			return c.doc.Errorf(m.path, "%s", m.message)
		}
	}
	return nil
}

func (c *config) validate() error {
	if err := c.doc.CheckVersion(c.Version, formatVersion); err != nil {
		return err
	}
	mistakes := []mistake{
		{strings.ContainsAny(c.Name, `/\`) || strings.HasPrefix(c.Name, "."), "name", "the name goes into file names, so it cannot hold a slash or start with a dot"},
		{c.doc.Has("nodes") && (c.Nodes < 1 || c.Nodes > system.MaxNodes), "nodes", fmt.Sprintf("a cluster has 1 to %d nodes", system.MaxNodes)},
		{slices.ContainsFunc(c.Smaller, func(size int) bool { return size < 1 || size >= cmp.Or(c.Nodes, defaultNodes) }), "smaller", "each smaller size must be at least 1, and less than nodes"},
		{!c.doc.Has("timing.election"), "timing", `the election timeout is missing; add a line such as "timing: {election: 100ms}"`},
		{c.Timing.Election < minElection || c.Timing.Election > maxElection, "timing.election", "the election timeout must lie between 10ms and 1m"},
		{c.Timing.Heartbeat < 0 || c.Timing.Heartbeat > c.Timing.Election, "timing.heartbeat", "the heartbeat must lie between zero and the election timeout"},
		{c.Timing.Stock != 0 && (c.Timing.Stock < minElection || c.Timing.Stock > maxElection), "timing.stock", "the election timeout must lie between 10ms and 1m"},
		{len(c.Node.Command) == 0, "node", `node.command is missing; write it as a list, such as ["{{binary}}", "--listen={{client}}"]`},
		{c.Node.Ready != nil && c.Node.Ready.Path.text == "" && c.Node.Ready.Log.compiled == nil, "node.ready", "ready needs a path or a log pattern"},
		{len(c.protocols()) != 1, "workload", "the workload needs exactly one of http, sql and driver"},
		{c.Status != nil && c.Status.Role.text == "", "status", `say where the answer has the node's role, such as "role: raft.state"`},
		{c.SetupFirst && len(c.Setup) == 0, "setup_first", "there is no setup command to run first"},
		{c.Replica != nil && c.Replica.byKey() && c.Replica.Position.text != "", "replica.position", "a replica that is read key by key has no one position"},
	}
	for _, name := range slices.Sorted(maps.Keys(c.Node.Files)) {
		mistakes = append(mistakes, mistake{!filepath.IsLocal(name), "node.files." + name, fmt.Sprintf("the file %q must lie inside the node's folder", name)})
	}
	if err := c.firstOf(mistakes); err != nil {
		return err
	}
	return cmp.Or(c.validateBuild(), c.validateTemplates(), c.validateKnobs())
}

func (c *config) validateTemplates() error {
	known := c.variables(system.Node{}, system.Cluster{Nodes: []system.Node{{}}})
	own := ownVariables(system.Node{})
	problems := []error{c.Node.Member.check(own), c.Node.Self.check(own), c.protocol().validate(c.doc, known), c.validateChores(known), c.validateReplace(known)}
	for i, arg := range c.Node.Command {
		if !arg.isExtra() {
			problems = append(problems, arg.check(known))
		} else if i == 0 || slices.ContainsFunc(c.Node.Command[:i], template.isExtra) {
			problems = append(problems, arg.source.Errorf("{{extra}} may stand once in the command, after the program"))
		}
	}
	others := slices.Concat(c.Node.Bootstrap, c.Node.Join, c.Node.Tuning, c.Setup, c.Oracle, inOrder(c.Node.Env), inOrder(c.Node.Files))
	problems = append(problems, others.check(known), c.Node.Command.checkProgram(), c.Setup.checkProgram(), c.Oracle.checkProgram())
	if c.Node.Ready != nil && c.Node.Ready.Path.text != "" {
		problems = append(problems, request{Path: c.Node.Ready.Path}.validate(c.doc, "node.ready", known))
	}
	if c.Status != nil {
		problems = append(problems, c.Status.validate(c.doc, "status", known), command{c.Status.Role, c.Status.Leader, c.Status.Term}.check(known))
	}
	if c.Replica != nil {
		problems = append(problems, c.Replica.validate(c.doc, "replica", known.with(variables{"key": ""})),
			c.Replica.Value.check(known.with(variables{"key": ""})), c.Replica.Position.check(known))
	}
	return cmp.Or(problems...)
}

// checkProgram catches a whole shell line in the place of a program's name.
func (c command) checkProgram() error {
	if len(c) == 1 && strings.Contains(placeholder.ReplaceAllString(c[0].text, "x"), " -") {
		return c[0].source.Errorf("no shell splits this command; make each argument an item of the list")
	}
	return nil
}

func inOrder(templates map[string]template) (list command) {
	for _, name := range slices.Sorted(maps.Keys(templates)) {
		list = append(list, templates[name])
	}
	return list
}

func (c *config) validateFolders() error {
	if c.Build.Module != "" {
		return nil
	}
	dir, unset := expandEnvironment(c.Build.Dir)
	if unset != "" {
		return c.doc.Errorf("build.dir", "the source's folder comes from the environment variable %s, which is not set", unset)
	}
	dir = resolve(c.root, dir)
	for _, folder := range [][2]string{{"build.dir", dir}, {"build.main", filepath.Join(dir, c.Build.Main)}} {
		if info, err := os.Stat(folder[1]); err != nil || !info.IsDir() {
			return c.doc.Errorf(folder[0], "%s is not a folder", folder[1])
		}
	}
	return nil
}
