package copybuild

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/instrument/internal/tree"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
)

// ownFolder is what the copy of the recipe's own folder is called. No source's name starts so.
const ownFolder = "_main"

// A sourceTree is a Source that is on this machine.
type sourceTree struct {
	artifact.Source
	*tree.Tree
}

func (s sourceTree) folder() string { return cmp.Or(s.Name, ownFolder) }

// Trees returns the folders in which a recipe with a Copy has its points. It fetches any that are published.
func Trees(ctx context.Context, recipe artifact.Recipe, options artifact.Options) ([]artifact.Tree, error) {
	trees, err := openTrees(ctx, recipe, options)
	return searched(trees), err
}

func searched(trees []sourceTree) (found []artifact.Tree) {
	for _, t := range trees {
		found = append(found, artifact.Tree{Name: t.Name, Dir: t.Tree.Dir, Search: t.Search, Without: t.Without})
	}
	return found
}

// openTrees returns the recipe's own folder first.
func openTrees(ctx context.Context, recipe artifact.Recipe, options artifact.Options) ([]sourceTree, error) {
	var names []string
	for _, source := range recipe.Copy.Sources {
		names = append(names, source.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(options.Replace)) {
		if !slices.Contains(names, name) {
			return nil, exit.Inputf("--replace %s: %s has no such entry in build.sources; %s", name, recipe.Name, suggest.Hint(name, names))
		}
	}
	// One source may lie inside another, and so may the cache, and a source that was replaced.
	cacheRoot, err := cache.Dir("")
	if err != nil {
		return nil, err
	}
	sources := append([]artifact.Source{{Dir: recipe.Dir, Search: recipe.Copy.Search}}, recipe.Copy.Sources...)
	without := []string{cacheRoot}
	for i, source := range sources {
		if sources[i].Dir, err = locate(ctx, recipe, source, options); err != nil {
			return nil, err
		}
		without = append(without, source.Dir, sources[i].Dir)
	}
	for i, dir := range without {
		without[i], _ = filepath.EvalSymlinks(dir)
	}
	var trees []sourceTree
	for _, source := range sources {
		listed, err := tree.List(ctx, source.Dir, without)
		if err != nil {
			return nil, fmt.Errorf("reading the source of %s: %w", recipe.Name, err)
		}
		for _, part := range source.Search {
			if _, err := os.Stat(filepath.Join(source.Dir, part)); err != nil {
				return nil, exit.Inputf("search names %s, which is not in %s", part, source.Dir)
			}
		}
		trees = append(trees, sourceTree{source, listed})
	}
	return trees, nil
}

func locate(ctx context.Context, recipe artifact.Recipe, source artifact.Source, options artifact.Options) (dir string, err error) {
	fetch := func(what string, key any, into func(dir string) error) (string, error) {
		dir, err := cache.Fill(ctx, "sources", cache.Key(key), options.Progress, into)
		if err != nil {
			return "", fmt.Errorf("getting %s: %w", what, err)
		}
		return dir, nil
	}
	download := func(name string, with func(ctx context.Context, name, dir string) error) (string, error) {
		return fetch("the source of "+name, name, func(dir string) error {
			options.Progress.Logf("Downloading the source of %s", name)
			return with(ctx, name, dir)
		})
	}
	switch dir = cmp.Or(options.Replace[source.Name], source.Dir); {
	case dir != "":
	case source.Crate != "":
		dir, err = download(source.Crate, tree.FetchCrate)
	case source.Maven != "":
		dir, err = download(source.Maven, tree.FetchSourcesJar)
	case source.Name == "":
		dir, err = fetch("the files of "+recipe.Name, recipe.Files, func(dir string) (err error) {
			for name, text := range recipe.Files {
				err = errors.Join(err, cache.WriteFile(filepath.Join(dir, name), []byte(text)))
			}
			return err
		})
	case source.Variable != "":
		err = exit.Inputf("%s needs the source of %s; set %s to its folder, or use --replace %[2]s=DIR", recipe.Name, source.Name, source.Variable)
	default:
		err = exit.Inputf("%s needs the source of %s; give its folder with --replace %[2]s=DIR", recipe.Name, source.Name)
	}
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", exit.Inputf("the source of %s is to be in %s, which is not a folder", cmp.Or(source.Name, recipe.Name), dir)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
