package gobuild

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"conan.example/conan/instrument/internal/placement"
	"conan.example/conan/internal/artifact"
)

// A rewrite gathers the changes to a program's files. It writes nothing.
type rewrite struct {
	program *program
	sources map[string]*source // by path
	added   []change
	build   artifact.Build
	// withMarkers turns gofail comments into calls.
	withMarkers bool
}

// A change is one file as instrumenting leaves it.
type change struct {
	pkg      *goPackage
	file     string
	original []byte // nil for a new file
	readable []byte
	compiled []byte // readable, with line directives
}

func (r *rewrite) open(pkg *goPackage, file string) (*source, error) {
	path := filepath.Join(pkg.Dir, file)
	if r.sources[path] == nil {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if r.sources[path], err = parseSource(path, text); err != nil {
			return nil, fmt.Errorf("%s does not compile:\n%w", pkg.ImportPath, err)
		}
		if r.withMarkers {
			r.sources[path] = r.sources[path].withMarkers(path)
		}
	}
	return r.sources[path], nil
}

// count inserts a call for each point. A point in a file that this program leaves out is skipped.
func (r *rewrite) count(points []artifact.Point) error {
	owners := map[string]*goPackage{}
	for _, pkg := range r.program.packages {
		for _, file := range pkg.sources() {
			owners[filepath.Join(pkg.Dir, file)] = pkg
		}
	}
	var stale placement.Stale
	paths, positions := map[string]string{}, map[string][]placement.Position{}
	for _, point := range points {
		path, located := paths[point.File]
		if !located {
			path = r.program.locate(point.File)
			paths[point.File] = path
		}
		if path == "" {
			stale.Add(point, placement.ErrNoSuchFile)
			continue
		}
		if owners[path] == nil {
			continue
		}
		parsed, err := r.open(owners[path], filepath.Base(path))
		if err != nil {
			return err
		}
		if positions[path] == nil {
			positions[path] = parsed.positions()
		}
		at, err := placement.Find(point, positions[path])
		if err != nil {
			stale.Add(point, err)
			continue
		}
		point.Line = at.Line
		parsed.countBefore(at.Statement, len(r.build.Points))
		r.build.Points = append(r.build.Points, point)
	}
	return stale.Err(len(points))
}

func (r *rewrite) hook(rule rule) error {
	pkg := r.program.find(rule.Packages)
	if pkg == nil || r.build.Library != "" {
		return nil
	}
	lines, err := r.patch(pkg, rule.Patch, rule.Messages)
	if err != nil {
		return fmt.Errorf("the hook rule does not fit %s: %w", pkg.Module, err)
	}
	r.build.Library, r.build.Messages, r.build.HookLines = pkg.Module.String(), rule.Messages, lines
	r.markFunctions(pkg, rule.Marked)
	return nil
}

func (r *rewrite) changes() ([]change, error) {
	changes := slices.Clone(r.added)
	for _, pkg := range r.program.packages {
		for _, file := range pkg.sources() {
			parsed := r.sources[filepath.Join(pkg.Dir, file)]
			if parsed == nil || !parsed.changed {
				continue
			}
			parsed.finish()
			readable, err := parsed.print()
			if err != nil {
				return nil, fmt.Errorf("rewriting %s: %w", r.program.nameOf(pkg, file), err)
			}
			compiled, err := parsed.printWithLines()
			if err != nil {
				return nil, fmt.Errorf("rewriting %s: %w", r.program.nameOf(pkg, file), err)
			}
			changes = append(changes, change{pkg, file, parsed.original, readable, compiled})
		}
	}
	slices.SortFunc(changes, func(a, b change) int {
		return strings.Compare(r.program.nameOf(a.pkg, a.file), r.program.nameOf(b.pkg, b.file))
	})
	return changes, nil
}
