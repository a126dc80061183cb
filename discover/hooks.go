package discover

import (
	"path/filepath"

	"conan.example/conan/discover/internal/hooks"
)

// A Hook is a Go function that a hook rule could name.
type Hook = hooks.Hook

// Hooks suggests where the searched Go code sends and receives Raft's messages, and where it changes role.
// They are grouped in that order, and the likeliest of each kind comes first.
func (r Result) Hooks() []Hook { return hooks.Suggest(r.listing.RaftPackages()) }

// Packages returns the folders of the Go packages that were searched, by their import paths.
func (r Result) Packages() map[string]string {
	dirs := map[string]string{}
	for _, file := range r.listing.Files {
		if file.Package != "" {
			dirs[file.Package] = filepath.Dir(file.Path)
		}
	}
	return dirs
}
