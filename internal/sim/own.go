package sim

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/progress"
)

// CompileOwn compiles one of Conan's own main packages for the simulation, from the source that Conan carries.
func CompileOwn(ctx context.Context, pkg string, display *progress.Display) (binary string, err error) {
	files, err := ownSource()
	if err != nil {
		return "", err
	}
	source, err := cache.Fill(ctx, "modules", cache.Key(files), display, func(dir string) (err error) {
		for name, text := range files {
			err = errors.Join(err, cache.WriteFile(filepath.Join(dir, name), text))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	// The user's flags are meant for the target.
	env := []string{"GOWORK=off", "GOFLAGS=-mod=readonly", "CGO_ENABLED=0"}
	simulation, err := Prepare(ctx, source, env)
	if err != nil {
		return "", err
	}
	name := filepath.Base(pkg)
	dir, err := cache.Fill(ctx, "builds", cache.Key(filepath.Base(source), pkg, simulation.ID), display, func(dir string) error {
		display.Logf("Compiling Conan's own part of the simulation")
		args := slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-w", "-o", filepath.Join(dir, name)}, simulation.Flags(), []string{"./" + pkg})
		if _, err := runGo(ctx, simulation.Go, source, slices.Concat(env, simulation.Env), args...); err != nil {
			return fmt.Errorf("compiling Conan's own part of the simulation: %w", err)
		}
		return nil
	})
	return filepath.Join(dir, name), err
}

func ownSource() (files map[string][]byte, err error) {
	files = map[string][]byte{}
	for _, tree := range []fs.FS{conan.Source, conan.Files} {
		err = errors.Join(err, fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
				files[name], err = fs.ReadFile(tree, name)
			}
			return err
		}))
	}
	return files, err
}
