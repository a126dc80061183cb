// Package folder looks into a folder of source that may be no finished target yet: how it could be built, what
// to search in it, and a conan.yaml to start from. It imports targets, instrument, discover and the packages under internal.
package folder

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
	"conan.example/conan/targets"
)

// Recipe says how to build a target, or any other folder of Go code: its main package if it has just
// one, and else all of its packages. A folder in another language gets points, but is not built.
func Recipe(ctx context.Context, target string) (artifact.Recipe, error) {
	found, err := targets.Resolve(target)
	if err == nil && found.Recipe.Binary != "" && found.Recipe.Copy == nil {
		return artifact.Recipe{}, exit.Inputf("%s names a binary, which cannot be instrumented; give build.main for Go, and else build.rule or \"instrument: true\"", found.Target)
	} else if err == nil {
		return found.Recipe, nil
	}
	if !errors.Is(err, targets.ErrUnknownCheckout) {
		return artifact.Recipe{}, err
	}
	dir, err := filepath.Abs(target)
	if err != nil {
		return artifact.Recipe{}, err
	}
	recipe := artifact.Recipe{Name: filepath.Base(dir), Dir: dir}
	if hasOnlyOtherLanguages(dir) {
		recipe.Copy = &artifact.Copy{}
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
func Trees(ctx context.Context, target string, options artifact.Options) ([]artifact.Tree, error) {
	if !exists(target) {
		return nil, nil
	}
	path, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	found, err := targets.Resolve(path)
	if errors.Is(err, targets.ErrUnknownCheckout) || err == nil && found.Recipe.Copy == nil {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return instrument.Trees(ctx, found.Recipe, options)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
