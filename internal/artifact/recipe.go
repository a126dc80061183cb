// Package artifact is the plain data that the stages hand one another: the points that discover finds, the
// recipe that a target gives, and the build that instrument makes of both. It imports only helpers.
package artifact

import (
	"slices"

	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/progress"
)

// A Recipe says how to get a node's program. One in Go is built from the checkout at Dir, from a published Module,
// or else from Files and Require.
type Recipe struct {
	// Name is what the binary is called.
	Name string
	Dir  string
	// Module is module@version. A copy of it takes the place of Dir.
	Module string `json:",omitempty"`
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
	// Rule hooks the consensus library. A Go program on a library that Conan knows needs none.
	Rule *hookrule.Rule `json:",omitempty"`
	// Edits are in every build, and TimingEdits in all but those with Options.Stock.
	Edits, TimingEdits []Edit `json:",omitempty"`
	// Binary is a program to run as it is, in place of all the above. Command, if any, makes it, in Dir.
	Binary  string   `json:",omitempty"`
	Command []string `json:",omitempty"`
	// Copy makes it a program in another language, which Command builds from an instrumented copy.
	Copy *Copy `json:",omitempty"`
}

// EditsFor returns the edits of a build with these options.
func (r Recipe) EditsFor(options Options) []Edit {
	if options.Stock {
		return r.Edits
	}
	return slices.Concat(r.Edits, r.TimingEdits)
}

// A Helper is a Go program that runs beside the nodes, and is not instrumented.
type Helper struct {
	// Module says where the go command runs: in its Dir, or else in a module made of its Files and Require.
	Module Recipe
	// Sources are what "go run" would be given: a package, or files.
	Sources []string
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
	Points []Point
	// Plain leaves out all points and hooks.
	Plain bool
	// Stock leaves out the timing patch.
	Stock bool
	// Race compiles a Go program with the race detector, and so with cgo. Any other program is refused.
	Race bool
	// Simulated compiles a Go program for the simulation engine. It then runs nowhere else.
	Simulated bool
	// Debuggable keeps a Go program's debug information, which changes nothing that runs.
	Debuggable bool
	Progress   *progress.Display `json:"-"`
}

// A Copy says how a program in C, C++, Java or Rust is instrumented. The recipe's Command then runs
// in a copy of its Dir, or of its Files, and leaves its Binary there.
type Copy struct {
	// Search lists where to find points in the recipe's own folder. Nil means everywhere.
	Search  []string
	Sources []Source
	// Unready, if set, is why Command cannot run. The source can be searched and rewritten all the same.
	Unready error `json:"-"`
}

// A Source is one more folder of source, which is copied beside the recipe's own. It has at most one
// of Dir, Crate (NAME@VERSION) and Maven (GROUP:ARTIFACT:VERSION). With none, Options.Replace must give it.
type Source struct {
	Name         string
	Dir          string `json:"-"`
	Crate, Maven string
	// Variable names the environment variable that would have given Dir, had it been set.
	Variable string `json:"-"`
	// Search lists where to find points in it. Nil means everywhere.
	Search []string
}

// CommandVariables returns the names that a recipe with a Copy may use as {{name}} in its Command and Env.
func CommandVariables(sources []Source) []string {
	names := []string{"build_cache", "conan_client", "instrumented"}
	for _, source := range sources {
		names = append(names, "sources."+source.Name)
	}
	return names
}
