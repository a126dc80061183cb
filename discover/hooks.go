package discover

import (
	"slices"

	"conan.example/conan/discover/internal/hooks"
)

// A Hook is a Go function that a hook rule could name.
type Hook = hooks.Hook

// Hooks suggests where the searched Go code sends and receives Raft's messages, and where it changes role.
// They are grouped in that order, and the likeliest of each kind comes first.
func (r Result) Hooks() []Hook { return hooks.Suggest(r.listing.RaftPackages()) }

// Packages returns the import paths of the Go packages that were searched.
func (r Result) Packages() (paths []string) {
	for _, file := range r.listing.Files {
		if file.Package != "" {
			paths = append(paths, file.Package)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
