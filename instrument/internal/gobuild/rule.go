package gobuild

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"conan.example/conan/internal/artifact"
)

// A rule hooks the trigger points of one consensus library, and so of every program built on it.
type rule struct {
	artifact.Patch
	// Messages are numbered as the rule's source numbers them.
	Messages []artifact.Message
	// Telltale is text in the library's raft.go, by which a fork under another import path is known.
	Telltale string
	// Marked names functions that get a marker although they have no point.
	Marked []string
}

var rules = []rule{etcdRaft, hashicorpRaft}

// isIn reports whether a folder holds the rule's library, whatever its import path.
func (r rule) isIn(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "raft.go"))
	return bytes.Contains(text, []byte(r.Telltale))
}

// findFork returns the package that is the rule's library under another import path, if any.
func (p *program) findFork(of rule) *goPackage {
	for _, pkg := range p.packages {
		if of.isIn(pkg.Dir) {
			return pkg
		}
	}
	return nil
}

// hasOnlyFork reports whether the one library that a rule may fit is a fork.
func (p *program) hasOnlyFork() bool {
	return !slices.ContainsFunc(rules, func(r rule) bool { return p.find(r.Packages) != nil }) &&
		slices.ContainsFunc(rules, func(r rule) bool { return p.findFork(r) != nil })
}

// HookedLibrary takes the folders of packages by their import paths. It returns the path of a library with a hook rule, or of a fork of one.
func HookedLibrary(packages map[string]string) string {
	for _, rule := range rules {
		for _, path := range slices.Sorted(maps.Keys(packages)) {
			if slices.Contains(rule.Packages, path) || rule.isIn(packages[path]) {
				return path
			}
		}
	}
	return ""
}
