// Package nats describes any release or checkout of the NATS server with the conan.yaml in examples/nats, which has
// nothing that a user's could not. It imports config, system and the helpers under internal.
package nats

import (
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"conan.example/conan"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets/internal/config"
)

// Name is what the built-in target is called.
const Name = "nats"

const (
	module        = "github.com/nats-io/nats-server/v2"
	oldestVersion = "v2.10.0"
	clientLibrary = "github.com/nats-io/nats.go@v1.56.0"
	example       = "examples/nats/"
)

// Release describes a published version. Without one it is the example's own.
func Release(version string) (*system.System, error) {
	described, err := describe()
	if err != nil {
		return nil, err
	}
	_, usual, _ := strings.Cut(described.Recipe.Module, "@")
	if version == "" {
		version = usual
	}
	version = "v" + strings.TrimPrefix(strings.ToLower(version), "v")
	if semver.Canonical(version) != version || semver.Major(version) != "v2" || semver.Compare(version, oldestVersion) < 0 {
		return nil, exit.Inputf("unknown %s version %q: give a whole v2 release from %s on, such as %s@%s", Name, version, oldestVersion, Name, usual)
	}
	described.Target, described.Recipe.Module = Name+"@"+version, module+"@"+version
	return described, nil
}

// Checkout describes the server whose source is at dir, or returns nil if dir holds something else.
func Checkout(dir string) *system.System {
	if data, err := os.ReadFile(filepath.Join(dir, "go.mod")); err != nil || modfile.ModulePath(data) != module {
		return nil
	}
	described, err := describe()
	if err != nil {
		panic(err) // the files are embedded
	}
	described.Target, described.Recipe.Module, described.Recipe.Dir = dir, "", dir
	return described
}

func describe() (*system.System, error) {
	description, err := conan.Files.ReadFile(example + config.FileName)
	if err != nil {
		return nil, err
	}
	described, err := config.Decode(Name, "", description)
	if err != nil {
		return nil, err
	}
	client := artifact.Recipe{Name: "nats-client", Require: []string{clientLibrary}}
	client.Files, err = conan.GoFiles(example + "client")
	for name := range described.Helpers {
		described.Helpers[name] = artifact.Helper{Module: client, Sources: []string{"."}}
	}
	return described, err
}
