package gobuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/internal/sim"

	"golang.org/x/mod/modfile"

	"conan.example/conan/clients"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

const (
	clientModule = "conan.example/client"
	// The oldest version that GODEBUG tells apart, so the client changes no default of the target's.
	clientGoVersion = "1.20"
)

// A workspace is a copy of the program's go.work, or else of its go.mod, in a scratch folder. The copy
// adds the Conan Client and any replaced modules, so that no dependency's version moves.
//
// A lone module is not put into a go.work: that loads more of the module graph, and some programs
// then stop compiling.
type workspace struct {
	recipe  artifact.Recipe
	root    string // what points' file names are relative to
	scratch string
	race    bool
	// simulation is nil unless the program is to be simulated.
	simulation *sim.Build
	// flags are the user's GOFLAGS, from the recipe or else the environment, with the recipe's tags.
	flags artifact.GoFlags
	// One of these two is set.
	work   *modfile.WorkFile
	module *modfile.File
	// variables point the go command at the copy.
	variables []string
	// replaced says that a module's local copy may require more than the original did.
	replaced bool
}

func (w *workspace) path(name string) string { return filepath.Join(w.scratch, name) }

// dir is where the go command runs.
func (w *workspace) dir() string { return filepath.Join(w.root, w.recipe.Main) }

func (w *workspace) pattern() string {
	if w.recipe.Main == "" {
		return "./..."
	}
	return "."
}

func (w *workspace) env() []string { return slices.Concat(w.recipe.Env, w.variables) }

// run runs a go command that takes build flags.
func (w *workspace) run(ctx context.Context, verb string, args ...string) ([]byte, error) {
	flags := []string{verb, "-trimpath", "-buildvcs=false"}
	if w.race {
		flags = append(flags, "-race")
	}
	if w.module != nil && w.replaced {
		flags = append(flags, "-mod=mod")
	}
	if w.simulation != nil {
		return runGo(ctx, w.simulation.Go, w.dir(), slices.Concat(w.env(), w.simulation.Env), append(flags, args...)...)
	}
	return goCommand(ctx, w.dir(), w.env(), append(flags, args...)...)
}

func (w *workspace) init(ctx context.Context, replace map[string]string) error {
	if info, err := os.Stat(w.dir()); err != nil || !info.IsDir() {
		return exit.Inputf("%s is not a folder", w.dir())
	}
	if err := w.adoptProgram(ctx); err != nil {
		return err
	}
	client, err := fs.Sub(clients.Go, "go")
	if err != nil {
		return err
	}
	err = errors.Join(
		os.CopyFS(w.path("client"), client),
		os.WriteFile(w.path("client/go.mod"), []byte("module "+clientModule+"\n\ngo "+clientGoVersion+"\n"), 0o600),
		w.addClient())
	if err != nil {
		return err
	}
	for _, module := range slices.Sorted(maps.Keys(replace)) {
		file, err := readModule(filepath.Join(replace[module], "go.mod"))
		if err != nil {
			return exit.Inputf("--replace %s: %s is not a Go module: %w", module, replace[module], err)
		}
		if file.Module.Mod.Path != module {
			return exit.Inputf("--replace %s: %s holds the module %s", module, replace[module], file.Module.Mod.Path)
		}
		w.replaced = true
		if err := errors.Join(w.replace(module, replace[module]), w.needGo(goVersionOf(file))); err != nil {
			return err
		}
	}
	return w.save()
}

// adoptProgram starts from the program's own go.work if it has one, and else from its module.
func (w *workspace) adoptProgram(ctx context.Context) error {
	env := w.recipe.Env
	if w.recipe.Dir == "" {
		env = slices.Concat(env, []string{"GOWORK=off"})
	}
	output, err := goCommand(ctx, w.dir(), env, "env", "-json", "GOWORK", "GOMOD", "GOFLAGS")
	if err != nil {
		return err
	}
	var found struct{ GOWORK, GOMOD, GOFLAGS string }
	if err := json.Unmarshal(output, &found); err != nil {
		return fmt.Errorf("reading the output of go env: %w", err)
	}
	w.flags = artifact.GoFlags(found.GOFLAGS).WithTags(w.recipe.Tags)
	flags := "GOFLAGS=" + string(w.flags) + " -mod=readonly"
	if found.GOWORK != "" && found.GOWORK != "off" {
		w.variables = []string{flags, "GOWORK=" + w.path("go.work")}
		return errors.Join(w.adoptWork(found.GOWORK), w.copySums(found.GOWORK+".sum", "go.work.sum"))
	}
	if found.GOMOD == "" || found.GOMOD == os.DevNull {
		return exit.Inputf("%s is not in a Go module: no go.mod is there or above it", w.dir())
	}
	if w.module, err = readModule(found.GOMOD); err != nil {
		return exit.Inputf("%w", err)
	}
	w.variables = []string{flags + " '-modfile=" + w.path("go.mod") + "'", "GOWORK=off"}
	return w.copySums(filepath.Join(filepath.Dir(found.GOMOD), "go.sum"), "go.sum")
}

func (w *workspace) copySums(path, name string) error {
	sums, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return errors.Join(err, os.WriteFile(w.path(name), sums, 0o600))
}

func (w *workspace) adoptWork(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if w.work, err = modfile.ParseWork(path, data, nil); err != nil {
		return exit.Inputf("%w", err)
	}
	absolute := func(dir string) string {
		if filepath.IsAbs(dir) {
			return dir
		}
		return filepath.Join(filepath.Dir(path), dir)
	}
	var uses []*modfile.Use
	for _, use := range w.work.Use {
		uses = append(uses, &modfile.Use{Path: absolute(use.Path)})
	}
	w.work.SetUse(uses)
	for _, r := range w.work.Replace {
		if r.New.Version == "" {
			err = errors.Join(err, w.work.AddReplace(r.Old.Path, r.Old.Version, absolute(r.New.Path), ""))
		}
	}
	return err
}

func (w *workspace) addClient() error {
	if w.work != nil {
		return errors.Join(w.work.AddUse(w.path("client"), ""), w.needGo(clientGoVersion))
	}
	return errors.Join(w.module.AddRequire(clientModule, "v0.0.0"), w.replace(clientModule, w.path("client")))
}

// needGo raises a go.work's version. The go command raises a go.mod's by itself.
func (w *workspace) needGo(needed string) error {
	if w.work == nil || (w.work.Go != nil && version.Compare("go"+w.work.Go.Version, "go"+needed) >= 0) {
		return nil
	}
	return w.work.AddGoStmt(needed)
}

func (w *workspace) replace(module, dir string) error {
	if w.work != nil {
		return w.work.AddReplace(module, "", dir, "")
	}
	return w.module.AddReplace(module, "", dir, "")
}

func (w *workspace) save() error {
	if w.work != nil {
		w.work.Cleanup()
		return os.WriteFile(w.path("go.work"), modfile.Format(w.work.Syntax), 0o600)
	}
	w.module.Cleanup()
	return os.WriteFile(w.path("go.mod"), modfile.Format(w.module.Syntax), 0o600)
}

func readModule(path string) (*modfile.File, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(path, data, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s names no module", path)
	}
	return file, err
}

func goVersionOf(module *modfile.File) string {
	if module.Go == nil {
		return clientGoVersion
	}
	return module.Go.Version
}
