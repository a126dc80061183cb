// Package copybuild instruments a copy of a program in C, C++, Java or Rust, and builds it with the user's command.
// It imports discover, clients, its sibling packages and the packages under internal.
package copybuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/clients"
	"conan.example/conan/discover"
	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

// A build of a copy is laid out as src/NAME for each tree, beside client/c, client/java and client/rust.
const (
	copiesName = "src"
	logName    = "build.log"
	// logLinesShown is how much of a failed build's output goes into its error.
	logLinesShown = 40
)

var (
	clientSources = []fs.FS{clients.C, clients.Java, clients.Rust}
	// toolchainVariables are part of the cache key, since build commands heed them without naming them.
	toolchainVariables = []string{"CC", "CXX", "CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "JAVA_HOME", "RUSTFLAGS", "RUSTUP_TOOLCHAIN"}
)

// A job is a recipe with a Copy, on its way to a binary.
type job struct {
	recipe  artifact.Recipe
	options artifact.Options
	trees   []sourceTree
}

// Diff returns the changes to the copy as a unified diff, and builds nothing.
func Diff(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (string, *artifact.Build, error) {
	trees, err := openTrees(ctx, recipe, options)
	if err != nil {
		return "", nil, err
	}
	r, err := (&job{recipe, options, trees}).rewrite(ctx)
	if err != nil {
		return "", nil, err
	}
	return r.diff(), &r.build, nil
}

// Compile returns the built copy, from the cache if nothing that goes into it has changed.
func Compile(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (*artifact.Build, error) {
	trees, err := openTrees(ctx, recipe, options)
	if err := cmp.Or(err, recipe.Copy.Unready); err != nil {
		return nil, err
	}
	j := &job{recipe, options, trees}
	key, err := j.key()
	if err != nil {
		return nil, err
	}
	dir, unlock, err := cache.Lock(ctx, "builds", key, options.Progress)
	if err != nil {
		return nil, err
	}
	defer unlock()
	// Programs keep the paths that they were built at, so there is no draft to rename: the manifest comes last.
	if build, err := artifact.Open(dir); err == nil {
		return build, nil
	}
	r, err := j.rewrite(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.layOut(dir, r); err != nil {
		return nil, fmt.Errorf("copying the source of %s: %w", recipe.Name, err)
	}
	if len(recipe.Command) > 0 {
		options.Progress.Logf("Building %s with %d points: %s", recipe.Name, len(r.build.Points), strings.Join(recipe.Command, " "))
		r.build.Binary = filepath.Join(copiesName, ownFolder, recipe.Binary)
		if err := j.runCommand(ctx, dir, r.build.Binary); err != nil {
			return nil, cmp.Or(ctx.Err(), err)
		}
	}
	if err := r.build.WriteManifest(dir); err != nil {
		return nil, err
	}
	return artifact.Open(dir)
}

func (j *job) key() (string, error) {
	inputs := []any{insert.Version, syntax.Version, discover.Version, j.options.Points, j.options.Plain, j.recipe.EditsFor(j.options)}
	for _, t := range j.trees {
		content, err := t.Fingerprint()
		if err != nil {
			return "", fmt.Errorf("reading the source of %s: %w", j.recipe.Name, err)
		}
		inputs = append(inputs, t.Source, content)
	}
	for _, client := range clientSources {
		err := fs.WalkDir(client, ".", func(name string, _ fs.DirEntry, err error) error {
			text, _ := fs.ReadFile(client, name) // a folder has none
			inputs = append(inputs, name, text)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	for _, name := range toolchainVariables {
		inputs = append(inputs, os.Getenv(name))
	}
	return cache.Key(append(inputs, j.recipe.Rule, j.recipe.Command, j.recipe.Env, j.recipe.Binary)...), nil
}

func (j *job) layOut(dir string, r *rewrite) error {
	copies := filepath.Join(dir, copiesName)
	if err := errors.Join(os.RemoveAll(dir), cache.WriteFile(filepath.Join(dir, artifact.DiffName), []byte(r.diff()))); err != nil {
		return err
	}
	var err error
	for _, t := range j.trees {
		err = errors.Join(err, t.CopyTo(filepath.Join(copies, t.folder())))
	}
	for _, client := range clientSources {
		err = errors.Join(err, os.CopyFS(filepath.Join(copies, insert.ClientFolder), client))
	}
	for name, text := range r.changed {
		err = errors.Join(err, cache.WriteFile(filepath.Join(copies, name), text))
	}
	return err
}

// variables returns what the build command is told, by the names that it has in a conan.yaml.
func (j *job) variables(dir, kept string) map[string]string {
	copies := filepath.Join(dir, copiesName)
	all := map[string]string{"conan_client": filepath.Join(copies, insert.ClientFolder), "build_cache": kept, "instrumented": "1"}
	if j.options.Plain {
		all["instrumented"] = "0"
	}
	for _, t := range j.trees[1:] {
		all["sources."+t.Name] = filepath.Join(copies, t.Name)
	}
	return all
}

func (j *job) command(ctx context.Context, dir, kept string) *exec.Cmd {
	variables := j.variables(dir, kept)
	env := append(os.Environ(), "CPATH="+strings.Trim(filepath.Join(variables["conan_client"], "c")+":"+os.Getenv("CPATH"), ":"))
	var pairs []string
	for name, value := range variables {
		pairs = append(pairs, "{{"+name+"}}", value)
		name = strings.NewReplacer("conan_", "", "sources.", "source_", "-", "_").Replace(name)
		env = append(env, "CONAN_"+strings.ToUpper(name)+"="+value)
	}
	fill := func(texts []string) (filled []string) {
		for _, text := range texts {
			filled = append(filled, strings.NewReplacer(pairs...).Replace(text))
		}
		return filled
	}
	args := fill(j.recipe.Command)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = filepath.Join(dir, copiesName, ownFolder)
	cmd.Env = slices.Concat(env, []string{"PWD=" + cmd.Dir}, fill(j.recipe.Env))
	return cmd
}

func (j *job) runCommand(ctx context.Context, dir, binary string) error {
	// The lock lets a command build in the kept folder, and copy the result out.
	kept, unlock, err := cache.Lock(ctx, "build-caches", cache.Key(j.recipe.Name), j.options.Progress)
	if err != nil {
		return err
	}
	defer unlock()
	log, err := os.Create(filepath.Join(dir, logName))
	if err != nil {
		return err
	}
	defer log.Close()
	root, err := os.OpenRoot(dir)
	if err := errors.Join(err, os.MkdirAll(kept, 0o700)); err != nil {
		return err
	}
	defer root.Close()
	// The checkout may hold a binary from an ordinary build.
	if err := root.RemoveAll(binary); err != nil {
		return exit.Inputf("%s must be built inside its copy, and %s is not: %w", j.recipe.Name, j.recipe.Binary, err)
	}
	cmd := j.command(ctx, dir, kept)
	cmd.Stdout, cmd.Stderr = log, log
	process, err := child.Start(cmd)
	if err != nil {
		return fmt.Errorf("building %s: %w", j.recipe.Name, err)
	}
	if state := process.Wait(); !state.Success() {
		output, _ := os.ReadFile(log.Name())
		lines := strings.Split(strings.TrimSpace(string(output)), "\n")
		return fmt.Errorf("%s does not compile: its build command ended with %s\n%s\nThe copy is in %s, and the whole output in %s",
			j.recipe.Name, state, strings.Join(lines[max(0, len(lines)-logLinesShown):], "\n"), filepath.Dir(cmd.Dir), log.Name())
	}
	if _, err := os.Stat(filepath.Join(dir, binary)); err != nil {
		return fmt.Errorf("the build command of %s did not make %s in %s; its output is in %s", j.recipe.Name, j.recipe.Binary, cmd.Dir, log.Name())
	}
	return j.checkCratesUsed(cmd.Dir)
}
