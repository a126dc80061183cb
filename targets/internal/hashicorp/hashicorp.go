// Package hashicorp describes the example key-value server on any release of hashicorp/raft, which has
// no server of its own. It imports config, system, examples and the helpers under internal.
package hashicorp

import (
	"strings"

	"golang.org/x/mod/semver"

	"conan.example/conan"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets/internal/config"
)

// Name is what the built-in target is called.
const Name = "hashicorp-raft"

const (
	library        = "github.com/hashicorp/raft"
	defaultVersion = "v1.7.2"
	// The first that tells a node its leader's ID.
	oldestVersion = "v1.3.8"
)

// Release describes the example as built on a version of the library.
func Release(version string) (*system.System, error) {
	if version == "" {
		version = defaultVersion
	}
	version = "v" + strings.TrimPrefix(strings.ToLower(version), "v")
	if semver.Canonical(version) != version || semver.Major(version) != "v1" || semver.Compare(version, oldestVersion) < 0 {
		return nil, exit.Inputf("unknown %s version %q: give a whole v1 release from %s on, such as %s@%s", Name, version, oldestVersion, Name, defaultVersion)
	}
	description, err := conan.Files.ReadFile("examples/kv/" + config.FileName)
	if err != nil {
		return nil, err
	}
	described, err := config.Decode(Name+"@"+version, "", description)
	if err != nil {
		return nil, err
	}
	described.Name = Name
	described.Recipe = artifact.Recipe{Name: Name, Main: ".", Require: []string{library + "@" + version, logStore(version)}}
	described.Recipe.Files, err = conan.GoFiles("examples/kv")
	return described, err
}

// logStore picks a release of the log store that does not need a newer library than the one asked for, and
// that builds with it: from v1.8.0 on, the library needs a go-metrics without a package that older stores import.
func logStore(version string) string {
	const store = "github.com/hashicorp/raft-boltdb/v2@"
	switch {
	case semver.Compare(version, "v1.6.0") < 0:
		return store + "v2.2.2"
	case semver.Compare(version, "v1.8.0") < 0:
		return store + "v2.3.1"
	}
	return store + "v2.4.2"
}
