// Package cache says where Conan keeps what it can make again. It imports progress.
package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"conan.example/conan/internal/progress"
)

// Dir creates and returns a folder under $CONAN_CACHE, or else under the user's cache folder.
func Dir(name string) (string, error) {
	root := os.Getenv("CONAN_CACHE")
	if root == "" {
		user, err := os.UserCacheDir()
		if err != nil {
			return "", fmt.Errorf("finding a cache folder: %w; set CONAN_CACHE to one", err)
		}
		// The C++ package manager owns the plain name.
		root = filepath.Join(user, "conan-fuzzer")
	}
	dir, err := filepath.Abs(filepath.Join(root, name))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", fmt.Errorf("creating the cache: %w; set CONAN_CACHE to a folder that you can write", err)
	}
	return dir, nil
}

// Key returns a name for an entry that changes whenever one of the values does.
func Key(values ...any) string {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(values); err != nil {
		panic(err)
	}
	return hex.EncodeToString(hash.Sum(nil)[:12])
}

// Lock returns the path of an entry under Dir(shelf), and keeps other processes from it until unlock is called.
func Lock(ctx context.Context, shelf, name string, display *progress.Display) (dir string, unlock func(), err error) {
	parent, err := Dir(shelf)
	if err != nil {
		return "", nil, err
	}
	dir = filepath.Join(parent, name)
	lock := flock.New(dir + ".lock")
	notice := time.AfterFunc(2*time.Second, func() { display.Logf("Waiting for another run of Conan, which is making %s", dir) })
	defer notice.Stop()
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return "", nil, fmt.Errorf("locking %s: %w", dir, err)
	}
	return dir, func() { _ = lock.Unlock() }, nil
}

// Fill returns the folder of an entry, which write makes if it is missing. It appears whole or not at all.
func Fill(ctx context.Context, shelf, name string, display *progress.Display, write func(draft string) error) (string, error) {
	dir, unlock, err := Lock(ctx, shelf, name, display)
	if err != nil {
		return "", err
	}
	defer unlock()
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	draft := dir + ".draft"
	defer os.RemoveAll(draft)
	if err := cmp.Or(os.RemoveAll(draft), os.Mkdir(draft, 0o700)); err != nil {
		return "", err
	}
	if err := write(draft); err != nil {
		return "", err
	}
	return dir, os.Rename(draft, dir)
}

// WriteFile writes a file of an entry, and makes the folders above it.
func WriteFile(path string, data []byte) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644))
}
