package hooks

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/discover/internal/source"
)

// A goPackage is what the suggestions need of one package's syntax.
type goPackage struct {
	functions []*function
	structs   map[string]*ast.StructType
	constants []string
	// callbacks holds the methods that are used as values, as a registered handler is, by "Type.name".
	callbacks map[string]bool
}

type function struct {
	*ast.FuncDecl
	file    *ast.File
	name    string // as a rule names it
	words   []string
	owner   string // the receiver's type
	self    string // the receiver's name
	path    string
	line    int
	callees []*function // the methods that it calls on its receiver, and the package's functions
	callers []*function
}

func parse(files []source.File) *goPackage {
	pkg := &goPackage{structs: map[string]*ast.StructType{}, callbacks: map[string]bool{}}
	positions := token.NewFileSet()
	for _, file := range files {
		parsed, _ := parser.ParseFile(positions, file.Path, nil, parser.SkipObjectResolution)
		if parsed == nil {
			continue
		}
		for _, declaration := range parsed.Decls {
			switch d := declaration.(type) {
			case *ast.GenDecl:
				pkg.declare(d)
			case *ast.FuncDecl:
				if d.Body != nil {
					pkg.functions = append(pkg.functions, newFunction(d, parsed, file.Name, positions.PositionFor(d.Pos(), false).Line))
				}
			}
		}
	}
	pkg.link()
	return pkg
}

func (p *goPackage) declare(declaration *ast.GenDecl) {
	for _, spec := range declaration.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if fields, ok := spec.Type.(*ast.StructType); ok {
				p.structs[spec.Name.Name] = fields
			}
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				p.constants = append(p.constants, name.Name)
			}
		}
	}
}

func newFunction(declaration *ast.FuncDecl, file *ast.File, path string, line int) *function {
	f := &function{FuncDecl: declaration, file: file, name: declaration.Name.Name, words: rules.Words(declaration.Name.Name), path: path, line: line}
	if f.Recv != nil && len(f.Recv.List) == 1 {
		receiver := f.Recv.List[0]
		f.owner = typeName(receiver.Type)
		f.name = f.owner + "." + f.name
		if len(receiver.Names) == 1 && receiver.Names[0].Name != "_" {
			f.self = receiver.Names[0].Name
		}
	}
	return f
}

func (p *goPackage) link() {
	byName := map[string]*function{}
	for _, f := range p.functions {
		byName[f.name] = f
	}
	for _, f := range p.functions {
		called := map[ast.Expr]bool{}
		ast.Inspect(f.Body, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.CallExpr:
				called[node.Fun] = true
				if callee := byName[f.resolve(node.Fun)]; callee != nil && callee != f && !slices.Contains(f.callees, callee) {
					f.callees, callee.callers = append(f.callees, callee), append(callee.callers, f)
				}
			case *ast.SelectorExpr:
				if !called[node] {
					p.callbacks[f.resolve(node)] = true
				}
			}
			return true
		})
	}
}

// resolve returns the rule's name for a plain name, or for something selected from the receiver.
func (f *function) resolve(expression ast.Expr) string {
	if name, ok := expression.(*ast.Ident); ok {
		return name.Name
	}
	if member, ok := f.member(expression); ok && !strings.ContainsAny(member, ".(") {
		return f.owner + "." + member
	}
	return ""
}

// member returns what follows the receiver in an expression such as n.state or n.State().
func (f *function) member(expression ast.Expr) (string, bool) {
	return strings.CutPrefix(types.ExprString(expression), f.self+".")
}

// typeName returns a type's bare name, without a pointer, a package or type arguments.
func typeName(expression ast.Expr) string {
	switch e := expression.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}

var nilable = regexp.MustCompile(`^(\*|\[\]|map\[|interface\{|any$)`)

// drop returns a statement that leaves the function, with an error if it is to fail, or "" if none is evident.
func (f *function) drop(fail bool) string {
	if f.Type.Results == nil {
		return "return"
	}
	var values []string
	for _, result := range f.Type.Results.List {
		var value string
		switch kind := types.ExprString(result.Type); {
		case nilable.MatchString(kind), kind == "error" && !fail:
			value = "nil"
		case kind == "bool":
			value = "false"
		case kind != "error":
			value = "*new(" + kind + ")"
		case f.imports("errors"):
			value = `errors.New("dropped")`
		case f.imports("fmt"):
			value = `fmt.Errorf("dropped")`
		default:
			return ""
		}
		values = append(values, slices.Repeat([]string{value}, max(1, len(result.Names)))...)
	}
	return "return " + strings.Join(values, ", ")
}

func (f *function) imports(path string) bool {
	return slices.ContainsFunc(f.file.Imports, func(spec *ast.ImportSpec) bool { return spec.Name == nil && spec.Path.Value == `"`+path+`"` })
}

// has reports whether any of the words is in a list that spaces divide.
func has(words []string, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return slices.Contains(words, word) })
}

// only reports whether there are words, and all are in the list.
func only(words []string, list string) bool {
	return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !has([]string{word}, list) })
}
