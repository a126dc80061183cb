// Package targets turns what a user typed into the description of a system. A campaign knows a database only
// through this package and the hook rules. It imports its own sub-packages and the packages under internal.
package targets

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/targets/internal/config"
	"conan.example/conan/targets/internal/dcf"
	"conan.example/conan/targets/internal/etcd"
	"conan.example/conan/targets/internal/hashicorp"
	"conan.example/conan/targets/internal/nats"
	"conan.example/conan/targets/internal/rqlite"
)

// builtIn maps a name to the system at a version, which is empty for the default one.
var builtIn = map[string]func(version string) (*system.System, error){
	"etcd":         etcd.Release,
	hashicorp.Name: hashicorp.Release,
	nats.Name:      nats.Release,
}

// known recognises the checkouts that need no configuration. Each returns nil for any other folder.
var known = []func(dir string) *system.System{etcd.Checkout, nats.Checkout, rqlite.Checkout}

// ErrUnknownCheckout is why a folder without a conan.yaml is no target.
var ErrUnknownCheckout = errors.New("not a checkout of a system that Conan knows")

// IsBuiltIn reports whether target names a built-in system, and so no file of the user's.
func IsBuiltIn(target string) bool {
	name, _, _ := strings.Cut(target, "@")
	return builtIn[strings.ToLower(name)] != nil && !strings.Contains(target, "/")
}

// Resolve accepts a built-in name with an optional version, a source folder or a conan.yaml. Empty
// means ./conan.yaml if there is one, and else etcd.
func Resolve(target string) (*system.System, error) {
	if target == "" && exists(config.FileName) {
		target = config.FileName
	} else if target == "" {
		target = "etcd"
	}
	name, version, _ := strings.Cut(target, "@")
	if IsBuiltIn(target) {
		return builtIn[strings.ToLower(name)](version)
	}
	path, err := filepath.Abs(target)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, exit.Inputf("unknown target %q: it is no file or folder, and no built-in name; %s", target, suggest.Hint(name, slices.Sorted(maps.Keys(builtIn))))
	}
	if !info.IsDir() {
		return config.Read(target)
	}
	if file := filepath.Join(target, config.FileName); exists(file) {
		return config.Read(file)
	}
	if dcf.IsCheckout(path) {
		return dcf.Checkout(path)
	}
	for _, recognise := range known {
		if found := recognise(path); found != nil {
			return found, nil
		}
	}
	return nil, exit.Inputf("%s: %w, and has no %s; \"conan init %s\" writes one", target, ErrUnknownCheckout, config.FileName, shellquote.Join(target))
}

// FromSpec describes a system again, for a round inside the simulation. It cannot be built from the result.
func FromSpec(spec system.Spec) (*system.System, error) {
	if spec.Config == nil {
		return etcd.Release("")
	}
	return config.FromSpec(spec)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
