package gobuild

import (
	"bytes"
	"fmt"
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"

	"conan.example/conan/internal/artifact"
)

// Authors put these comments where a crash or a slow thread is dangerous, for etcd's gofail tool.
const markerPrefix = "// gofail: var "

var markerLine = regexp.MustCompile(`^(\s*)` + markerPrefix + `(\w+)`)

// A marker is a call that stands in the place of such a comment.
type marker struct {
	name   string
	number *dst.BasicLit
}

// withMarkers returns the source with a call for each marker, or as it is if no call can stand at one.
func (s *source) withMarkers(name string) *source {
	lines, names := slices.Clone(s.lines), map[int]string{}
	file := s.decorator.Ast.Nodes[s.file].(*ast.File)
	for _, group := range file.Comments {
		for _, comment := range group.List {
			line := s.decorator.Fset.PositionFor(comment.Pos(), false).Line
			match := markerLine.FindStringSubmatch(lines[line-1])
			if match != nil && strings.HasPrefix(comment.Text, markerPrefix) && slices.ContainsFunc(file.Decls, func(d ast.Decl) bool { return d.Pos() < comment.Pos() && comment.Pos() < d.End() }) {
				lines[line-1], names[line] = match[1]+clientName+".Hit(0) // "+match[2], match[2]
			}
		}
	}
	if len(names) == 0 {
		return s
	}
	marked, err := parseSource(name, []byte(strings.Join(lines, "\n")))
	if err != nil {
		return s
	}
	for _, at := range marked.positions() {
		if name, ok := names[at.Line]; ok {
			call := at.Statement.(*dst.ExprStmt).X.(*dst.CallExpr)
			marked.markers = append(marked.markers, marker{name, call.Args[0].(*dst.BasicLit)})
		}
	}
	if len(marked.markers) < len(names) {
		return s
	}
	marked.original, marked.changed = s.original, true
	return marked
}

// mark numbers the markers of the whole program, once the points have their numbers.
func (r *rewrite) mark() error {
	for _, pkg := range r.program.packages {
		for _, file := range pkg.sources() {
			text, err := os.ReadFile(filepath.Join(pkg.Dir, file))
			if err != nil {
				return err
			}
			if !bytes.Contains(text, []byte(markerPrefix)) {
				continue
			}
			parsed, err := r.open(pkg, file)
			if err != nil {
				return err
			}
			for _, m := range parsed.markers {
				if !slices.Contains(r.build.Markers, m.name) {
					r.build.Markers = append(r.build.Markers, m.name)
				}
				m.number.Value = strconv.Itoa(len(r.build.Points) + slices.Index(r.build.Markers, m.name))
			}
		}
	}
	return nil
}

// markFunctions gives a program that has no markers of its own one at the start of each function with a point. A step may
// start from a check that another thread has since made false, and a point comes too late to show that: the step has
// read its state by then. The marker has the function's name, with its type if another has that name too.
func (r *rewrite) markFunctions() {
	if len(r.build.Markers) > 0 {
		return
	}
	sharing := map[string]map[string]bool{}
	for _, point := range r.build.Points {
		short := strings.ToLower(artifact.ShortName(point.Function))
		if sharing[short] == nil {
			sharing[short] = map[string]bool{}
		}
		sharing[short][point.Function] = true
	}
	for _, point := range r.build.Points {
		name := artifact.ShortName(point.Function)
		if len(sharing[strings.ToLower(name)]) > 1 {
			name = point.Function
		}
		if slices.ContainsFunc(r.build.Markers, func(other string) bool { return strings.EqualFold(other, name) }) {
			continue
		}
		call := fmt.Sprintf("%s.Hit(%d)", clientName, len(r.build.Points)+len(r.build.Markers))
		if s := r.sources[r.program.locate(point.File)]; addHook([]*source{s}, point.Function, call) == nil {
			s.markers, r.build.Markers = append(s.markers, marker{name: name}), append(r.build.Markers, name)
		}
	}
}
