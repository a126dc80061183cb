// Package conan holds the files of this repository that the installed tool needs. Only a package at the
// root can embed files from several folders. It imports nothing of Conan's.
package conan

import "embed"

// Files has the example systems that are built-in targets, and the hook rules that a conan.yaml can name.
// The examples have no go.mod of their own, because go:embed cannot reach into another module.
//
//go:embed examples/kv/*.go examples/kv/conan.yaml examples/dcf examples/ckv instrument/rules/*.yaml
var Files embed.FS
