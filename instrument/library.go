package instrument

import "slices"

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
