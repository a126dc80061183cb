package bugs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"conan.example/conan/experiments/internal/gomodule"
	"conan.example/conan/internal/cache"
)

// A patch puts a bug into a Go module.
type patch struct {
	module string // path@version
	edits  []edit
}

type edit struct {
	File string `yaml:"file"`
	Old  string `yaml:"old"`
	New  string `yaml:"new"`
}

func (p patch) String() string {
	text := p.module
	for _, e := range p.edits {
		text += fmt.Sprintf(", %s: %q becomes %q", e.File, e.Old, e.New)
	}
	return text
}

func (p patch) editedCopy(ctx context.Context) (string, error) {
	return cache.Fill(ctx, "seeded", cache.Key(p.String()), nil, func(draft string) error {
		original, err := gomodule.Download(ctx, p.module)
		if err != nil {
			return err
		}
		if err := os.CopyFS(draft, os.DirFS(original)); err != nil {
			return err
		}
		for _, e := range p.edits {
			if err := e.apply(draft); err != nil {
				return fmt.Errorf("%s: %w", p.module, err)
			}
		}
		return nil
	})
}

func (e edit) apply(dir string) error {
	path := filepath.Join(dir, e.File)
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if count := strings.Count(string(text), e.Old); count != 1 {
		return fmt.Errorf("%s has %q %d times, and an edit needs it once", e.File, e.Old, count)
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), e.Old, e.New, 1)), 0o644)
}
