package config

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"

	"conan.example/conan/internal/artifact"
)

func (c *config) recipe() artifact.Recipe {
	b := c.Build
	dir, _ := expandEnvironment(b.Dir)
	recipe := artifact.Recipe{Name: c.Name, Dir: resolve(c.root, dir)}
	var unready error
	// Instrumenting knows the variables' values, and wants their names written one way.
	text := func(t template) string { return t.text }
	if b.copies() {
		text = func(t template) string {
			return placeholder.ReplaceAllStringFunc(t.text, func(match string) string { return "{{" + nameIn(match) + "}}" })
		}
	}
	for _, arg := range b.Command {
		recipe.Command = append(recipe.Command, text(arg))
	}
	for _, name := range slices.Sorted(maps.Keys(b.Env)) {
		value, unset := expandEnvironment(text(b.Env[name]))
		if unset != "" {
			unready = c.unsetInBuildEnv(name, unset)
		}
		recipe.Env = append(recipe.Env, name+"="+value)
	}
	recipe.Edits, recipe.TimingEdits = c.edits("build.patch.", b.Patch), c.edits("build.timing_patch.", b.TimingPatch)
	if b.Rule != nil {
		recipe.Rule = b.Rule.read
	}
	if b.copies() {
		recipe.Binary, recipe.Copy = b.Binary, &artifact.Copy{Search: b.Search, Sources: c.sources(), Unready: unready}
		return recipe
	}
	recipe.Main, recipe.Tags, recipe.Search, recipe.Binary = cmp.Or(b.Main, "."), b.Tags, b.Search, program(recipe.Dir, b.Binary)
	if b.Module != "" {
		recipe.Dir, recipe.Module = "", b.Module
	}
	return recipe
}

func (c *config) unsetInBuildEnv(name, unset string) error {
	return c.doc.Errorf("build.env."+name, "the build needs the environment variable %s, which is not set", unset)
}

func (c *config) sources() (sources []artifact.Source) {
	for _, name := range slices.Sorted(maps.Keys(c.Build.Sources)) {
		s := c.Build.Sources[name]
		described := artifact.Source{Name: name, Crate: s.Crate, Maven: s.Maven, Search: s.Search}
		// Without its variable, a source has no folder until --replace gives one.
		if dir, unset := expandEnvironment(s.Dir); unset != "" {
			described.Variable = unset
		} else if dir != "" {
			described.Dir = resolve(c.root, dir)
		}
		sources = append(sources, described)
	}
	return sources
}

func (c *config) edits(path string, edits []edit) (described []artifact.Edit) {
	for i, e := range edits {
		described = append(described, artifact.Edit{File: e.File, From: e.From, To: e.To, Every: e.Every,
			Errorf: func(format string, args ...any) error { return c.doc.Errorf(path+strconv.Itoa(i), format, args...) }})
	}
	return described
}

var environmentUse = regexp.MustCompile(`\$\{(\w+)\}`)

// expandEnvironment replaces each ${NAME}, and returns one that has no value, if any.
func expandEnvironment(text string) (expanded, unset string) {
	expanded = environmentUse.ReplaceAllStringFunc(text, func(use string) string {
		name := environmentUse.FindStringSubmatch(use)[1]
		if os.Getenv(name) == "" {
			unset = name
		}
		return os.Getenv(name)
	})
	return expanded, unset
}
