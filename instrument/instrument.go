// Package instrument turns a program's source, its state change points and the hook rule of its
// consensus library into a cached binary. It never writes to a checkout or to the module cache.
// It imports its own sub-packages and the packages under internal.
package instrument

import (
	"context"
	"maps"
	"slices"

	"conan.example/conan/instrument/internal/copybuild"
	"conan.example/conan/instrument/internal/gobuild"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

// Diff returns what instrumenting would change, as a unified diff, and compiles nothing.
func Diff(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (string, *artifact.Build, error) {
	if err := checkRace(recipe, options); err != nil {
		return "", nil, err
	}
	if recipe.Copy != nil {
		return copybuild.Diff(ctx, recipe, options)
	}
	return gobuild.Diff(ctx, recipe, options)
}

// Compile returns the instrumented program, from the cache if nothing that goes into it has changed.
// The folders in Options.Replace must be absolute.
func Compile(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (*artifact.Build, error) {
	switch err := checkRace(recipe, options); {
	case err != nil:
		return nil, err
	case recipe.Copy != nil:
		return copybuild.Compile(ctx, recipe, options)
	case recipe.Binary != "":
		return readyMade(ctx, recipe, options)
	}
	return gobuild.Compile(ctx, recipe, options)
}

// CompileHelpers returns the binary of each helper, by its name.
func CompileHelpers(ctx context.Context, helpers map[string]artifact.Helper, options artifact.Options) (binaries map[string]string, err error) {
	binaries = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(helpers)) {
		if binaries[name], err = gobuild.CompileHelper(ctx, name, helpers[name], options); err != nil {
			return nil, err
		}
	}
	return binaries, nil
}

// Trees returns the folders in which a recipe with a Copy has its points. It fetches any that are published.
func Trees(ctx context.Context, recipe artifact.Recipe, options artifact.Options) ([]artifact.Tree, error) {
	return copybuild.Trees(ctx, recipe, options)
}

// MainPackages returns the folders under dir that hold a Go program, relative to dir.
func MainPackages(ctx context.Context, dir string) ([]string, error) {
	return gobuild.MainPackages(ctx, dir)
}

// HookedLibrary takes the folders of Go packages by their import paths. It returns the path of one that has a hook rule, or "".
func HookedLibrary(packages map[string]string) string { return gobuild.HookedLibrary(packages) }

// checkRace refuses Options.Race for a program that Conan does not compile with the go command.
func checkRace(recipe artifact.Recipe, options artifact.Options) error {
	switch {
	case !options.Race:
		return nil
	case recipe.Copy != nil:
		return exit.Inputf("--race turns on Go's race detector, and %s is not written in Go", recipe.Name)
	case recipe.Binary != "":
		return exit.Inputf("--race needs Go source to build, and %s is run as it is; give build.main in place of build.binary, or build it with \"go build -race\" and leave out --race", recipe.Binary)
	}
	return nil
}
