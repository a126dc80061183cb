// Package rqlite recognises a checkout of rqlite v8, and describes it with a conan.yaml like any
// user's. It imports config and system.
package rqlite

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"conan.example/conan/targets/internal/config"
	"conan.example/conan/targets/system"
)

const module = "github.com/rqlite/rqlite/v8"

//go:embed conan.yaml
var description []byte

// File returns the conan.yaml for the checkout at dir, or nil if dir holds something else.
func File(dir string) []byte {
	if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err != nil || modfile.ModulePath(data) != module {
		return nil
	}
	// The level "linearizable" came in v8.32.0 and was corrected up to v8.32.4. Earlier releases take the
	// word for "weak" without complaint, so they are read at "strong", which goes through the log.
	if changes, err := os.ReadFile(filepath.Join(dir, "CHANGELOG.md")); err == nil && bytes.Contains(changes, []byte("## v8.32.4 ")) {
		return bytes.Replace(description, []byte("level=strong"), []byte("level=linearizable"), 1)
	}
	return description
}

// Checkout describes the rqlite whose source is at dir, or returns nil if dir holds something else.
func Checkout(dir string) *system.System {
	file := File(dir)
	if file == nil {
		return nil
	}
	described, err := config.Decode(dir, dir, file)
	if err != nil {
		panic(err) // the file is embedded
	}
	return described
}
