package gobuild

import (
	"bytes"
	"go/ast"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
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

// markFunctions puts a marker at the start of each function with a point. Such a function may act on a check that another
// thread has since made false. A stall at the point is too late to show that, since the function has read its state by then.
// Functions of one name share a marker of that name.
//
// It adds none if the authors have marked their consensus code themselves. Markers elsewhere, as in bbolt, do not count.
func (r *rewrite) markFunctions() {
	for _, s := range r.sources {
		if len(s.markers) > 0 && len(s.inserted) > 0 {
			return
		}
	}
	for _, pkg := range r.program.packages {
		for _, file := range pkg.sources() {
			if s := r.sources[filepath.Join(pkg.Dir, file)]; s != nil {
				for _, function := range s.functionsToMark(r.marked) {
					r.markFunction(function)
				}
			}
		}
	}
}

func (r *rewrite) markFunction(function *dst.FuncDecl) {
	// A trigger names a marker in any letter case.
	number := slices.IndexFunc(r.build.Markers, func(name string) bool { return strings.EqualFold(name, function.Name.Name) })
	if number < 0 {
		number, r.build.Markers = len(r.build.Markers), append(r.build.Markers, function.Name.Name)
		r.build.FunctionMarkers++
	}
	call := hitCall(len(r.build.Points) + number)
	call.Decorations().Before, call.Decorations().After = dst.NewLine, dst.NewLine
	function.Body.List = slices.Insert(function.Body.List, 0, call)
}

func (s *source) functionsToMark(named []string) (functions []*dst.FuncDecl) {
	for _, declaration := range s.file.Decls {
		function, ok := declaration.(*dst.FuncDecl)
		hasPoint := false
		statementLists(declaration, func(list *[]dst.Stmt) {
			hasPoint = hasPoint || slices.ContainsFunc(*list, func(statement dst.Stmt) bool { return len(s.inserted[statement]) > 0 })
		})
		if ok && (hasPoint || len(s.inserted) > 0 && slices.Contains(named, qualifiedName(function))) {
			functions = append(functions, function)
		}
	}
	return functions
}
