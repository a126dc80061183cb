package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/instrument"
	"conan.example/conan/internal/readonly"
	"conan.example/conan/targets/folder/internal/flags"
)

// A goPackage is a package as "go list" describes it.
type goPackage struct {
	Name, Dir, ImportPath string
	DepOnly               bool
	Deps                  []string
	GoFiles, CgoFiles     []string
	Module                *struct {
		Main    bool
		Replace *struct{ Version string }
	}
}

// own reports whether the package is part of the checkout, rather than a published dependency.
func (p goPackage) own() bool {
	return p.Module != nil && (p.Module.Main || p.Module.Replace != nil && p.Module.Replace.Version == "")
}

// A program is a main package.
type program struct {
	module  string // the folder to build in, relative to the source
	main    string // its own folder, relative to module
	library string // the Raft library that Conan hooks in it, if any
	size    int    // how many packages it imports
	launch  flags.Launch
}

// rank orders programs by how likely each is the server. A server is on a Raft library, takes more
// of a node's settings as flags than the tools beside it, and imports more.
func (p program) rank() []int {
	return []int{min(1, len(p.library)), -len(p.launch.Missing), p.size}
}

// programsIn returns the main packages under dir, the likeliest server first. If dir's own module has none,
// it looks in the modules below, where a library often keeps its example servers.
func programsIn(ctx context.Context, dir string) ([]program, error) {
	programs, err := programsOf(ctx, dir, ".")
	if err != nil {
		return nil, err
	}
	if len(programs) == 0 {
		for _, module := range modulesBelow(dir) {
			found, err := programsOf(ctx, filepath.Join(dir, module), module)
			if err != nil {
				return nil, err
			}
			programs = append(programs, found...)
		}
	}
	slices.SortStableFunc(programs, func(a, b program) int { return slices.Compare(b.rank(), a.rank()) })
	return programs, nil
}

func modulesBelow(dir string) (modules []string) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == "." || !entry.IsDir():
		case strings.HasPrefix(entry.Name(), "."), entry.Name() == "vendor", entry.Name() == "testdata":
			return fs.SkipDir
		case exists(filepath.Join(dir, name, "go.mod")):
			modules = append(modules, name)
		}
		return nil
	})
	return modules
}

func programsOf(ctx context.Context, dir, module string) ([]program, error) {
	packages, err := listPackages(ctx, dir)
	if err != nil {
		return nil, err
	}
	var programs []program
	for _, pkg := range packages {
		main, err := filepath.Rel(dir, pkg.Dir)
		if err != nil || pkg.Name != "main" || pkg.DepOnly {
			continue
		}
		launch := flags.Plan(flags.Read(ownPackages(pkg, packages)))
		programs = append(programs, program{module: module, main: main, library: instrument.HookedLibrary(importedBy(pkg, packages)), size: len(pkg.Deps), launch: launch})
	}
	return programs, nil
}

// importedBy returns the folders of the packages that main depends on, by their import paths.
func importedBy(main goPackage, all []goPackage) map[string]string {
	dirs := map[string]string{}
	for _, pkg := range all {
		if slices.Contains(main.Deps, pkg.ImportPath) {
			dirs[pkg.ImportPath] = pkg.Dir
		}
	}
	return dirs
}

// listPackages returns the packages under dir and all that they import, each after its imports.
func listPackages(ctx context.Context, dir string) (packages []goPackage, err error) {
	env, done, err := readonly.GoEnv(ctx, dir, nil)
	if err != nil {
		return nil, fmt.Errorf("listing the Go packages in %s: %w", dir, err)
	}
	defer done()
	var problems bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", "list", "-e", "-deps", "-mod=readonly", "-buildvcs=false",
		"-json=Name,Dir,ImportPath,DepOnly,Deps,GoFiles,CgoFiles,Module", "./...")
	cmd.Dir, cmd.Stderr = dir, &problems
	cmd.Env = append(cmd.Environ(), env...)
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("listing the Go packages in %s: %w\n%s", dir, err, &problems)
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		packages = append(packages, pkg)
	}
	return packages, nil
}

// ownPackages returns the packages of the checkout that main imports, and then main.
func ownPackages(main goPackage, all []goPackage) (own []flags.Package) {
	for _, pkg := range all {
		if pkg.ImportPath != main.ImportPath && (!pkg.own() || !slices.Contains(main.Deps, pkg.ImportPath)) {
			continue
		}
		found := flags.Package{ImportPath: pkg.ImportPath}
		for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
			found.Files = append(found.Files, filepath.Join(pkg.Dir, name))
		}
		own = append(own, found)
	}
	return own
}

func inGoModule(dir string) bool {
	if exists(filepath.Join(dir, "go.mod")) || exists(filepath.Join(dir, "go.work")) {
		return true
	}
	return filepath.Dir(dir) != dir && inGoModule(filepath.Dir(dir))
}
