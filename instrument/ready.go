package instrument

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"conan.example/conan/internal/exit"
)

// readyMade returns a program that Conan does not build, and that so has no points or hooks.
func readyMade(ctx context.Context, recipe Recipe, options Options) (*Build, error) {
	if len(options.Replace) > 0 || options.Points != nil {
		return nil, exit.Inputf("%s is run as it is, so --replace and --points cannot apply; give build.main in place of build.binary", recipe.Binary)
	}
	if len(recipe.Command) > 0 {
		line := strings.Join(recipe.Command, " ")
		options.Progress.Logf("Running %s", line)
		cmd := exec.CommandContext(ctx, recipe.Command[0], recipe.Command[1:]...)
		cmd.Dir, cmd.Env = recipe.Dir, append(os.Environ(), recipe.Env...)
		if output, err := cmd.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("building %s with %q: %w\n%s", recipe.Name, line, err, output)
		}
	}
	binary, err := exec.LookPath(recipe.Binary)
	if err != nil {
		return nil, fmt.Errorf("finding the program of %s: %w; a name without a slash is looked for on PATH", recipe.Name, err)
	}
	return &Build{Version: manifestVersion, Binary: binary}, nil
}
