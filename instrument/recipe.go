// Package instrument turns a program's source, its state change points and the hook rule of its
// consensus library into a cached binary. It never writes to a checkout or to the module cache.
// It imports discover, clients and the helpers under internal.
package instrument

import (
	"conan.example/conan/discover"
	"conan.example/conan/internal/progress"
)

// A Recipe says how to get a node's program. One in Go is built from the checkout at Dir, or else from Files and Require.
type Recipe struct {
	// Name is what the binary is called.
	Name string
	Dir  string
	// Files are the sources of a main module that Conan generates, by file name.
	Files map[string]string
	// Require lists that module's dependencies, as module@version.
	Require []string
	// Main is the main package's folder, relative to Dir. Empty means a library: all packages, and no binary.
	Main string
	// Search names dependencies to find points in, beside the consensus library.
	Search []string
	Tags   []string
	Env    []string
	// Patches adapt the program to short rounds. A plain build has them too.
	Patches []Patch
	// Binary is a program to run as it is, in place of all the above. Command, if any, makes it, in Dir.
	Binary  string   `json:",omitempty"`
	Command []string `json:",omitempty"`
	// Copy makes it a program in another language, which Command builds from an instrumented copy.
	Copy *Copy `json:",omitempty"`
}

// A Patch adds code to a package.
type Patch struct {
	// Packages are the import paths that the package has had.
	Packages []string
	// Source is a Go file to add, without its package clause. It and each hook's Code are Go
	// templates, in which `has "text"` tells whether the package's source contains the text.
	Source string
	// Fields adds a field, written "name Type", to each struct type named.
	Fields map[string]string
	Hooks  []Hook
}

// A Hook puts code at the top of a function.
type Hook struct {
	// Function is "Name", or "Type.Name" for a method.
	Function string
	// Code calls the receiver $0, and the parameters $1, $2 and so on. If it comes out empty, the
	// function need not exist.
	Code string
}

// Options vary a build.
type Options struct {
	// Replace maps a Go module's path, or a Source's name, to a local copy of it.
	Replace map[string]string
	// Points are found statically if this is nil.
	Points []discover.Point
	// Plain leaves out all points and hooks.
	Plain bool
	// Stock leaves out the timing patch.
	Stock bool
	// Race compiles a Go program with the race detector, and so with cgo. Any other program is refused.
	Race     bool
	Progress *progress.Display `json:"-"`
}

// A Build is an instrumented program.
type Build struct {
	Version int `json:"version"`
	// Dir holds the binary, the diff and this manifest.
	Dir    string `json:"-"`
	Binary string `json:"binary"`
	// Points are numbered by their place here.
	Points []discover.Point `json:"points"`
	// Markers are the names of the source's gofail comments, then the hook rule's. They are numbered after the points.
	Markers []string `json:"markers"`
	// Library is the consensus library that was hooked, with its version. It is empty if none was.
	Library string `json:"library"`
	// Messages are numbered by their place here.
	Messages []Message `json:"messages"`
	// HookLines is the most lines added to any one function that a hook rule names.
	HookLines int    `json:"hook_lines"`
	GoVersion string `json:"go_version"`
}

// A Message is a type of message that a library sends over the network.
type Message struct {
	Name string `json:"name"`
	// Duplicable says that the protocol must tolerate the message twice.
	Duplicable bool `json:"duplicable"`
	HasTerm    bool `json:"has_term"`
}
