package source

import (
	"cmp"
	"errors"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
	"sync"
)

// A Fact is what Go's type checker knows about one use of a name.
type Fact struct {
	Type  string // the bare name of its type, behind any pointer; empty if that has none
	Owner string // the same for what it is selected from
	// Copy says that writing it changes only a local variable.
	Copy bool
	// Outside says that it is selected from a package or type that the search does not cover.
	Outside bool
}

// Types checks the listed Go packages from source. All other imports stay unresolved, which loses
// nothing about consensus state and saves compiling the program. It is safe for concurrent use.
type Types struct {
	mu      sync.Mutex
	files   map[string][]File // by folder
	folders map[string]string // by import path; two copies of a module share one
	checked map[string]*types.Package
	fileSet *token.FileSet
}

// Types returns a checker for the listing's Go files.
func (l *Listing) Types() *Types {
	t := &Types{files: map[string][]File{}, folders: map[string]string{}, checked: map[string]*types.Package{}, fileSet: token.NewFileSet()}
	for _, file := range l.Files {
		if file.Package != "" {
			folder := filepath.Dir(file.Path)
			t.files[folder] = append(t.files[folder], file)
			t.folders[file.Package] = cmp.Or(t.folders[file.Package], folder)
		}
	}
	return t
}

// Facts returns the facts of the Go files in a folder, by file path and then by the name's offset.
func (t *Types) Facts(folder string) map[string]map[int]Fact {
	t.mu.Lock()
	defer t.mu.Unlock()
	info := &types.Info{Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{}}
	_, files := t.check(folder, info)
	facts := map[string]map[int]Fact{}
	for _, file := range files {
		positions := t.fileSet.File(file.FileStart)
		known := map[int]Fact{}
		facts[positions.Name()] = known
		ast.Inspect(file, func(n ast.Node) bool {
			if selector, ok := n.(*ast.SelectorExpr); ok {
				fact := Fact{Outside: info.Uses[selector.Sel] == nil}
				if selection := info.Selections[selector]; selection != nil {
					fact = Fact{Type: typeName(selection.Type()), Owner: typeName(selection.Recv()), Copy: isCopy(info, selector)}
					if method, ok := selection.Obj().(*types.Func); ok && len(selection.Index()) > 1 && method.Signature().Recv() != nil {
						fact.Owner = typeName(method.Signature().Recv().Type()) // the embedded type
					}
				}
				known[positions.Offset(selector.Sel.Pos())] = fact
			}
			if name, ok := n.(*ast.Ident); ok {
				if variable, ok := info.Uses[name].(*types.Var); ok && !variable.IsField() && typeName(variable.Type()) != "" {
					known[positions.Offset(name.Pos())] = Fact{Type: typeName(variable.Type())}
				}
			}
			return true
		})
	}
	return facts
}

// check reads function bodies only when there is an info to fill.
func (t *Types) check(folder string, info *types.Info) (*types.Package, []*ast.File) {
	var files []*ast.File
	for _, file := range t.files[folder] {
		if parsed, _ := parser.ParseFile(t.fileSet, file.Path, nil, parser.SkipObjectResolution); parsed != nil && parsed.Package.IsValid() {
			files = append(files, parsed)
		}
	}
	config := types.Config{Importer: importer{t}, IgnoreFuncBodies: info == nil, FakeImportC: true, Error: func(error) {}}
	pkg, _ := config.Check(folder, t.fileSet, files, info)
	return pkg, files
}

type importer struct{ *Types }

func (i importer) Import(importPath string) (*types.Package, error) {
	pkg, started := i.checked[importPath]
	if !started && i.folders[importPath] != "" {
		i.checked[importPath] = nil // ends an import cycle
		pkg, _ = i.check(i.folders[importPath], nil)
		i.checked[importPath] = pkg
	}
	if pkg == nil {
		return nil, errors.New("not searched")
	}
	return pkg, nil
}

func typeName(t types.Type) string {
	if pointer, ok := types.Unalias(t).(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return strings.Clone(named.Obj().Name())
	}
	return ""
}

func isCopy(info *types.Info, expression ast.Expr) bool {
	switch e := expression.(type) {
	case *ast.Ident:
		variable, ok := info.Uses[e].(*types.Var)
		return ok && variable.Kind() != types.PackageVar
	case *ast.SelectorExpr:
		selection := info.Selections[e]
		return selection != nil && selection.Kind() == types.FieldVal && !selection.Indirect() && isCopy(info, e.X)
	}
	return false
}
