package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// The Go instrumenter finds statements with go/parser, so the two must agree on every site.
func TestGoSitesAgreeWithGoParser(t *testing.T) {
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := Parse(path, source)
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, function := range file.Functions {
			for _, statement := range function.Statements {
				if statement.Site {
					got = append(got, statement.Line)
				}
			}
		}
		if want := goParserSites(t, source); !slices.Equal(got, want) {
			t.Errorf("%s: sites are %v, want %v", path, got, want)
		}
	}
}

func goParserSites(t *testing.T, source []byte) []int {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "", source, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	var lines []int
	ast.Inspect(file, func(n ast.Node) bool {
		var list []ast.Stmt
		switch n := n.(type) {
		case *ast.GenDecl:
			return !slices.Contains(file.Decls, ast.Decl(n))
		case *ast.BlockStmt:
			list = n.List
		case *ast.CaseClause:
			list = n.Body
		case *ast.CommClause:
			list = n.Body
		}
		for _, statement := range list {
			switch statement.(type) {
			case *ast.CaseClause, *ast.CommClause:
			default:
				lines = append(lines, positions.Position(statement.Pos()).Line)
			}
		}
		return true
	})
	slices.Sort(lines)
	return slices.Compact(lines)
}
