package bugs

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/cache"
)

// An edit seeds a bug in one file of a Go module.
type edit struct {
	Module string `yaml:"module"` // path@version
	File   string `yaml:"file"`
	Old    string `yaml:"old"`
	New    string `yaml:"new"`
}

func (e edit) String() string {
	return fmt.Sprintf("%s, %s: %q becomes %q", e.Module, e.File, e.Old, e.New)
}

// Build returns what to build to have the bug. A seeded bug's module is copied to the cache and edited there.
func (b *Bug) Build(ctx context.Context) (campaign.Source, error) {
	source := campaign.Source{Target: b.Target}
	if b.seed == nil {
		return source, nil
	}
	dir, err := b.seed.editedCopy(ctx)
	if err != nil {
		return source, fmt.Errorf("seeding %s: %w", b.ID, err)
	}
	module, _, _ := strings.Cut(b.seed.Module, "@")
	source.Replace = map[string]string{module: dir}
	return source, nil
}

func (e edit) editedCopy(ctx context.Context) (string, error) {
	parent, err := cache.Dir("seeded")
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, fmt.Sprintf("%.8x", sha256.Sum256([]byte(e.String()))))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	draft, err := os.MkdirTemp(parent, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	original, err := download(ctx, e.Module, draft)
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(draft, os.DirFS(original)); err != nil {
		return "", err
	}
	if err := e.apply(draft); err != nil {
		return "", err
	}
	// Another shard may have made the same copy meanwhile.
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return dir, nil
}

func (e edit) apply(dir string) error {
	path := filepath.Join(dir, e.File)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if count := strings.Count(string(text), e.Old); count != 1 {
		return fmt.Errorf("%s of %s has %q %d times, and an edit needs it once", e.File, e.Module, e.Old, count)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), e.Old, e.New, 1)), 0o644)
}

// download returns a module's folder in the module cache. It runs in emptyDir, so that no go.sum changes.
func download(ctx context.Context, module, emptyDir string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	cmd.Dir = emptyDir
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	output, err := cmd.Output()
	var reply struct{ Dir, Error string }
	if err = errors.Join(err, json.Unmarshal(output, &reply)); err != nil {
		return "", fmt.Errorf("go mod download %s: %s %w", module, reply.Error, err)
	}
	return reply.Dir, nil
}
