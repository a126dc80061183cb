package gobuild

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
)

const (
	sourcesName = "rewritten"
	// rewriterVersion is part of every cache key. Raise it when the same input is rewritten differently.
	rewriterVersion = 6
)

// Diff returns what instrumenting would change, as a unified diff, and compiles nothing.
func Diff(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (string, *artifact.Build, error) {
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
func Compile(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (*artifact.Build, error) {
	j, err := startJob(ctx, recipe, options)
	if err != nil {
		return nil, err
	}
	defer j.close()
	key, goVersion, err := j.key(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := cache.Fill(ctx, "builds", key, options.Progress, func(dir string) error {
		build, changes, err := j.build(ctx, dir)
		if err != nil && ctx.Err() == nil && recipe.Rule == nil && !options.Plain && j.program.hasOnlyFork() {
			misfit := err
			j.forkUnfit = true
			if build, changes, err = j.build(ctx, dir); err == nil {
				options.Progress.Logf("%s has a fork of a Raft library that the library's hook rule does not fit, so it has no hooks; build.rule can give some.\n%v", recipe.Name, misfit)
			}
		}
		if err != nil {
			return err
		}
		build.GoVersion = goVersion
		for _, c := range changes {
			err = errors.Join(err, cache.WriteFile(filepath.Join(dir, sourcesName, j.program.nameOf(c.pkg, c.file)), c.readable))
		}
		return errors.Join(err, build.WriteManifest(dir), cache.WriteFile(filepath.Join(dir, artifact.DiffName), []byte(j.diff(changes))))
	})
	if err != nil {
		return nil, err
	}
	build, err := artifact.Open(dir)
	if err == nil {
		build.Modules, err = j.sourceModules(ctx)
	}
	return build, err
}

func (j *job) build(ctx context.Context, dir string) (*artifact.Build, []change, error) {
	build, changes, err := j.rewrite(ctx)
	if err != nil {
		return nil, nil, err
	}
	j.options.Progress.Logf("Compiling %s with %d points; a first build can take a minute or two", j.recipe.Name, len(build.Points))
	build.Binary, err = j.compile(ctx, changes, dir)
	return build, changes, err
}

// sourceModules follows -trimpath, which names a file after its module's path, and its version unless it is a main module.
func (j *job) sourceModules(ctx context.Context) (modules []artifact.SourceModule, err error) {
	for _, pkg := range j.program.packages {
		module := artifact.SourceModule{Prefix: pkg.Module.Path, Dir: pkg.Module.Dir}
		if pkg.Module.Version != "" {
			module.Prefix += "@" + pkg.Module.Version
		}
		if pkg.Module.Path != clientModule && !slices.Contains(modules, module) {
			modules = append(modules, module)
		}
	}
	// One module's path may begin with another's.
	slices.SortFunc(modules, func(a, b artifact.SourceModule) int { return strings.Compare(b.Prefix, a.Prefix) })
	root, err := goCommand(ctx, j.dir(), j.recipe.Env, "env", "GOROOT")
	return append(modules, artifact.SourceModule{Dir: filepath.Join(strings.TrimSpace(string(root)), "src")}), err
}
