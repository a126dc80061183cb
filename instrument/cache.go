package instrument

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/progress"
)

// An entry is a folder in the cache that is either whole or absent. One process holds it at a time.
type entry struct {
	dir  string
	lock *flock.Flock
}

func openEntry(ctx context.Context, shelf, key string, display *progress.Display) (*entry, error) {
	parent, err := cache.Dir(shelf)
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(parent, key)
	lock := flock.New(dir + ".lock")
	notice := time.AfterFunc(2*time.Second, func() { display.Logf("Waiting for another run of Conan, which is making %s", dir) })
	defer notice.Stop()
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return &entry{dir, lock}, nil
}

// fill calls write on an empty folder, unless the entry exists.
func (e *entry) fill(write func(dir string) error) error {
	if _, err := os.Stat(e.dir); err == nil {
		return nil
	}
	draft := e.dir + ".draft"
	defer os.RemoveAll(draft)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	return os.Rename(draft, e.dir)
}

func (e *entry) close() { _ = e.lock.Unlock() }

func digest(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		panic(err)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}
