package gobuild

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
)

const maxErrorLines = 15

func goCommand(ctx context.Context, dir string, env []string, args ...string) ([]byte, error) {
	return runGo(ctx, "go", dir, env, args...)
}

func runGo(ctx context.Context, command, dir string, env []string, args ...string) ([]byte, error) {
	// The go command leaves its work folder behind when it is interrupted.
	work, err := os.MkdirTemp(os.Getenv("GOTMPDIR"), "conan-go-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	cmd := exec.CommandContext(ctx, command, args...)
	cmd.Dir, cmd.Env = dir, slices.Concat(cmd.Environ(), env, []string{"PWD=" + dir, "GOTMPDIR=" + work})
	// An interrupt lets the go command stop its compilers.
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGINT) }
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("building a Go target needs the go command, which is not on PATH")
	case err != nil && stderr.Len() > 0:
		lines := slices.DeleteFunc(strings.Split(strings.TrimSpace(stderr.String()), "\n"), func(line string) bool {
			return strings.HasPrefix(line, "go: downloading")
		})
		return output, errors.New(strings.Join(lines[:min(len(lines), maxErrorLines)], "\n"))
	}
	return output, err
}
