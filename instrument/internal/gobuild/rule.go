package gobuild

import (
	"bytes"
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

// findFork returns the package that is the rule's library under another import path, if any.
func (p *program) findFork(of rule) *goPackage {
	for _, pkg := range p.packages {
		if text, _ := os.ReadFile(filepath.Join(pkg.Dir, "raft.go")); bytes.Contains(text, []byte(of.Telltale)) {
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

// HookedLibrary returns the one among these import paths that has a hook rule, or "".
func HookedLibrary(importPaths []string) string {
	for _, rule := range rules {
		for _, path := range rule.Packages {
			if slices.Contains(importPaths, path) {
				return path
			}
		}
	}
	return ""
}
