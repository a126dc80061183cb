// Package cache says where Conan keeps what it can make again. It imports nothing of Conan's.
package cache

import (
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
