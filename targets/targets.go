// Package targets turns what a user typed into the description of a system. A campaign knows a database only
// through this package and the hook rules. It imports its own sub-packages, discover, instrument and the helpers under internal.
package targets

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/discover"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/syntax"
	"conan.example/conan/targets/internal/config"
	"conan.example/conan/targets/internal/dcf"
	"conan.example/conan/targets/internal/etcd"
	"conan.example/conan/targets/internal/hashicorp"
	"conan.example/conan/targets/internal/rqlite"
	"conan.example/conan/targets/system"
)

// builtIn maps a name to the system at a version, which is empty for the default one.
var builtIn = map[string]func(version string) (*system.System, error){
	"etcd":         etcd.Release,
	hashicorp.Name: hashicorp.Release,
}

// known recognises the checkouts that need no configuration. Each returns nil for any other folder.
var known = []func(dir string) *system.System{etcd.Checkout, rqlite.Checkout}

var errUnknownCheckout = errors.New("not a checkout of a system that Conan knows")

// IsBuiltIn reports whether target names a built-in system, and so no file of the user's.
func IsBuiltIn(target string) bool {
	name, _, _ := strings.Cut(target, "@")
	return builtIn[strings.ToLower(name)] != nil && !strings.Contains(target, "/")
}

// Resolve accepts a built-in name with an optional version, a source folder or a conan.yaml. Empty
// means ./conan.yaml if there is one, and else etcd.
func Resolve(target string) (*system.System, error) {
	if target == "" && exists(config.FileName) {
		target = config.FileName
	} else if target == "" {
		target = "etcd"
	}
	name, version, _ := strings.Cut(target, "@")
	if IsBuiltIn(target) {
		return builtIn[strings.ToLower(name)](version)
	}
	path, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, exit.Inputf("unknown target %q: it is no file or folder, and no built-in name; %s", target, suggest.Hint(name, slices.Sorted(maps.Keys(builtIn))))
	}
	if !info.IsDir() {
		return config.Read(target)
	}
	if file := filepath.Join(target, config.FileName); exists(file) {
		return config.Read(file)
	}
	if dcf.IsCheckout(path) {
		return dcf.Checkout(path)
	}
	for _, recognise := range known {
		if found := recognise(path); found != nil {
			return found, nil
		}
	}
	return nil, exit.Inputf("%s: %w, and has no %s; \"conan init %s\" writes one", target, errUnknownCheckout, config.FileName, target)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Recipe says how to build a target, or any other folder of Go code: its main package if it has just
// one, and else all of its packages. A folder in another language gets points, but is not built.
func Recipe(ctx context.Context, target string) (instrument.Recipe, error) {
	found, err := Resolve(target)
	if err == nil && found.Recipe.Binary != "" && found.Recipe.Copy == nil {
		return instrument.Recipe{}, exit.Inputf("%s names a binary, which cannot be instrumented; give build.main for Go, and else build.rule or \"instrument: true\"", found.Target)
	} else if err == nil {
		return found.Recipe, nil
	}
	if !errors.Is(err, errUnknownCheckout) {
		return instrument.Recipe{}, err
	}
	dir, err := filepath.Abs(target)
	if err != nil {
		return instrument.Recipe{}, err
	}
	recipe := instrument.Recipe{Name: filepath.Base(dir), Dir: dir}
	if hasOnlyOtherLanguages(dir) {
		recipe.Copy = &instrument.Copy{}
		return recipe, nil
	}
	mains, err := instrument.MainPackages(ctx, dir)
	if len(mains) == 1 {
		recipe.Main = mains[0]
	}
	return recipe, err
}

func hasOnlyOtherLanguages(dir string) (others bool) {
	hasGo := false
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		language, isSource := syntax.LanguageOf(path)
		if others, hasGo = others || isSource, language == syntax.Go; hasGo {
			return filepath.SkipAll
		}
		return nil
	})
	return others && !hasGo
}

// Trees returns the source folders of a target in C, C++, Java or Rust, or nil for any other folder.
func Trees(ctx context.Context, target string, options instrument.Options) ([]discover.Tree, error) {
	if !exists(target) {
		return nil, nil
	}
	path, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	found, err := Resolve(path)
	if errors.Is(err, errUnknownCheckout) || err == nil && found.Recipe.Copy == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return instrument.Trees(ctx, found.Recipe, options)
}
