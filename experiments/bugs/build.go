package bugs

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
	"conan.example/conan/targets"
)

// Clones maps a system's name to a git clone of it, for the systems that are not built in.
type Clones map[string]string

// NeedsClone reports whether the bug's releases are tags of a clone that the user must supply.
func (b *Bug) NeedsClone() bool { return !targets.IsBuiltIn(b.Target) }

// edited reports whether the bug is built by editing one of its target's modules.
func (b *Bug) edited() bool { return len(b.patch.edits) > 0 }

// Build returns what to build to have the bug. An edited module is a copy in the cache.
func (b *Bug) Build(ctx context.Context, clones Clones) (source campaign.Source, err error) {
	if source.Target, err = clones.Release(ctx, b.Target); err != nil || !b.edited() {
		return source, err
	}
	dir, err := b.patch.editedCopy(ctx)
	if err != nil {
		return source, fmt.Errorf("putting in the bug %s: %w", b.ID, err)
	}
	module, _, _ := strings.Cut(b.patch.module, "@")
	source.Replace = map[string]string{module: dir}
	return source, nil
}

// Release turns NAME@VERSION into a campaign's target. Unless that is built in, it is a folder in the
// cache with the files of the clone's tag VERSION. The clone is only read.
func (c Clones) Release(ctx context.Context, release string) (string, error) {
	if targets.IsBuiltIn(release) {
		return release, nil
	}
	name, tag, _ := strings.Cut(release, "@")
	clone, given := c[name]
	if !given {
		return "", exit.Inputf("%s needs a clone: pass --target %s=DIR", release, name)
	}
	commit, err := git(ctx, clone, "rev-parse", "--verify", "refs/tags/"+tag+"^{commit}")
	if err != nil {
		return "", exit.Inputf("%s must be a git clone of %s with the tag %s (\"git fetch --tags\" brings tags): %w", clone, name, tag, err)
	}
	return cache.Fill(ctx, "releases", fmt.Sprintf("%s-%s-%.12s", name, tag, commit), nil, func(draft string) error {
		archive, err := git(ctx, clone, "archive", "--format=zip", "-0", string(bytes.TrimSpace(commit)))
		if err != nil {
			return fmt.Errorf("exporting %s from %s: %w", tag, clone, err)
		}
		files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
		if err != nil {
			return err
		}
		return os.CopyFS(draft, files)
	})
}

func git(ctx context.Context, dir string, args ...string) ([]byte, error) {
	output, err := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(failed.Stderr))
	}
	return output, err
}
