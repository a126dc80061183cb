// Package rqlite recognises a checkout of rqlite v8, and describes it with a conan.yaml like any
// user's. It imports config and system.
package rqlite

import (
	"bytes"
	_ "embed"
	"os"
	"path/filepath"

	"golang.org/x/mod/modfile"

	"conan.example/conan/internal/system"
	"conan.example/conan/targets/internal/config"
)

const module = "github.com/rqlite/rqlite/v8"

//go:embed conan.yaml
var description []byte

// features are the knobs' values that a checkout has only if its changelog has the heading.
var features = []struct{ heading, value string }{
	{"8.17.0 (January", ", -auto-vacuum-int=300ms"}, // the heading gained its "v" in v8.26.6
	// This level came in v8.32.0. Earlier releases take the word for "weak" without complaint.
	{"## v8.32.0 ", "linearizable, "},
}

// File returns the conan.yaml for the checkout at dir, or nil if dir holds something else.
func File(dir string) []byte {
	if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err != nil || modfile.ModulePath(data) != module {
		return nil
	}
	changes, _ := os.ReadFile(filepath.Join(dir, "CHANGELOG.md")) // without one, assume the oldest
	file := description
	for _, feature := range features {
		if !bytes.Contains(changes, []byte(feature.heading)) {
			file = bytes.Replace(file, []byte(feature.value), nil, 1)
		}
	}
	return file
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
