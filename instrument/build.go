package instrument

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"conan.example/conan/internal/exit"
)

const (
	manifestName    = "build.json"
	manifestVersion = 1
	diffName        = "instrument.diff"
	sourcesName     = "rewritten"
	// rewriterVersion is part of every cache key. Raise it when the same input is rewritten differently.
	rewriterVersion = 3
)

// Diff returns what instrumenting would change, as a unified diff, and compiles nothing.
func Diff(ctx context.Context, recipe Recipe, options Options) (string, *Build, error) {
	if err := checkRace(recipe, options); err != nil {
		return "", nil, err
	}
	if recipe.Copy != nil {
		return diffCopy(ctx, recipe, options)
	}
	j, err := startJob(ctx, recipe, options)
	if err != nil {
		return "", nil, err
	}
	defer j.close()
	build, changes, err := j.rewrite(ctx)
	if err != nil {
		return "", nil, err
	}
	return j.diff(changes), build, nil
}

// Compile returns the instrumented program, from the cache if nothing that goes into it has changed.
// The folders in Options.Replace must be absolute.
func Compile(ctx context.Context, recipe Recipe, options Options) (*Build, error) {
	if err := checkRace(recipe, options); err != nil {
		return nil, err
	}
	if recipe.Copy != nil {
		return compileCopy(ctx, recipe, options)
	} else if recipe.Binary != "" {
		return readyMade(ctx, recipe, options)
	}
	j, err := startJob(ctx, recipe, options)
	if err != nil {
		return nil, err
	}
	defer j.close()
	key, goVersion, err := j.key(ctx)
	if err != nil {
		return nil, err
	}
	entry, err := openEntry(ctx, "builds", key, options.Progress)
	if err != nil {
		return nil, err
	}
	defer entry.close()
	err = entry.fill(func(dir string) error {
		build, changes, err := j.rewrite(ctx)
		if err != nil {
			return err
		}
		options.Progress.Logf("Compiling %s with %d points; the first build takes a minute or two", recipe.Name, len(build.Points))
		if build.Binary, err = j.compile(ctx, changes, dir); err != nil {
			return err
		}
		build.GoVersion = goVersion
		for _, c := range changes {
			err = errors.Join(err, writeFile(filepath.Join(dir, sourcesName, j.program.nameOf(c.pkg, c.file)), c.readable))
		}
		return errors.Join(err, build.writeManifest(dir), writeFile(filepath.Join(dir, diffName), []byte(j.diff(changes))))
	})
	if err != nil {
		return nil, err
	}
	return Open(entry.dir)
}

func (b *Build) writeManifest(dir string) error {
	manifest, err := json.MarshalIndent(b, "", "  ")
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, manifestName), manifest)
}

// Open reads the build in a folder that Compile made, or in a copy of one.
func Open(dir string) (*Build, error) {
	path := filepath.Join(dir, manifestName)
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, exit.Inputf("%s is not the output of \"conan instrument\": %w", dir, err)
	}
	build := &Build{Dir: dir}
	if err := json.Unmarshal(data, build); err != nil {
		return nil, exit.Inputf("%s: %w", path, err)
	}
	if build.Version != manifestVersion {
		return nil, exit.Inputf("%s: this Conan reads format version %d, not %d", path, manifestVersion, build.Version)
	}
	if build.Binary != "" {
		build.Binary = filepath.Join(dir, build.Binary)
	}
	return build, nil
}

// CopyTo copies a build out of the cache.
func (b *Build) CopyTo(dir string) (*Build, error) {
	if err := os.CopyFS(dir, os.DirFS(b.Dir)); err != nil {
		return nil, exit.Inputf("copying the build to %s: %w", dir, err)
	}
	return Open(dir)
}
