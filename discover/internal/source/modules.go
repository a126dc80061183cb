package source

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/readonly"
)

var consensusName = regexp.MustCompile(`(?i)(^|[^cdgk]|etcd)raft|paxos|consensus|[pch]bft|(^|[^a-z])(bft|zab)([^a-z]|$)|viewstamped|dragonboat`)

// NamedForConsensus reports whether a file, folder or module is named after a consensus protocol.
func NamedForConsensus(name string) bool { return consensusName.MatchString(name) }

var majorVersion = regexp.MustCompile(`/v\d+$`)

func isConsensusModule(module string) bool {
	return NamedForConsensus(path.Base(majorVersion.ReplaceAllString(module, "")))
}

func (l *Listing) wants(module string) bool {
	return isConsensusModule(module) || slices.Contains(l.scope.Modules, module)
}

type module struct {
	dir, path string
	requires  []string
}

func (m *module) importPath(dir string) string {
	inside, _ := filepath.Rel(m.dir, dir)
	return path.Join(m.path, filepath.ToSlash(inside))
}

// A moduleFinder remembers the module around each folder.
type moduleFinder map[string]*module

// around returns a module with no path for a folder that is in none.
func (f moduleFinder) around(dir string) *module {
	if found, ok := f[dir]; ok {
		return found
	}
	found := &module{dir: dir}
	if text, err := os.ReadFile(filepath.Join(dir, "go.mod")); err == nil {
		found.path = modfile.ModulePath(text)
		if file, err := modfile.ParseLax("go.mod", text, nil); err == nil {
			for _, require := range file.Require {
				found.requires = append(found.requires, require.Mod.Path)
			}
		}
	} else if parent := filepath.Dir(dir); parent != dir {
		found = f.around(parent)
	}
	f[dir] = found
	return found
}

// OutsideModules reports whether the listing has Go files, and none of them has a go.mod to name its dependencies.
func (l *Listing) OutsideModules() (outside bool) {
	modules := moduleFinder{}
	for _, file := range l.Files {
		if file.Package == "" {
			continue
		}
		if modules.around(filepath.Dir(file.Path)).path != "" {
			return false
		}
		outside = true
	}
	return outside
}

// addProgram adds the packages that the scope's main program imports.
func (l *Listing) addProgram(ctx context.Context) error {
	roots, err := l.load(ctx, l.scope.Dir, l.scope.Main)
	if err != nil {
		return fmt.Errorf("listing the packages of %s in %s: %w", l.scope.Main, l.scope.Dir, err)
	}
	if !slices.ContainsFunc(roots, func(root *packages.Package) bool { return len(root.GoFiles) > 0 }) {
		return exit.Inputf("%s names no Go package in %s", l.scope.Main, l.scope.Dir)
	}
	l.addPackages(roots)
	return nil
}

// addPackages adds what is wanted of the packages and of all that they import. A dependency is wanted
// for its name, or because its source shows a Raft: a fork or a library may have any name.
func (l *Listing) addPackages(roots []*packages.Package) {
	withRaft := map[string]bool{} // by module
	var libraries []string        // import paths
	for pkg := range packages.Postorder(roots) {
		if pkg.Module == nil || pkg.Module.Main || isConsensusModule(pkg.Module.Path) {
			continue
		}
		found := judgePackage(pkg.GoFiles)
		if found != noRaft {
			withRaft[pkg.Module.Path] = true
		}
		if found == isRaft {
			libraries = append(libraries, pkg.PkgPath)
		}
	}
	for pkg := range packages.Postorder(roots) {
		if pkg.Module != nil {
			library := isConsensusModule(pkg.Module.Path) || withRaft[pkg.Module.Path] && within(pkg.PkgPath, libraries)
			l.addPackage(pkg, l.wants(pkg.Module.Path) || withRaft[pkg.Module.Path], library)
		}
	}
}

// within reports whether an import path is one of the parents, or lies under one.
func within(importPath string, parents []string) bool {
	return slices.ContainsFunc(parents, func(parent string) bool { return strings.HasPrefix(importPath+"/", parent+"/") })
}

func (l *Listing) addPackage(pkg *packages.Package, wanted, library bool) {
	for _, file := range pkg.GoFiles {
		name, under := l.relative(file)
		// A module cache or a vendor folder may lie under the searched folder too.
		own := under && (pkg.Module.Main || pkg.Module.Replace != nil && pkg.Module.Replace.Version == "") && !strings.Contains("/"+name, "/vendor/")
		if !own {
			name = pkg.PkgPath + "/" + filepath.Base(file)
		}
		// A wanted module may be replaced by a folder such as third_party, which the walk has left out.
		if own && l.scope.Main != "" || wanted && (!own || !pkg.Module.Main) {
			l.add(File{Name: name, Path: file, Package: pkg.PkgPath, Library: library})
		}
	}
}

// addDependencies adds the wanted packages that the Go files listed so far import. Looking into every
// dependency may mean downloading it, so that happens only when names have led to no Raft.
func (l *Listing) addDependencies(ctx context.Context) {
	own := slices.Clone(l.Files)
	if complete := l.addImports(ctx, own, l.wants); complete && len(l.RaftPackages()) == 0 {
		l.addImports(ctx, own, func(module string) bool { return !l.wants(module) })
	}
}

// addImports looks into what the files import from the chosen modules, and reports whether it found all of that.
// A package that cannot be had is named, and the rest of the search goes on.
func (l *Listing) addImports(ctx context.Context, files []File, chosen func(module string) bool) (complete bool) {
	complete = true
	modules := moduleFinder{}
	listed := map[string]bool{}
	for _, file := range l.Files {
		listed[file.Package] = true
	}
	imports := map[string][]string{} // by the folder of the importing module
	for _, file := range files {
		if file.Package == "" {
			continue
		}
		module := modules.around(filepath.Dir(file.Path))
		for _, imported := range importsFrom(file, module, chosen) {
			if !listed[imported] {
				listed[imported] = true
				imports[module.dir] = append(imports[module.dir], imported)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(imports)) {
		roots, err := l.load(ctx, dir, imports[dir]...)
		for _, imported := range imports[dir] {
			at := slices.IndexFunc(roots, func(root *packages.Package) bool { return root.ID == imported })
			cause := err
			if at >= 0 && len(roots[at].GoFiles) > 0 {
				continue
			} else if at >= 0 && len(roots[at].Errors) > 0 {
				cause = errors.New(roots[at].Errors[0].Msg)
			} else if cause == nil {
				cause = errors.New("the go command did not list it")
			}
			complete = false
			l.skip(imported+"/", fmt.Sprintf("%s (%s); run \"go mod download\" in %s", Missing, strings.Join(strings.Fields(cause.Error()), " "), dir))
		}
		l.addPackages(roots)
	}
	return complete
}

func importsFrom(file File, module *module, chosen func(module string) bool) []string {
	wanted := slices.DeleteFunc(slices.Clone(module.requires), func(required string) bool { return !chosen(required) })
	if len(wanted) == 0 {
		return nil
	}
	parsed, _ := parser.ParseFile(token.NewFileSet(), file.Path, nil, parser.ImportsOnly)
	if parsed == nil {
		return nil
	}
	var imports []string
	for _, spec := range parsed.Imports {
		imported := strings.Trim(spec.Path.Value, "\"`")
		if within(imported, wanted) {
			imports = append(imports, imported)
		}
	}
	return imports
}

// load lists packages and all that they import, without compiling them.
func (l *Listing) load(ctx context.Context, dir string, patterns ...string) ([]*packages.Package, error) {
	env, done, err := readonly.GoEnv(ctx, dir, slices.Concat(os.Environ(), l.scope.Env, []string{"PWD=" + dir, "GOPACKAGESDRIVER=off"}))
	if err != nil {
		return nil, err
	}
	defer done()
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	return packages.Load(&packages.Config{Context: ctx, Mode: mode, Dir: dir, Env: env}, patterns...)
}
