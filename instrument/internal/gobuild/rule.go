package gobuild

import (
	"slices"

	"conan.example/conan/internal/artifact"
)

// A rule hooks the trigger points of one consensus library, and so of every program built on it.
type rule struct {
	artifact.Patch
	// Messages are numbered as the rule's source numbers them.
	Messages []artifact.Message
	// Marked names functions that get a marker at their start, in a library that has none of its own.
	Marked []string
}

var rules = []rule{etcdRaft, hashicorpRaft}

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
