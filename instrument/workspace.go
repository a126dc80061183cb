package instrument

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/mod/modfile"

	"conan.example/conan/clients"
	"conan.example/conan/internal/exit"
)

const (
	clientModule = "conan.example/client"
	// The oldest version that GODEBUG tells apart, so the client changes no default of the target's.
	clientGoVersion = "1.20"
)

// A workspace is a generated go.work in a scratch folder. It joins the program, the Conan Client and
// any replaced modules, so that no go.mod changes and no dependency's version moves.
type workspace struct {
	recipe  Recipe
	root    string // what points' file names are relative to
	scratch string
	work    *modfile.WorkFile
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

func (w *workspace) env() []string {
	return append(slices.Clone(w.recipe.Env), "GOWORK="+w.path("go.work"))
}

// run runs a go command that takes build flags.
func (w *workspace) run(ctx context.Context, verb string, args ...string) ([]byte, error) {
	flags := []string{verb, "-mod=readonly", "-trimpath", "-buildvcs=false", "-tags=" + strings.Join(w.recipe.Tags, ",")}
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
		w.work.AddUse(w.path("client"), ""),
		w.needGo(clientGoVersion))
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
		if err := errors.Join(w.replace(module, replace[module]), w.needGo(goVersionOf(file))); err != nil {
			return err
		}
	}
	return w.save()
}

// adoptProgram starts from the program's own go.work if it has one, and else from its module.
func (w *workspace) adoptProgram(ctx context.Context) error {
	var env []string
	if w.recipe.Dir == "" {
		env = []string{"GOWORK=off"}
	}
	output, err := goCommand(ctx, w.dir(), env, "env", "GOWORK", "GOMOD")
	if err != nil {
		return err
	}
	workPath, modPath, _ := strings.Cut(strings.TrimSuffix(string(output), "\n"), "\n")
	if workPath != "" && workPath != "off" {
		return w.adoptWork(workPath)
	}
	if modPath == "" || modPath == os.DevNull {
		return exit.Inputf("%s is not in a Go module: no go.mod is there or above it", w.dir())
	}
	module, err := readModule(modPath)
	if err != nil {
		return exit.Inputf("%w", err)
	}
	w.work = &modfile.WorkFile{Syntax: &modfile.FileSyntax{}}
	err = errors.Join(w.needGo(goVersionOf(module)), w.work.AddUse(filepath.Dir(modPath), ""))
	for _, setting := range module.Godebug {
		err = errors.Join(err, w.work.AddGodebug(setting.Key, setting.Value))
	}
	return err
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
	if sums, missing := os.ReadFile(path + ".sum"); missing == nil {
		err = errors.Join(err, os.WriteFile(w.path("go.work.sum"), sums, 0o600))
	}
	return err
}

func (w *workspace) needGo(needed string) error {
	if w.work.Go != nil && version.Compare("go"+w.work.Go.Version, "go"+needed) >= 0 {
		return nil
	}
	return w.work.AddGoStmt(needed)
}

func (w *workspace) replace(module, dir string) error { return w.work.AddReplace(module, "", dir, "") }

func (w *workspace) save() error {
	w.work.Cleanup()
	return os.WriteFile(w.path("go.work"), modfile.Format(w.work.Syntax), 0o600)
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

const maxErrorLines = 15

func goCommand(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Environ(), append(env, "PWD="+dir)...)
	// An interrupt lets the go command stop its compilers.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("building a Go target needs the go command, which is not on PATH")
	case err != nil && stderr.Len() > 0:
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(stderr.String()), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "go: downloading")
		})
		return output, errors.New(strings.Join(lines[:min(len(lines), maxErrorLines)], "\n"))
	}
	return output, err
}
