// Package readonly keeps the go command from writing to a user's checkout.
package readonly

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// GoEnv returns env, with the variables under which the go command changes no file when it runs in dir.
// Call done once that command has ended.
func GoEnv(ctx context.Context, dir string, env []string) (_ []string, done func(), err error) {
	ask := exec.CommandContext(ctx, "go", "env", "GOWORK", "GOFLAGS")
	ask.Dir = dir
	ask.Env = append(ask.Environ(), env...)
	answer, err := ask.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, nil, fmt.Errorf("%s", failure.Stderr)
	} else if err != nil {
		return nil, nil, err
	}
	work, flags, _ := strings.Cut(strings.TrimSuffix(string(answer), "\n"), "\n")
	// -mod=mod would let the go command rewrite go.mod.
	env = append(slices.Clone(env), "GOFLAGS="+strings.ReplaceAll(flags, "-mod=mod", "-mod=readonly"))
	if work == "" || work == "off" {
		return env, func() {}, nil
	}
	scratch, err := os.MkdirTemp("", "conan-go-work-")
	if err != nil {
		return nil, nil, err
	}
	copied := filepath.Join(scratch, "go.work")
	done = func() { _ = os.RemoveAll(scratch) }
	if err := copyWorkspace(work, copied); err != nil {
		done()
		return nil, nil, err
	}
	return append(env, "GOWORK="+copied), done, nil
}

// copyWorkspace is needed because the go command updates go.work.sum even in read-only mode.
func copyWorkspace(from, to string) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(from, text, nil)
	if err != nil {
		return err
	}
	anchor := func(line *modfile.Line, dir string) {
		if !filepath.IsAbs(dir) {
			line.Token[len(line.Token)-1] = modfile.AutoQuote(filepath.Join(filepath.Dir(from), dir))
		}
	}
	for _, use := range work.Use {
		anchor(use.Syntax, use.Path)
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			anchor(replace.Syntax, replace.New.Path)
		}
	}
	if sums, err := os.ReadFile(from + ".sum"); err == nil {
		if err := os.WriteFile(to+".sum", sums, 0o600); err != nil {
			return err
		}
	}
	return os.WriteFile(to, modfile.Format(work.Syntax), 0o600)
}
