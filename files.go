// Package conan holds the files of this repository that the installed tool needs. Only a package at the
// root can embed files from several folders. It imports nothing of Conan's.
package conan

import (
	"embed"
	"errors"
	"io/fs"
	"path"
)

// Files has the example systems that are built-in targets, and the hook rules that a conan.yaml can name.
// The examples have no go.mod of their own, because go:embed cannot reach into another module.
//
//go:embed examples/kv/*.go examples/kv/conan.yaml examples/nats examples/dcf examples/ckv instrument/rules/*.yaml
var Files embed.FS

// GoFiles returns the text of each Go file in a folder of Files, by its name.
func GoFiles(dir string) (map[string]string, error) {
	files := map[string]string{}
	names, err := fs.Glob(Files, dir+"/*.go")
	for _, name := range names {
		text, readErr := Files.ReadFile(name)
		files[path.Base(name)], err = string(text), errors.Join(err, readErr)
	}
	return files, err
}
