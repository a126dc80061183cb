package hooks

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/discover/internal/rules"
)

// roles is how a package keeps a node's role and term.
type roles struct {
	*goPackage
	// node is the type whose methods most often read or write the role.
	node string
	// role and term read them from a node, as in "state" or "State()".
	role, term string
	// leader and candidate are the values that role is compared with.
	leader, candidate string
}

// roleOf returns the role that a constant or a string names, or "". It looks through conversions.
func (p *goPackage) roleOf(expression ast.Expr) string {
	var name string
	switch e := expression.(type) {
	case *ast.CallExpr:
		if _, plain := e.Fun.(*ast.Ident); plain && len(e.Args) == 1 {
			return p.roleOf(e.Args[0])
		}
	case *ast.BasicLit:
		name = e.Value
	case *ast.Ident:
		name = e.Name
	}
	words := rules.Words(name)
	if !only(words, "leader follower candidate state role raft node status") {
		return ""
	}
	if _, isName := expression.(*ast.Ident); isName && !slices.Contains(p.constants, name) {
		return "" // a variable, such as the leader's id
	}
	if at := slices.IndexFunc(words, func(word string) bool { return has([]string{word}, "leader follower candidate") }); at >= 0 {
		return words[at]
	}
	return ""
}

func findRoles(pkg *goPackage) *roles {
	r := &roles{goPackage: pkg}
	owners, readers, values := map[string]int{}, map[string]map[string]int{}, map[string]map[string]int{}
	count := func(counts map[string]map[string]int, group, key string, by int) {
		if counts[group] == nil {
			counts[group] = map[string]int{}
		}
		counts[group][key] += by
	}
	for _, f := range pkg.functions {
		note := func(holder, value ast.Expr) {
			role := pkg.roleOf(value)
			if role == "" {
				return
			}
			if member, ok := f.member(holder); ok {
				owners[f.owner]++
				// A field is safer in a hook than a method, which may take a lock that is already held.
				weight := 100
				if strings.HasSuffix(member, ")") {
					weight = 1
				}
				count(readers, f.owner, member, weight)
				count(values, f.owner+" "+role, types.ExprString(value), weight)
			}
		}
		ast.Inspect(f.Body, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.BinaryExpr:
				if node.Op == token.EQL || node.Op == token.NEQ {
					note(node.X, node.Y)
				}
			case *ast.AssignStmt:
				note(node.Lhs[0], node.Rhs[0])
			case *ast.SwitchStmt:
				for _, value := range caseValues(node) {
					note(node.Tag, value)
				}
			}
			return true
		})
	}
	r.node = commonest(owners)
	r.role, r.leader, r.candidate = commonest(readers[r.node]), commonest(values[r.node+" leader"]), commonest(values[r.node+" candidate"])
	r.term = pkg.field(r.node, func(name string, _ ast.Expr) bool {
		words := rules.Words(name)
		return has(words, "term") && only(words, "term current cur curr")
	})
	return r
}

func caseValues(statement *ast.SwitchStmt) (values []ast.Expr) {
	for _, clause := range statement.Body.List {
		if clause, ok := clause.(*ast.CaseClause); ok && statement.Tag != nil {
			values = append(values, clause.List...)
		}
	}
	return values
}

func commonest(counts map[string]int) (best string) {
	for _, key := range slices.Sorted(maps.Keys(counts)) {
		if counts[key] > counts[best] {
			best = key
		}
	}
	return best
}

// field returns the name of a struct's first field that fits, or "".
func (p *goPackage) field(owner string, fits func(name string, kind ast.Expr) bool) string {
	if fields := p.structs[owner]; fields != nil {
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				if fits(name.Name, field.Type) {
					return name.Name
				}
			}
		}
	}
	return ""
}

// nodeIn returns an expression for the node inside a function: its receiver, a field of that, or a parameter.
func (r *roles) nodeIn(f *function) string {
	if r.node == "" {
		return ""
	}
	if f.owner == r.node {
		return f.self
	}
	if field := r.field(f.owner, func(_ string, kind ast.Expr) bool { return typeName(kind) == r.node }); field != "" && f.self != "" {
		return f.self + "." + field
	}
	for _, parameter := range f.Type.Params.List {
		if typeName(parameter.Type) == r.node && len(parameter.Names) > 0 && parameter.Names[0].Name != "_" {
			return parameter.Names[0].Name
		}
	}
	return ""
}

// hook fills in what can be read of the node at a function.
func (r *roles) hook(kind string, f *function, score int, why string) Hook {
	hook := Hook{Kind: kind, Function: f.name, File: f.path, Line: f.line, Why: why, score: score}
	node := r.nodeIn(f)
	if node == "" {
		return hook
	}
	if r.leader != "" {
		hook.Leader = node + "." + r.role + " == " + r.leader
	}
	if r.candidate != "" {
		hook.Candidate = node + "." + r.role + " == " + r.candidate
	}
	if r.term != "" && kind == became {
		hook.Term = node + "." + r.term
	}
	return hook
}

// changers returns the methods that write the role. One that is given the role sees every change of its callers.
func (r *roles) changers() (hooks []Hook) {
	given, passes := map[string][]string{}, map[*function]string{}
	for _, f := range r.functions {
		ast.Inspect(f.Body, func(node ast.Node) bool {
			if call, ok := node.(*ast.CallExpr); ok {
				for _, argument := range call.Args {
					if role, callee := r.roleOf(argument), f.resolve(call.Fun); role != "" && callee != "" {
						given[callee], passes[f] = append(given[callee], role), callee
					}
				}
			}
			return true
		})
	}
	setters := map[string]bool{}
	for _, f := range r.functions {
		if f.owner != r.node {
			continue
		}
		switch written, writes := r.written(f); {
		case len(given[f.name]) > 0 && (writes || has(f.words, "set switch change transition become")):
			setters[f.name] = true
			hooks = append(hooks, r.hook(became, f, 10, "sets the role that it is given: "+listed(given[f.name])))
		case len(written) > 0 && has(f.words, "become became switch to step stepdown convert transition"):
			hooks = append(hooks, r.hook(became, f, 6, "sets the role to "+listed(written)))
		case len(written) > 0:
			hooks = append(hooks, r.hook(became, f, 3, "sets the role to "+listed(written)+", among other work"))
		}
	}
	for _, f := range r.functions {
		if setters[passes[f]] && has(f.words, "leader follower candidate") && !slices.ContainsFunc(hooks, func(h Hook) bool { return h.Function == f.name }) {
			hook := r.hook(became, f, 1, "changes the role through "+passes[f])
			hook.Alternative = true
			hooks = append(hooks, hook)
		}
	}
	return hooks
}

// written returns the roles that a method stores in its receiver by name, and whether it writes the role at all.
func (r *roles) written(f *function) (named []string, writes bool) {
	note := func(target, value ast.Expr) {
		if pointer, ok := target.(*ast.UnaryExpr); ok {
			target = pointer.X
		}
		if member, ok := f.member(target); ok {
			role := r.roleOf(value)
			writes = writes || member == r.role || only(rules.Words(member), "state role current raft")
			if role != "" {
				named = append(named, role)
			}
		}
	}
	ast.Inspect(f.Body, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for i := range min(len(node.Lhs), len(node.Rhs)) {
				note(node.Lhs[i], node.Rhs[i])
			}
		case *ast.CallExpr:
			// n.state.Store(x), or atomic.StoreInt32(&n.state, x).
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && len(node.Args) > 0 && has(rules.Words(method.Sel.Name), "store swap") {
				note(method.X, node.Args[0])
				note(node.Args[0], node.Args[len(node.Args)-1])
			}
		}
		return true
	})
	return named, writes
}

func listed(names []string) string {
	return strings.Join(slices.Compact(slices.SortedFunc(slices.Values(names), cmp.Compare)), ", ")
}
