package copybuild

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"conan.example/conan/discover"
	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/instrument/internal/placement"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

// A rewrite gathers the changes to the trees. It writes nothing. A file's name here starts with
// its tree's folder.
type rewrite struct {
	// paths says where each file's original lies.
	paths   map[string]string
	changed map[string][]byte
	files   map[string]*insert.File
	build   artifact.Build
}

func (j *job) rewrite(ctx context.Context) (*rewrite, error) {
	r := &rewrite{paths: map[string]string{}, changed: map[string][]byte{}, files: map[string]*insert.File{}, build: artifact.Build{}}
	for _, t := range j.trees {
		for _, name := range t.Files() {
			r.paths[path.Join(t.folder(), name)] = filepath.Join(t.Tree.Dir, name)
		}
	}
	for _, edit := range j.recipe.EditsFor(j.options) {
		if err := r.patch(edit); err != nil {
			return nil, err
		}
	}
	if !j.options.Plain {
		if err := j.instrument(ctx, r); err != nil {
			return nil, err
		}
	}
	return r, r.linkCrates(j.trees)
}

func (j *job) instrument(ctx context.Context, r *rewrite) error {
	points := j.options.Points
	if points == nil {
		j.options.Progress.Logf("Finding state change points in %s", j.recipe.Name)
		found, err := discover.Static(ctx, discover.Request{Trees: searched(j.trees)})
		if err != nil {
			return err
		}
		if points = found.Points; found.Advice != "" {
			j.options.Progress.Logf("%s", found.Advice)
		}
	}
	if err := j.refuseGo(r, points); err != nil {
		return err
	}
	for name := range r.paths {
		if insert.NewFile(name, nil) != nil {
			text, err := r.read(name)
			if err != nil {
				return err
			}
			r.files[name] = insert.NewFile(name, text)
		}
	}
	if err := r.count(points); err != nil {
		return err
	}
	var files []*insert.File
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		files = append(files, r.files[name])
	}
	if rule := j.recipe.Rule; rule != nil {
		added, lines, err := insert.Apply(rule, files)
		if err != nil {
			return err
		}
		files = append(files, added...)
		r.build.NoteRule(rule, lines)
	}
	for _, file := range files {
		if file.Changed() || r.paths[file.Name] == "" {
			r.changed[file.Name] = file.Text()
		}
	}
	return nil
}

// inCopy turns the name that a point or an edit has for a file into its name here, or "".
func (r *rewrite) inCopy(file string) string {
	for _, name := range []string{path.Clean(file), path.Join(ownFolder, file)} {
		if r.paths[name] != "" {
			return name
		}
	}
	return ""
}

func (r *rewrite) read(name string) ([]byte, error) {
	if text, ok := r.changed[name]; ok {
		return text, nil
	}
	return os.ReadFile(r.paths[name])
}

func (r *rewrite) patch(edit artifact.Edit) error {
	name := r.inCopy(edit.File)
	if name == "" {
		return edit.Refuse("there is no file %s; a file of build.sources starts with its source's name", edit.File)
	}
	text, err := r.read(name)
	if err == nil {
		r.changed[name], err = edit.Apply(text)
	}
	return err
}

// refuseGo names the true cause when a Go program is described as if a copy of it were to be instrumented.
// Otherwise it would get no points, and its rule would match nothing.
func (j *job) refuseGo(r *rewrite, points []artifact.Point) error {
	isGo := func(name string) bool { return path.Ext(name) == ".go" }
	var goFiles, others int
	for name := range r.paths {
		if isGo(name) {
			goFiles++
		} else if insert.NewFile(name, nil) != nil {
			others++
		}
	}
	if goFiles > 0 && others == 0 || slices.ContainsFunc(points, func(p artifact.Point) bool { return isGo(p.File) }) {
		return exit.Inputf("%s is written in Go, which only Conan's own build can instrument; in build, replace command, binary and instrument "+
			"with main, the main package's folder. A rule and patches can stay", j.recipe.Name)
	}
	return nil
}

// count inserts a call for each point. Points belong to the source as it is before any patch.
func (r *rewrite) count(points []artifact.Point) error {
	var stale placement.Stale
	originals, sites := map[string][]placement.Position{}, map[string]map[int]*syntax.Statement{}
	for _, point := range points {
		name := r.inCopy(point.File)
		if r.files[name] == nil {
			stale.Add(point, placement.ErrNoSuchFile)
			continue
		}
		if sites[name] == nil {
			var err error
			if originals[name], sites[name], err = r.sites(name); err != nil {
				return err
			}
		}
		at, err := placement.Find(point, originals[name])
		if err != nil {
			stale.Add(point, err)
			continue
		}
		// A point whose statement a patch took out keeps its number, and is never reached.
		if point.Line = at.Line; sites[name][at.Line] != nil {
			r.files[name].Count(sites[name][at.Line], len(r.build.Points))
		}
		r.build.Points = append(r.build.Points, point)
	}
	return stale.Err(len(points))
}

// sites returns where points can stand in a file's original, and the sites of its patched text by line.
func (r *rewrite) sites(name string) (original []placement.Position, patched map[int]*syntax.Statement, err error) {
	functions, err := r.files[name].Functions()
	patched = map[int]*syntax.Statement{}
	eachSite(functions, func(_ *syntax.Function, s *syntax.Statement) { patched[s.Line] = s })
	if _, isPatched := r.changed[name]; isPatched && err == nil {
		var text []byte
		if text, err = os.ReadFile(r.paths[name]); err == nil {
			functions, err = insert.NewFile(name, text).Functions()
		}
	}
	eachSite(functions, func(f *syntax.Function, s *syntax.Statement) {
		original = append(original, placement.Position{Function: f.Name, Line: s.Line, Text: f.Source(s.Line)})
	})
	return original, patched, err
}

func eachSite(functions []*syntax.Function, visit func(*syntax.Function, *syntax.Statement)) {
	for _, function := range functions {
		for _, statement := range function.Statements {
			if statement.Site {
				visit(function, statement)
			}
		}
	}
}

func (r *rewrite) diff() string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.changed)) {
		shown := strings.TrimPrefix(name, ownFolder+"/")
		before := os.DevNull
		original, err := os.ReadFile(cmp.Or(r.paths[name], os.DevNull))
		if r.paths[name] != "" && err == nil {
			before = "a/" + shown
		}
		all.Write(diff.Diff(before, original, "b/"+shown, r.changed[name]))
	}
	return all.String()
}
