package source

import (
	"context"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/tools/go/packages"

	"conan.example/conan/internal/exit"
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

// addProgram adds the packages that the scope's main program imports.
func (l *Listing) addProgram(ctx context.Context) error {
	roots, err := l.load(ctx, l.scope.Dir, l.scope.Main)
	if err != nil {
		return fmt.Errorf("listing the packages of %s in %s: %w", l.scope.Main, l.scope.Dir, err)
	}
	if !slices.ContainsFunc(roots, func(root *packages.Package) bool { return len(root.GoFiles) > 0 }) {
		return exit.Inputf("%s names no Go package in %s", l.scope.Main, l.scope.Dir)
	}
	for pkg := range packages.Postorder(roots) {
		l.addPackage(pkg)
	}
	return nil
}

func (l *Listing) addPackage(pkg *packages.Package) {
	if pkg.Module == nil {
		return
	}
	for _, file := range pkg.GoFiles {
		name, under := l.relative(file)
		// A module cache or a vendor folder may lie under the searched folder too.
		own := under && (pkg.Module.Main || pkg.Module.Replace != nil && pkg.Module.Replace.Version == "") && !strings.Contains("/"+name, "/vendor/")
		if !own {
			name = pkg.PkgPath + "/" + filepath.Base(file)
		}
		if own && l.scope.Main != "" || !own && l.wants(pkg.Module.Path) {
			l.add(File{Name: name, Path: file, Package: pkg.PkgPath, Library: isConsensusModule(pkg.Module.Path)})
		}
	}
}

// addDependencies adds the wanted packages that the Go files listed so far import.
// One that cannot be had is named, and the rest of the search goes on.
func (l *Listing) addDependencies(ctx context.Context) {
	modules := moduleFinder{}
	listed := map[string]bool{}
	for _, file := range l.Files {
		listed[file.Package] = true
	}
	imports := map[string][]string{} // by the folder of the importing module
	for _, file := range l.Files {
		if file.Package == "" {
			continue
		}
		module := modules.around(filepath.Dir(file.Path))
		for _, imported := range l.wantedImports(file, module) {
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
			l.skip(imported+"/", fmt.Sprintf("dependency not found (%s); run \"go mod download\" in %s", strings.Join(strings.Fields(cause.Error()), " "), dir))
		}
		for pkg := range packages.Postorder(roots) {
			l.addPackage(pkg)
		}
	}
}

func (l *Listing) wantedImports(file File, module *module) []string {
	wanted := slices.DeleteFunc(slices.Clone(module.requires), func(required string) bool { return !l.wants(required) })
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
		if slices.ContainsFunc(wanted, func(required string) bool { return strings.HasPrefix(imported+"/", required+"/") }) {
			imports = append(imports, imported)
		}
	}
	return imports
}

// load lists packages and all that they import, without compiling them.
func (l *Listing) load(ctx context.Context, dir string, patterns ...string) ([]*packages.Package, error) {
	env := slices.Concat(os.Environ(), l.scope.Env, []string{"PWD=" + dir, "GOPACKAGESDRIVER=off"})
	ask := exec.CommandContext(ctx, "go", "env", "GOWORK", "GOFLAGS")
	ask.Dir, ask.Env = dir, env
	answer, err := ask.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("%s", failure.Stderr)
	} else if err != nil {
		return nil, err
	}
	work, flags, _ := strings.Cut(strings.TrimSuffix(string(answer), "\n"), "\n")
	// -mod=mod would let the go command rewrite go.mod.
	env = append(env, "GOFLAGS="+strings.ReplaceAll(flags, "-mod=mod", "-mod=readonly"))
	if work != "" && work != "off" {
		scratch, err := os.MkdirTemp("", "conan-discover-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		copied := filepath.Join(scratch, "go.work")
		if err := copyWorkspace(work, copied); err != nil {
			return nil, err
		}
		env = append(env, "GOWORK="+copied)
	}
	mode := packages.NeedName | packages.NeedFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule
	return packages.Load(&packages.Config{Context: ctx, Mode: mode, Dir: dir, Env: env}, patterns...)
}

// copyWorkspace is needed because the go command updates go.work.sum even in read-only mode.
func copyWorkspace(from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(from, text, nil)
	if err != nil {
		return err
	}
	anchor := func(line *modfile.Line, dir string) {
		if !filepath.IsAbs(dir) {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(filepath.Join(filepath.Dir(from), dir))
		}
	}
	for _, use := range work.Use {
		anchor(use.Syntax, use.Path)
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			anchor(replace.Syntax, replace.New.Path)
		}
	}
	if sums, err := os.ReadFile(from + ".sum"); err == nil {
		if err := os.WriteFile(to+".sum", sums, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(to, modfile.Format(work.Syntax), 0o600)
}
