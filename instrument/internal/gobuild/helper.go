package gobuild

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/readonly"
	"conan.example/conan/internal/sim"
)

// CompileHelper returns the binary of a helper. Its source is compiled as it is, for the simulation if the options say so.
func CompileHelper(ctx context.Context, name string, helper artifact.Helper, options artifact.Options) (string, error) {
	dir, err := rootOf(ctx, helper.Module)
	if err != nil {
		return "", err
	}
	command, flags, env := "go", []string{"-trimpath", "-buildvcs=false"}, []string{}
	if helper.Module.Dir == "" {
		env = append(env, "GOWORK=off")
	}
	env, done, err := readonly.GoEnv(ctx, dir, env)
	if err != nil {
		return "", err
	}
	defer done()
	if options.Simulated {
		simulation, err := sim.Prepare(ctx, dir, env)
		if err != nil {
			return "", err
		}
		command, flags, env = simulation.Go, append(flags, simulation.Flags()...), append(env, simulation.Env...)
	}
	run := func(args ...string) ([]byte, error) {
		output, err := runGo(ctx, command, dir, env, slices.Concat(args, flags, helper.Sources)...)
		if err != nil {
			return nil, fmt.Errorf("the %s does not compile:\n%w", name, err)
		}
		return output, nil
	}
	// A package's build id changes with all that goes into it.
	ids, err := run("list", "-deps", "-export", "-f={{.BuildID}}")
	if err != nil {
		return "", err
	}
	built, err := cache.Fill(ctx, "builds", cache.Key(ids), options.Progress, func(dir string) error {
		_, err := run("build", "-ldflags=-w", "-o", filepath.Join(dir, "helper"))
		return err
	})
	return filepath.Join(built, "helper"), err
}
