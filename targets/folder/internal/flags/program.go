package flags

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strings"
)

// A program is the declarations of its own packages.
type program struct {
	// globals holds functions, variables and constants, by import path and name.
	globals map[[2]string]*declaration
	// methods holds those of all types by name, since no types are known.
	methods map[string][]*declaration
	// start holds what runs unasked, in order: each package's variables and init functions, and then main.
	start []*declaration
}

type declaration struct {
	file     *file
	function *ast.FuncDecl
	value    ast.Expr
	constant bool
	// set is what a variable holds.
	set *set
}

type file struct {
	importPath string
	imports    map[string]string // import paths, by the name that the file uses
}

func parse(packages []Package) *program {
	p := &program{globals: map[[2]string]*declaration{}, methods: map[string][]*declaration{}}
	names := map[string]string{} // by import path; a package comes after all that it imports
	for _, pkg := range packages {
		var inits []*declaration
		for _, name := range pkg.Files {
			parsed, _ := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			if parsed == nil {
				continue
			}
			names[pkg.ImportPath] = parsed.Name.Name
			inits = append(inits, p.declare(&file{pkg.ImportPath, importsOf(parsed, names)}, parsed)...)
		}
		p.start = append(p.start, inits...)
	}
	if main := p.globals[[2]string{packages[len(packages)-1].ImportPath, "main"}]; main != nil {
		p.start = append(p.start, main)
	}
	return p
}

func importsOf(parsed *ast.File, names map[string]string) map[string]string {
	imports := map[string]string{}
	for _, spec := range parsed.Imports {
		importPath := strings.Trim(spec.Path.Value, "\"`")
		switch {
		case spec.Name != nil:
			imports[spec.Name.Name] = importPath
		case names[importPath] != "":
			imports[names[importPath]] = importPath
		default:
			imports[path.Base(importPath)] = importPath
		}
	}
	return imports
}

// declare notes a file's declarations, and returns its init functions.
func (p *program) declare(f *file, parsed *ast.File) (inits []*declaration) {
	for _, d := range parsed.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			switch found := (&declaration{file: f, function: d}); {
			case d.Body == nil:
			case d.Recv != nil:
				p.methods[d.Name.Name] = append(p.methods[d.Name.Name], found)
			case d.Name.Name == "init":
				inits = append(inits, found)
			default:
				p.globals[[2]string{f.importPath, d.Name.Name}] = found
			}
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				if spec, ok := spec.(*ast.ValueSpec); ok {
					p.declareValues(f, spec, d.Tok == token.CONST)
				}
			}
		}
	}
	return inits
}

func (p *program) declareValues(f *file, spec *ast.ValueSpec, constant bool) {
	for i, name := range spec.Names {
		found := &declaration{file: f}
		p.globals[[2]string{f.importPath, name.Name}] = found
		if i < len(spec.Values) {
			found.value, found.constant = spec.Values[i], constant
			p.start = append(p.start, found)
		}
	}
}
