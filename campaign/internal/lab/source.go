package lab

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets"
)

// A Source says what to build. Its zero value is ./conan.yaml if there is one, and else built-in etcd.
type Source struct {
	// Target is a built-in name with an optional version, a source folder or a conan.yaml.
	Target string
	// Replace maps a Go module's path to a local copy of it.
	Replace map[string]string
	// Points is a points file. Without one, points are found statically.
	Points string
	// Race builds a Go target with the race detector, whose reports are findings.
	Race bool
}

// BuildOptions reads the points file, and makes the folders of Replace absolute.
func (s Source) BuildOptions() (options artifact.Options, err error) {
	options.Replace, options.Race = map[string]string{}, s.Race
	for module, dir := range s.Replace {
		if options.Replace[module], err = filepath.Abs(dir); err != nil {
			return options, err
		}
	}
	if s.Points == "" {
		return options, nil
	}
	if options.Points, err = discover.ReadPoints(s.Points); err == nil && len(options.Points) == 0 {
		err = exit.Inputf("%s has no point that is enabled", s.Points)
	}
	return options, err
}

// ReplaceFlags returns MODULE=DIR for each replaced module, in a fixed order.
func (s Source) ReplaceFlags() []string {
	var flags []string
	for _, module := range slices.Sorted(maps.Keys(s.Replace)) {
		dir, _ := filepath.Abs(s.Replace[module])
		flags = append(flags, module+"="+dir)
	}
	return flags
}

// PointsPath returns the absolute path of the points file, or "" if there is none.
func (s Source) PointsPath() string {
	if s.Points == "" {
		return ""
	}
	path, _ := filepath.Abs(s.Points)
	return path
}

// Resolve finds the system that the user named, or else the one that a file does. Building a folder
// runs its code, so a file may name one only if this user has named it before.
func (s Source) Resolve(fromFile string) (*system.System, error) {
	if s.Target == "" && fromFile != "" {
		if !targets.IsBuiltIn(fromFile) {
			if _, err := os.Stat(trustMark(fromFile)); err != nil {
				return nil, exit.Inputf("the file names the target %q, and Conan runs nothing on a file's word; if you trust it, pass it with --target", fromFile)
			}
		}
		return targets.Resolve(fromFile)
	}
	target, err := targets.Resolve(s.Target)
	if err == nil && !targets.IsBuiltIn(target.Target) {
		// Without the mark, replay only asks for --target.
		_ = os.WriteFile(trustMark(target.Target), nil, 0o600)
	}
	return target, err
}

func trustMark(target string) string {
	dir, err := cache.Dir("trusted")
	path, absErr := filepath.Abs(target)
	if err != nil || absErr != nil {
		return ""
	}
	return filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(path))))
}
