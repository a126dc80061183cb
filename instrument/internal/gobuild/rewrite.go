package gobuild

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dave/dst"

	"conan.example/conan/instrument/internal/placement"
	"conan.example/conan/internal/artifact"
)

// A rewrite gathers the changes to a program's files. It writes nothing.
type rewrite struct {
	program *program
	sources map[string]*source // by path
	// edited has the text of the files that a conan.yaml's edits or rule have changed, and hooked says which the rule has.
	edited map[string][]byte
	hooked map[string]bool
	added  []change
	build  artifact.Build
	// withMarkers turns gofail comments into calls.
	withMarkers bool
	// marked is the hook rule's Marked.
	marked []string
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
	if r.sources[path] != nil {
		return r.sources[path], nil
	}
	text, err := r.read(path)
	if err != nil {
		return nil, err
	}
	parsed, err := parseSource(path, text)
	if err != nil {
		return nil, fmt.Errorf("%s does not compile:\n%w", pkg.ImportPath, err)
	}
	if r.withMarkers {
		parsed = parsed.withMarkers(path)
	}
	if r.sources[path] = parsed; r.edited[path] != nil {
		parsed.changed, parsed.needsClient = true, r.hooked[path]
		parsed.original, err = os.ReadFile(path)
	}
	return parsed, err
}

// count inserts a call for each point. A point in a file that this program leaves out is skipped.
func (r *rewrite) count(points []artifact.Point) error {
	var stale placement.Stale
	owners, paths, sites := r.program.owners(), map[string]string{}, map[string]*fileSites{}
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
		if sites[path] == nil {
			var err error
			if sites[path], err = r.sitesOf(owners[path], path); err != nil {
				return err
			}
		}
		at, err := placement.Find(point, sites[path].original)
		if err != nil {
			stale.Add(point, err)
			continue
		}
		// A point whose statement an edit took out keeps its number, and is never reached.
		if point.Line = at.Line; sites[path].byLine[at.Line] != nil {
			r.sources[path].countBefore(sites[path].byLine[at.Line], len(r.build.Points))
		}
		r.build.Points = append(r.build.Points, point)
	}
	return stale.Err(len(points))
}

// fileSites has where points can stand in a file as the user has it, and the statements of its edited text.
type fileSites struct {
	original []placement.Position
	byLine   map[int]dst.Stmt
}

func (r *rewrite) sitesOf(pkg *goPackage, path string) (*fileSites, error) {
	parsed, err := r.open(pkg, filepath.Base(path))
	if err != nil {
		return nil, err
	}
	sites := &fileSites{original: parsed.positions(), byLine: map[int]dst.Stmt{}}
	for _, at := range sites.original {
		sites.byLine[at.Line] = at.Statement
	}
	if r.edited[path] != nil {
		unedited, err := parseSource(path, parsed.original)
		if err != nil {
			return nil, fmt.Errorf("%s does not compile:\n%w", pkg.ImportPath, err)
		}
		sites.original = unedited.positions()
	}
	return sites, nil
}

// hookLibrary applies the first of Conan's own rules whose library the program has.
func (r *rewrite) hookLibrary(withForks bool) error {
	for _, rule := range rules {
		pkg := r.program.find(rule.Packages)
		if pkg == nil && withForks {
			pkg = r.program.findFork(rule)
		}
		if pkg == nil {
			continue
		}
		lines, err := r.patch(pkg, rule.Patch, rule.Messages)
		if err != nil {
			return fmt.Errorf("the hook rule does not fit %s: %w", pkg.Module, err)
		}
		r.build.Library, r.build.Messages, r.build.HookLines, r.marked = pkg.Module.String(), rule.Messages, lines, rule.Marked
		break
	}
	return nil
}

// linkClient makes sure that the program has the client, which also hooks its disk and its sockets in the simulation.
func (r *rewrite) linkClient() error {
	main := r.program.packages[len(r.program.packages)-1]
	if main.Name != "main" || len(r.build.Points) > 0 || len(main.sources()) == 0 {
		return nil
	}
	parsed, err := r.open(main, main.sources()[0])
	if err == nil {
		parsed.changed, parsed.needsClient = true, true
	}
	return err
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
