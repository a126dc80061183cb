package experiments

import (
	"cmp"
	"context"
	"os/exec"
	"path/filepath"
	"strings"

	"conan.example/conan/experiments/bugs"
	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets"
)

// A subject is the system that a piece runs on.
type subject struct {
	*system.System
	// label stands for it in the results, which hold no path of this machine.
	label string
	// release marks a bug's build, which --target never replaces: a built-in version, or the files of a clone's tag.
	release bool
}

func (c piece) findSubject(ctx context.Context, checkouts map[string]string) (subject, error) {
	if c.Bug == nil {
		return resolveSubject(ctx, cmp.Or(checkouts[c.Target], c.Target))
	}
	dir, err := bugs.Clones(checkouts).Release(ctx, c.Target)
	if err != nil {
		return subject{}, err
	}
	found, err := targets.Resolve(dir)
	return subject{System: found, label: c.Target, release: true}, err
}

func resolveSubject(ctx context.Context, target string) (subject, error) {
	found, err := targets.Resolve(target)
	if err != nil {
		return subject{}, err
	}
	if targets.IsBuiltIn(found.Target) {
		return subject{System: found, label: found.Target}, nil
	}
	gitDir := filepath.Join(found.Recipe.Dir, ".git")
	version, err := exec.CommandContext(ctx, "git", "--git-dir", gitDir, "describe", "--tags", "--always").Output()
	if err != nil || found.Recipe.Dir == "" {
		return subject{System: found, label: found.Name + " (" + plan.FolderName(found.Target) + ")"}, nil
	}
	label := found.Name + "@" + strings.TrimSpace(string(version))
	// "describe --dirty" would write the checkout's index.
	changes, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-C", found.Recipe.Dir, "status", "--porcelain", "--untracked-files=no").Output()
	if err == nil && len(changes) > 0 {
		label += "-dirty"
	}
	return subject{System: found, label: label}, nil
}
