package gobuild

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
)

// A goPackage is what "go list" says of a package.
type goPackage struct {
	ImportPath, Name, Dir                                           string
	Module                                                          *goModule
	GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, EmbedFiles []string
}

type goModule struct {
	Path, Version, Dir, GoMod string
	Main                      bool
	Replace                   *goModule
}

// local reports whether the module is a folder of someone's, rather than a download.
func (m *goModule) local() bool { return m.Main || (m.Replace != nil && m.Replace.Version == "") }

func (m *goModule) String() string {
	switch {
	case m.local():
		return m.Path + " (local copy)"
	case m.Replace != nil:
		return m.Replace.Path + "@" + m.Replace.Version
	default:
		return m.Path + "@" + m.Version
	}
}

func (p *goPackage) sources() []string { return slices.Concat(p.GoFiles, p.CgoFiles) }

// A program is every package that goes into a build, but for the standard library.
type program struct {
	root     string
	packages []*goPackage
}

func (w *workspace) list(ctx context.Context) (*program, error) {
	output, err := w.run(ctx, "list", "-deps", "-json=ImportPath,Name,Dir,Module,GoFiles,CgoFiles,CFiles,CXXFiles,HFiles,SFiles,EmbedFiles", w.pattern())
	if err != nil {
		return nil, fmt.Errorf("%s does not compile:\n%w", w.recipe.Name, err)
	}
	found := &program{root: w.root}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		var pkg goPackage
		if err := decoder.Decode(&pkg); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		if pkg.Module != nil {
			found.packages = append(found.packages, &pkg)
		}
	}
	if len(found.packages) == 0 {
		return nil, exit.Inputf("%s holds no Go package", w.dir())
	}
	return found, nil
}

func (p *program) find(importPaths []string) *goPackage {
	for _, pkg := range p.packages {
		if slices.Contains(importPaths, pkg.ImportPath) {
			return pkg
		}
	}
	return nil
}

// owners returns the package of each Go file, by its path.
func (p *program) owners() map[string]*goPackage {
	owners := map[string]*goPackage{}
	for _, pkg := range p.packages {
		for _, file := range pkg.sources() {
			owners[filepath.Join(pkg.Dir, file)] = pkg
		}
	}
	return owners
}

func (p *program) uses(module string) bool {
	return slices.ContainsFunc(p.packages, func(pkg *goPackage) bool { return pkg.Module.Path == module })
}

// nameOf returns what a points file calls a file of a package.
func (p *program) nameOf(pkg *goPackage, file string) string {
	if inside, err := filepath.Rel(p.root, filepath.Join(pkg.Dir, file)); err == nil && filepath.IsLocal(inside) && pkg.Module.local() {
		return filepath.ToSlash(inside)
	}
	return path.Join(pkg.ImportPath, file)
}

// locate returns the path of the file that a points file calls name, or "" if there is none.
func (p *program) locate(name string) string {
	candidates := []string{filepath.Join(p.root, name)}
	for _, pkg := range p.packages {
		if inside, ok := strings.CutPrefix(name, pkg.Module.Path+"/"); ok {
			candidates = append(candidates, filepath.Join(pkg.Module.Dir, inside))
		}
	}
	for _, candidate := range slices.Compact(candidates) {
		if _, err := os.Stat(candidate); err == nil {
			return candidate
		}
	}
	return ""
}

// fingerprint changes when anything that is compiled does, wherever the source happens to lie.
func (p *program) fingerprint() (string, error) {
	var parts []string
	for _, pkg := range p.packages {
		parts = append(parts, p.nameOf(pkg, ""), pkg.Module.String())
		if !pkg.Module.local() {
			continue
		}
		paths := []string{filepath.Join(pkg.Module.Dir, "go.mod")}
		for _, file := range slices.Concat(pkg.sources(), pkg.CFiles, pkg.CXXFiles, pkg.HFiles, pkg.SFiles, pkg.EmbedFiles) {
			paths = append(paths, filepath.Join(pkg.Dir, file))
		}
		for _, path := range paths {
			content, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			parts = append(parts, filepath.Base(path), cache.Key(content))
		}
	}
	return cache.Key(parts), nil
}

// MainPackages returns the folders under dir that hold a program, relative to dir.
func MainPackages(ctx context.Context, dir string) ([]string, error) {
	j, err := startJob(ctx, artifact.Recipe{Name: filepath.Base(dir), Dir: dir}, artifact.Options{})
	if err != nil {
		return nil, err
	}
	defer j.close()
	var mains []string
	for _, pkg := range j.program.packages {
		if inside, err := filepath.Rel(j.root, pkg.Dir); err == nil && pkg.Name == "main" {
			mains = append(mains, inside)
		}
	}
	return mains, nil
}
