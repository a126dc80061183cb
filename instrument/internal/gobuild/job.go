// Package gobuild instruments and compiles a Go program, through an overlay and a copy of its go.mod. It imports
// discover, clients, insert, placement and the packages under internal.
package gobuild

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/internal/sim"
	"conan.example/conan/internal/syntax"

	"github.com/rogpeppe/go-internal/diff"

	"conan.example/conan/clients"
	"conan.example/conan/discover"
	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
)

// A job is one recipe on its way to a binary.
type job struct {
	workspace
	options artifact.Options
	program *program
	// forkUnfit says that the program's fork of a known library has changed too much for that library's rule.
	forkUnfit bool
}

func startJob(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (j *job, err error) {
	if options.Race {
		recipe.Env = slices.Concat(recipe.Env, []string{"CGO_ENABLED=1"})
	}
	j = &job{workspace: workspace{recipe: recipe, race: options.Race}, options: options}
	// A copy of the program's own module is built in the place of the published one.
	module, _, _ := strings.Cut(recipe.Module, "@")
	if copied := options.Replace[module]; copied != "" {
		recipe.Dir, recipe.Module, options.Replace = copied, "", maps.Clone(options.Replace)
		delete(options.Replace, module)
	}
	if j.root, err = rootOf(ctx, recipe); err != nil {
		return nil, err
	}
	if options.Simulated {
		if j.simulation, err = sim.Prepare(ctx, j.root, recipe.Env); err != nil {
			return nil, err
		}
		j.recipe.Tags = slices.Concat(recipe.Tags, j.simulation.Tags)
	}
	if err := j.makeScratch(); err != nil {
		return nil, err
	}
	if err = j.init(ctx, options.Replace); err == nil {
		j.program, err = j.list(ctx)
	}
	for module := range options.Replace {
		if err == nil && !j.program.uses(module) {
			err = exit.Inputf("--replace %s: %s is not built from that module", module, recipe.Name)
		}
	}
	if err != nil {
		j.close()
		return nil, err
	}
	return j, nil
}

// makeScratch pads the folder's path to a fixed length. The go command writes that path into the binary, where
// another length would move the program's variables, and so could change a simulated run.
func (j *job) makeScratch() error {
	const length = 160
	parent, err := os.MkdirTemp("", "conan-build-")
	if err != nil {
		return err
	}
	j.scratch = filepath.Join(parent, strings.Repeat("_", max(1, length-len(parent))))
	return os.Mkdir(j.scratch, 0o700)
}

func (j *job) close() { _ = os.RemoveAll(filepath.Dir(j.scratch)) }

func (j *job) key(ctx context.Context) (key, goVersion string, err error) {
	content, err := j.program.fingerprint()
	if err != nil {
		return "", "", err
	}
	toolchain, err := goCommand(ctx, j.dir(), j.recipe.Env, "env", "GOVERSION", "GOOS", "GOARCH", "GOAMD64", "GOFLAGS", "GOEXPERIMENT",
		"CGO_ENABLED", "CGO_CPPFLAGS", "CGO_CFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS", "CC", "CXX")
	if err != nil {
		return "", "", err
	}
	var client [][]byte
	names, err := fs.Glob(clients.Go, "go/*")
	for _, name := range names {
		text, readErr := clients.Go.ReadFile(name)
		client, err = append(client, text), errors.Join(err, readErr)
	}
	if j.simulation != nil {
		toolchain = append(toolchain, j.simulation.ID...)
	}
	if j.work != nil {
		// These lines of a go.work change how the program behaves.
		toolchain = append(toolchain, j.work.Go.Version...)
		for _, setting := range j.work.Godebug {
			toolchain = append(toolchain, " "+setting.Key+"="+setting.Value...)
		}
	}
	recipe := j.recipe
	recipe.Dir, recipe.Edits, recipe.TimingEdits = "", recipe.EditsFor(j.options), nil
	goVersion, _, _ = strings.Cut(string(toolchain), "\n")
	return cache.Key(rewriterVersion, discover.Version, syntax.Version, content, toolchain, client, rules, assertionsSource, insert.Version, recipe, j.options.Points, j.options.Plain, j.options.Race, j.options.Debuggable), goVersion, err
}

func (j *job) rewrite(ctx context.Context) (*artifact.Build, []change, error) {
	r := &rewrite{
		program: j.program, sources: map[string]*source{}, edited: map[string][]byte{}, hooked: map[string]bool{}, withMarkers: !j.options.Plain,
	}
	for _, edit := range j.recipe.EditsFor(j.options) {
		if err := r.edit(edit); err != nil {
			return nil, nil, err
		}
	}
	if !j.options.Plain {
		if err := j.instrument(ctx, r); err != nil {
			return nil, nil, err
		}
	}
	if err := r.openEdited(); err != nil {
		return nil, nil, err
	}
	for _, patch := range j.recipe.Patches {
		if pkg := j.program.find(patch.Packages); pkg != nil {
			if _, err := r.patch(pkg, patch, nil); err != nil {
				return nil, nil, fmt.Errorf("adapting %s: %w", pkg.ImportPath, err)
			}
		}
	}
	changes, err := r.changes()
	return &r.build, changes, err
}

func (j *job) instrument(ctx context.Context, r *rewrite) error {
	if j.recipe.Rule != nil {
		if err := r.applyRule(j.recipe.Rule); err != nil {
			return err
		}
	}
	points, err := j.points(ctx)
	if err != nil {
		return err
	}
	if err := r.count(points); err != nil {
		return err
	}
	switch skipped := len(points) - len(r.build.Points); {
	case len(j.options.Points) > 0 && len(r.build.Points) == 0:
		return exit.Inputf("none of the %d points is in a file that is part of %s; check --points", len(points), j.recipe.Name)
	case len(r.build.Points) == 0 && skipped > 0:
		j.options.Progress.Logf("All %d points are in files that %s is not built from, so it has none; check build.main", skipped, j.recipe.Name)
	case skipped > 0 && j.options.Points != nil:
		j.options.Progress.Logf("Skipping %d points in files that are not part of %s", skipped, j.recipe.Name)
	}
	if err := r.hookAssertions(); err != nil {
		return err
	}
	if err = cmp.Or(r.linkClient(), r.mark()); err == nil && j.recipe.Rule == nil {
		err = r.hookLibrary(!j.forkUnfit)
	}
	r.markFunctions()
	return err
}

func (j *job) points(ctx context.Context) ([]artifact.Point, error) {
	if j.options.Points != nil {
		return j.options.Points, nil
	}
	j.options.Progress.Logf("Finding state change points in %s", j.recipe.Name)
	request := discover.Request{Dir: j.root, Env: j.env(), Modules: j.recipe.Search}
	if j.recipe.Main != "" {
		request.Main = "./" + filepath.ToSlash(filepath.Clean(j.recipe.Main))
	}
	found, err := discover.Static(ctx, request)
	if found.Advice != "" {
		j.options.Progress.Logf("%s", found.Advice)
	}
	return found.Points, err
}

func (j *job) diff(changes []change) string {
	var all strings.Builder
	for _, c := range changes {
		name := j.program.nameOf(c.pkg, c.file)
		before := "a/" + name
		if c.original == nil {
			before = os.DevNull
		}
		all.Write(diff.Diff(before, c.original, "b/"+name, c.readable))
	}
	return all.String()
}

// compile builds into dir, and returns the binary's name there.
func (j *job) compile(ctx context.Context, changes []change, dir string) (binary string, err error) {
	overlay, err := j.stage(changes)
	if err != nil {
		return "", err
	}
	output := os.DevNull
	if j.recipe.Main != "" {
		binary = filepath.Join("bin", j.recipe.Name)
		output = filepath.Join(dir, binary)
	}
	args := []string{overlay, "-o", output}
	// Without DWARF the link takes half as long, and tracebacks do not use it. But -ldflags here would replace the user's.
	if _, given := j.flags.Value("ldflags"); !given && !j.options.Debuggable {
		args = append(args, "-ldflags=-w")
	}
	if _, err := j.run(ctx, "build", append(args, j.pattern())...); err != nil {
		return "", fmt.Errorf("%s does not compile:\n%w", j.recipe.Name, j.withOriginalNames(err, changes))
	}
	return binary, nil
}

// stage writes the changed files to the scratch folder, and returns the flag that lays them over the program.
func (j *job) stage(changes []change) (flag string, err error) {
	overlay, copies := map[string]string{}, map[string]string{}
	if j.simulation != nil {
		maps.Copy(overlay, j.simulation.Overlay)
	}
	for i, c := range changes {
		dir := c.pkg.Dir
		if module := c.pkg.Module; !module.local() {
			// The go command refuses an overlay in the module cache.
			if copies[module.Path] == "" {
				copies[module.Path] = j.path("module" + strconv.Itoa(len(copies)))
				if err := j.copyModule(module, copies[module.Path]); err != nil {
					return "", fmt.Errorf("copying %s: %w", module, err)
				}
			}
			dir = copies[module.Path] + strings.TrimPrefix(dir, module.Dir)
		}
		overlay[filepath.Join(dir, c.file)] = j.staged(i)
		if err := os.WriteFile(j.staged(i), c.compiled, 0o600); err != nil {
			return "", err
		}
	}
	data, err := json.Marshal(map[string]any{"Replace": overlay})
	return "-overlay=" + j.path("overlay.json"), errors.Join(err, os.WriteFile(j.path("overlay.json"), data, 0o600), j.save())
}

func (j *job) staged(i int) string { return j.path("staged" + strconv.Itoa(i) + ".go") }

func (j *job) copyModule(module *goModule, to string) error {
	if err := errors.Join(os.RemoveAll(to), os.CopyFS(to, os.DirFS(module.Dir))); err != nil {
		return err
	}
	// A module from before go.mod has one only in the download cache.
	definition, err := os.ReadFile(module.GoMod)
	return errors.Join(err, os.WriteFile(filepath.Join(to, "go.mod"), definition, 0o600), j.replace(module.Path, to))
}

// withOriginalNames makes compile errors name the user's files, not their staged copies.
func (j *job) withOriginalNames(err error, changes []change) error {
	lines := strings.Split(err.Error(), "\n")
	for n, line := range lines {
		for i, c := range changes {
			if _, rest, ok := strings.Cut(line, filepath.Base(j.staged(i))+":"); ok {
				lines[n] = filepath.Join(c.pkg.Dir, c.file) + ":" + rest
			}
		}
	}
	return errors.New(strings.Join(lines, "\n"))
}
