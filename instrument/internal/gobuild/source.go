package gobuild

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/dst"
	"github.com/dave/dst/decorator"

	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/instrument/internal/placement"
)

const clientName = insert.GoClient

// A source is a Go file that is being rewritten.
type source struct {
	original  []byte
	lines     []string
	file      *dst.File
	decorator *decorator.Decorator
	// inserted holds the statements that go before a statement.
	inserted map[dst.Stmt][]dst.Stmt
	markers  []marker
	changed  bool
	// needsClient says that the file is to import the client even without a point or a marker.
	needsClient bool
}

func parseSource(name string, text []byte) (*source, error) {
	d := decorator.NewDecorator(token.NewFileSet())
	file, err := d.ParseFile(name, text, parser.ParseComments)
	if err != nil {
		return nil, err
	}
	return &source{original: text, lines: strings.Split(string(text), "\n"), file: file, decorator: d, inserted: map[dst.Stmt][]dst.Stmt{}}, nil
}

// lineOf returns a node's line in the original, or 0 for a node that was added.
func (s *source) lineOf(node dst.Node) int {
	original, ok := s.decorator.Ast.Nodes[node]
	if !ok {
		return 0
	}
	return s.decorator.Fset.PositionFor(original.Pos(), false).Line
}

// statementLists calls visit for every list of statements under root.
func statementLists(root dst.Node, visit func(*[]dst.Stmt)) {
	dst.Inspect(root, func(node dst.Node) bool {
		switch node := node.(type) {
		case *dst.BlockStmt:
			// The body of a switch or a select holds clauses, and no call can stand between those.
			if len(node.List) == 0 || !isClause(node.List[0]) {
				visit(&node.List)
			}
		case *dst.CaseClause:
			visit(&node.Body)
		case *dst.CommClause:
			visit(&node.Body)
		}
		return true
	})
}

func isClause(statement dst.Stmt) bool {
	switch statement.(type) {
	case *dst.CaseClause, *dst.CommClause:
		return true
	}
	return false
}

// positions returns the first statement of each line that starts one.
func (s *source) positions() []placement.Position {
	var found []placement.Position
	for _, declaration := range s.file.Decls {
		function := ""
		if f, ok := declaration.(*dst.FuncDecl); ok {
			function = f.Name.Name
		}
		statementLists(declaration, func(list *[]dst.Stmt) {
			for _, statement := range *list {
				if line := s.lineOf(statement); line > 0 {
					found = append(found, placement.Position{Statement: statement, Line: line, Function: function, Text: strings.TrimSpace(s.lines[line-1])})
				}
			}
		})
	}
	slices.SortStableFunc(found, func(a, b placement.Position) int {
		return int(s.decorator.Ast.Nodes[a.Statement].Pos() - s.decorator.Ast.Nodes[b.Statement].Pos())
	})
	return slices.CompactFunc(found, func(a, b placement.Position) bool { return a.Line == b.Line })
}

func (s *source) countBefore(statement dst.Stmt, point int) {
	s.inserted[statement] = append(s.inserted[statement], hitCall(point))
	s.changed = true
}

func hitCall(point int) dst.Stmt {
	return &dst.ExprStmt{
		X: &dst.CallExpr{
			Fun:  &dst.SelectorExpr{X: dst.NewIdent(clientName), Sel: dst.NewIdent("Hit")},
			Args: []dst.Expr{&dst.BasicLit{Kind: token.INT, Value: strconv.Itoa(point)}},
		},
	}
}

// finish moves the counting calls into the tree, once all positions have been looked up.
func (s *source) finish() {
	if len(s.inserted)+len(s.markers) == 0 && !s.needsClient {
		return
	}
	statementLists(s.file, func(list *[]dst.Stmt) {
		var rewritten []dst.Stmt
		for _, statement := range *list {
			for _, call := range s.inserted[statement] {
				// The call takes over the blank line and the comment above the statement.
				to, from := call.Decorations(), statement.Decorations()
				to.Before, to.Start, to.After = max(from.Before, dst.NewLine), from.Start, dst.NewLine
				from.Before, from.Start = dst.NewLine, nil
				rewritten = append(rewritten, call)
			}
			rewritten = append(rewritten, statement)
		}
		*list = rewritten
	})
	spec := &dst.ImportSpec{Name: dst.NewIdent(clientName), Path: &dst.BasicLit{Kind: token.STRING, Value: strconv.Quote(clientModule)}}
	imports := &dst.GenDecl{Tok: token.IMPORT, Specs: []dst.Spec{spec}}
	imports.Decs.Before, imports.Decs.After = dst.EmptyLine, dst.EmptyLine
	s.file.Decls = slices.Insert(s.file.Decls, 0, dst.Decl(imports))
	if s.needsClient {
		// An import that nothing uses does not compile.
		use := &dst.ValueSpec{Names: []*dst.Ident{dst.NewIdent("_")}, Values: []dst.Expr{&dst.SelectorExpr{X: dst.NewIdent(clientName), Sel: dst.NewIdent("Hit")}}}
		s.file.Decls = append(s.file.Decls, &dst.GenDecl{Tok: token.VAR, Specs: []dst.Spec{use}})
	}
	clear(s.inserted)
}

func (s *source) print() ([]byte, error) {
	var text bytes.Buffer
	err := decorator.Fprint(&text, s.file)
	return text.Bytes(), err
}

const lineMarker = "//conan:line "

var markedLine = regexp.MustCompile(`[ \t]*` + lineMarker + `(\d+)\n`)

// printWithLines pins every statement and declaration to its original line, so that a panic or a
// compile error names a place in the user's source.
func (s *source) printWithLines() ([]byte, error) {
	mark := func(node dst.Node) {
		if line := s.lineOf(node); line > 0 {
			node.Decorations().Before = max(node.Decorations().Before, dst.NewLine)
			node.Decorations().Start.Append(lineMarker + strconv.Itoa(line))
		}
	}
	for _, declaration := range s.file.Decls {
		// A comment above an import can be C code.
		if general, ok := s.decorator.Ast.Nodes[declaration].(*ast.GenDecl); !ok || general.Tok != token.IMPORT {
			mark(declaration)
		}
	}
	statementLists(s.file, func(list *[]dst.Stmt) {
		for _, statement := range *list {
			mark(statement)
		}
	})
	text, err := s.print()
	if err != nil {
		return nil, fmt.Errorf("printing: %w", err)
	}
	// A line directive counts only at the start of a line, and the printer indents comments.
	return markedLine.ReplaceAll(text, []byte("\n//line :$1:1\n")), nil
}
