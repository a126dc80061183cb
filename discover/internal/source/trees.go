package source

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/internal/artifact"
)

func covers(t artifact.Tree, name string) bool {
	inside := func(file, folder string) bool { return strings.HasPrefix(file+"/", folder+"/") }
	// Cargo compiles a build script without the crate's dependencies, and no node runs it.
	if path.Base(name) == "build.rs" && !strings.Contains("/"+name, "/src/") {
		return false
	}
	if slices.ContainsFunc(t.Without, func(folder string) bool { return inside(filepath.Join(t.Dir, name), folder) }) {
		return false
	}
	return t.Search == nil || slices.ContainsFunc(t.Search, func(folder string) bool {
		return path.Clean(folder) == "." || inside(name, path.Clean(folder))
	})
}

func listTrees(ctx context.Context, scope Scope) (*Listing, error) {
	all := &Listing{scope: scope}
	for _, tree := range scope.Trees {
		one := &Listing{scope: Scope{Dir: tree.Dir, All: scope.All}, withoutGo: true}
		if err := one.addFolder(ctx); err != nil {
			return nil, err
		}
		prefix := strings.TrimPrefix(tree.Name+"/", "/")
		for _, file := range one.Files {
			if covers(tree, file.Name) {
				all.Files = append(all.Files, File{Name: prefix + file.Name, Path: file.Path})
			}
		}
		for _, skip := range one.Skipped {
			if covers(tree, skip.File) {
				all.skip(prefix+skip.File, skip.Reason)
			}
		}
	}
	slices.SortFunc(all.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}
