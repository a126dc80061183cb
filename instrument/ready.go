package instrument

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/exit"
)

// readyMade returns a program that Conan does not build, and that so has no points or hooks.
func readyMade(ctx context.Context, recipe artifact.Recipe, options artifact.Options) (*artifact.Build, error) {
	if len(options.Replace) > 0 || options.Points != nil {
		return nil, exit.Inputf("%s is run as it is, so --replace and --points cannot apply; give build.main in place of build.binary", recipe.Binary)
	}
	if len(recipe.Command) > 0 {
		options.Progress.Logf("Running %s", strings.Join(recipe.Command, " "))
		if err := runInPlace(ctx, recipe); err != nil {
			return nil, cmp.Or(ctx.Err(), fmt.Errorf("building %s with %q: %w", recipe.Name, strings.Join(recipe.Command, " "), err))
		}
	}
	binary, err := exec.LookPath(recipe.Binary)
	if err != nil {
		return nil, fmt.Errorf("finding the program of %s: %w; a name without a slash is looked for on PATH", recipe.Name, err)
	}
	return &artifact.Build{Binary: binary}, nil
}

// runInPlace runs a recipe's Command in the user's own folder.
func runInPlace(ctx context.Context, recipe artifact.Recipe) error {
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, recipe.Command[0], recipe.Command[1:]...)
	// The command's own children may keep the pipe open.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = recipe.Dir, &output, &output, time.Second
	cmd.Env = append(cmd.Environ(), recipe.Env...)
	process, err := child.Start(cmd)
	if err != nil {
		return err
	}
	if state := process.Wait(); !state.Success() {
		return fmt.Errorf("%s\n%s", state, &output)
	}
	return nil
}
