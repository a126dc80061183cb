// Package cache says where Conan keeps what it can make again. It imports nothing of Conan's.
package cache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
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

// Fill returns the folder name under Dir(shelf), which write makes if it is missing. It appears whole or not at all.
func Fill(shelf, name string, write func(draft string) error) (string, error) {
	parent, err := Dir(shelf)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	draft, err := os.MkdirTemp(parent, "draft-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(draft)
	if err := write(draft); err != nil {
		return "", err
	}
	// Another run may have made the same folder meanwhile.
	if err := os.Rename(draft, dir); err != nil && !errors.Is(err, os.ErrExist) {
		return "", err
	}
	return dir, nil
}
