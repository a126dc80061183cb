package flags

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
)

// A walker follows the program from main, and tracks only one kind of value: which set of flags an
// expression holds. So a flag is credited to the command that has it, and a logger's String("id", ...) to none.
type walker struct {
	*program
	order []*set
	// sets holds each set by the expression that makes it, and each package's CommandLine by its import path.
	sets map[any]*set
	// fields holds the sets in struct fields, by the field's name.
	fields map[string]*set
	// results holds what each function returned, for the sets that it was given. It also ends recursion.
	results map[visit]*set
	// compared holds the strings that the program compares something with.
	compared map[string]bool
}

type visit struct {
	function *declaration
	given    string
}

// A scope is one walk through a function, or through a variable's initial value.
type scope struct {
	*walker
	file   *file
	locals map[string]*set
	result *set
}

func newWalker(packages []Package) *walker {
	return &walker{program: parse(packages), sets: map[any]*set{}, fields: map[string]*set{}, compared: map[string]bool{}}
}

// run walks twice, because the first walk may meet the use of a field or variable before its assignment.
func (w *walker) run() {
	for range 2 {
		w.results = map[visit]*set{}
		for _, d := range w.start {
			if d.function != nil {
				w.call(d, nil)
			} else {
				d.set = cmp.Or((&scope{walker: w, file: d.file, locals: map[string]*set{}}).value(d.value), d.set)
			}
		}
	}
}

func (w *walker) setFor(key any, name string) *set {
	if w.sets[key] == nil {
		w.sets[key] = &set{name: name}
		w.order = append(w.order, w.sets[key])
	}
	return w.sets[key]
}

func (w *walker) call(d *declaration, args []*set) *set {
	key := visit{function: d}
	s := &scope{walker: w, file: d.file, locals: map[string]*set{}}
	at := 0
	for _, parameter := range d.function.Type.Params.List {
		for _, name := range parameter.Names {
			if s.locals[name.Name] = nil; at < len(args) && args[at] != nil {
				s.locals[name.Name] = args[at]
				key.given += fmt.Sprintf("%d:%p ", at, args[at])
			}
			at++
		}
	}
	if result, seen := w.results[key]; seen {
		return result
	}
	w.results[key] = nil
	s.walk(d.function.Body)
	for _, flag := range byHand(d.function.Body) {
		w.setFor("os.Args", "").add(flag)
	}
	w.results[key] = s.result
	return s.result
}

// walk visits what lies inside a node.
func (s *scope) walk(root ast.Node) {
	ast.Inspect(root, func(node ast.Node) bool {
		for _, word := range comparedStrings(node) {
			s.compared[word] = true
		}
		if node == root {
			return true
		}
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i, value := range node.Rhs {
				s.assign(node.Lhs[min(i, len(node.Lhs)-1)], value, node.Tok == token.DEFINE)
			}
		case *ast.ValueSpec:
			for i, value := range node.Values {
				s.assign(node.Names[min(i, len(node.Names)-1)], value, true)
			}
		case *ast.ReturnStmt:
			for _, value := range node.Results {
				s.result = cmp.Or(s.value(value), s.result)
			}
		case ast.Expr:
			s.value(node)
		default:
			return true
		}
		return false
	})
}

func (s *scope) assign(target, value ast.Expr, declares bool) {
	held := s.value(value)
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) == 1 {
		if method, ok := call.Fun.(*ast.SelectorExpr); ok && method.Sel.Name == "Arg" && types.ExprString(call.Args[0]) == "0" {
			if from := s.value(method.X); from != nil {
				from.operand = types.ExprString(target)
			}
		}
	}
	name, isName := target.(*ast.Ident)
	if isName {
		if _, isLocal := s.locals[name.Name]; isLocal || declares {
			s.locals[name.Name] = held
			return
		}
	}
	switch global := s.global(target); {
	case held == nil:
	case global != nil:
		global.set = held
	case isName:
		s.locals[name.Name] = held
	default:
		if field, ok := target.(*ast.SelectorExpr); ok {
			s.fields[field.Sel.Name] = held
		}
	}
}

// imported returns the import path that an expression stands for, or "".
func (s *scope) imported(expression ast.Expr) string {
	if name, ok := expression.(*ast.Ident); ok {
		if _, hidden := s.locals[name.Name]; !hidden {
			return s.file.imports[name.Name]
		}
	}
	return ""
}

// global returns the declaration behind "name" or "pkg.Name", or nil.
func (s *scope) global(expression ast.Expr) *declaration {
	switch e := expression.(type) {
	case *ast.Ident:
		return s.globals[[2]string{s.file.importPath, e.Name}]
	case *ast.SelectorExpr:
		return s.globals[[2]string{s.imported(e.X), e.Sel.Name}]
	}
	return nil
}

// functions returns all that an expression may name.
func (s *scope) functions(expression ast.Expr) []*declaration {
	if found := s.global(expression); found != nil && found.function != nil {
		return []*declaration{found}
	}
	if method, ok := expression.(*ast.SelectorExpr); ok && s.imported(method.X) == "" {
		return s.methods[method.Sel.Name]
	}
	return nil
}

func isFlagPackage(importPath string) bool {
	return importPath == "flag" || path.Base(importPath) == "pflag"
}

// value walks an expression, and returns the set that it holds, or nil. A flag package stands for its CommandLine.
func (s *scope) value(expression ast.Expr) *set {
	if importPath := s.imported(expression); isFlagPackage(importPath) {
		return s.setFor(importPath, "")
	}
	switch e := expression.(type) {
	case *ast.Ident:
		if held, isLocal := s.locals[e.Name]; isLocal {
			return held
		}
	case *ast.SelectorExpr:
		if from := s.value(e.X); from != nil && e.Sel.Name == "CommandLine" {
			return from
		}
		if held := s.fields[e.Sel.Name]; held != nil && s.imported(e.X) == "" {
			return held
		}
	case *ast.UnaryExpr:
		return s.value(e.X)
	case *ast.CompositeLit:
		return s.literal(e)
	case *ast.CallExpr:
		return s.called(e)
	default:
		s.walk(e)
		return nil
	}
	// A function that is passed around may be called.
	for _, function := range s.functions(expression) {
		s.call(function, nil)
	}
	if found := s.global(expression); found != nil {
		return found.set
	}
	return nil
}

func (s *scope) literal(literal *ast.CompositeLit) (command *set) {
	if kind, ok := literal.Type.(*ast.SelectorExpr); ok && kind.Sel.Name == "Command" && path.Base(s.imported(kind.X)) == "cobra" {
		command = s.setFor(literal, "")
		command.cobra = true
	}
	for _, element := range literal.Elts {
		pair, ok := element.(*ast.KeyValueExpr)
		if !ok {
			s.value(element)
			continue
		}
		key := types.ExprString(pair.Key)
		if held := s.value(pair.Value); held != nil {
			s.fields[key] = held
		}
		if command != nil && key == "Use" {
			use, _ := s.constant(pair.Value)
			command.name, _, _ = strings.Cut(use, " ")
		}
	}
	return command
}

func (s *scope) called(call *ast.CallExpr) (result *set) {
	var args []*set
	for _, argument := range call.Args {
		args = append(args, s.value(argument))
	}
	switch callee := call.Fun.(type) {
	case *ast.SelectorExpr:
		if receiver := s.value(callee.X); receiver != nil {
			return s.method(receiver, callee.Sel.Name, call, args)
		}
	case *ast.Ident:
	default:
		s.value(callee)
	}
	for _, function := range s.functions(call.Fun) {
		result = cmp.Or(s.call(function, args), result)
	}
	return result
}

// method carries out a call on a set.
func (s *scope) method(receiver *set, name string, call *ast.CallExpr, args []*set) *set {
	args = slices.DeleteFunc(args, func(arg *set) bool { return arg == nil })
	switch name {
	case "NewFlagSet":
		if len(call.Args) > 0 {
			name, _ := s.constant(call.Args[0])
			return s.setFor(call, name)
		}
	case "Flags", "LocalFlags":
		return receiver
	case "PersistentFlags":
		if receiver.inherited == nil {
			receiver.inherited = &set{}
		}
		return receiver.inherited
	case "AddCommand":
		for _, child := range args {
			child.parent = receiver
		}
	case "AddFlagSet", "AddGoFlagSet":
		receiver.included = append(receiver.included, args...)
	default:
		if flag, ok := s.definition(name, call.Args); ok {
			receiver.add(flag)
		}
	}
	return nil
}
