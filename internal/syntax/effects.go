package syntax

import "strings"

// effects notes what the node itself, not its children, does.
func (r *bodyReader) effects(n *node, statement *Statement) {
	switch n.kind {
	case "return_statement", "return_expression", "co_return_statement":
		statement.Returns = true
	case "throw_statement":
		statement.Throws = true
	case "assignment_statement", "assignment_expression", "compound_assignment_expr":
		for _, target := range listOf(n.child("left")) {
			r.write(target, statement)
		}
	case "inc_statement", "dec_statement", "update_expression":
		if len(n.children) > 0 {
			r.write(n.children[0], statement)
		}
	case "call_expression", "method_invocation", "macro_invocation":
		r.call(n, statement)
	case "short_var_declaration", "range_clause", "receive_statement":
		values := listOf(n.child("right"))
		for i, name := range listOf(n.child("left")) {
			if len(values) > 0 {
				r.declare(name, Variable{Value: r.source(values[min(i, len(values)-1)])})
			}
		}
	case "var_spec", "let_declaration", "enhanced_for_statement", "for_range_loop":
		r.declare(n.child("name", "pattern", "declarator"), Variable{Type: r.source(n.child("type")), Value: r.source(n.child("value", "right"))})
	case "declaration", "local_variable_declaration":
		for _, child := range n.children {
			if child.field == "declarator" {
				r.declare(child, Variable{Type: r.typeOf(n, child), Value: r.source(child.child("value"))})
			}
		}
	case "parameter_list", "formal_parameters":
		r.parameters(n)
	}
}

func (r *bodyReader) write(target *node, statement *Statement) {
	if names := r.place(target); len(names) > 0 {
		statement.Writes = append(statement.Writes, Write{Target: names, Indirect: isIndirect(target)})
	}
}

// place is chain for something written. In view(a.b)[i], that is a.b.
func (r *bodyReader) place(n *node) []Name {
	call := n
	if isIndirect(n) && len(n.children) > 0 {
		call = n.children[0]
	}
	if arguments := call.child("arguments"); call.child("function").is("identifier") && arguments != nil && len(arguments.children) == 1 {
		return r.chain(arguments.children[0])
	}
	return r.chain(n)
}

func (r *bodyReader) call(n *node, statement *Statement) {
	call := Call{Callee: r.chain(n)}
	if arguments := n.child("arguments"); arguments != nil && len(arguments.children) > 0 {
		call.First = r.place(arguments.children[0])
	}
	if len(call.Callee) > 0 {
		statement.Calls = append(statement.Calls, call)
	}
}

func (r *bodyReader) parameters(n *node) {
	if !n.is("parameter_declaration", "optional_parameter_declaration", "formal_parameter", "parameter") {
		for _, child := range n.children {
			r.parameters(child)
		}
		return
	}
	for _, child := range n.children {
		if child.field == "name" || child.field == "declarator" || child.field == "pattern" {
			r.declare(child, Variable{Parameter: true, Type: r.typeOf(n, child)})
		}
	}
}

// typeOf joins the * or & of a C declarator to the declaration's type.
func (r *bodyReader) typeOf(declaration, declarator *node) string {
	text := r.source(declarator)
	return r.source(declaration.child("type")) + text[:len(text)-len(strings.TrimLeft(text, "*&"))]
}

func (r *bodyReader) declare(n *node, variable Variable) {
	name := r.source(n.find("identifier"))
	if _, seen := r.function.Variables[name]; name != "" && !seen {
		r.function.Variables[name] = variable
	}
}

func listOf(n *node) []*node {
	switch {
	case n == nil:
		return nil
	case n.is("expression_list"):
		return n.children
	}
	return []*node{n}
}

func isIndirect(n *node) bool {
	return n.is("index_expression", "subscript_expression", "array_access", "unary_expression", "pointer_expression")
}

// chain returns the names in an expression such as (*a).b[i].c(), without indexes and arguments.
func (r *bodyReader) chain(n *node) []Name {
	switch {
	case n == nil:
		return nil
	case n.is("identifier", "field_identifier", "namespace_identifier", "this", "self", "super"):
		return []Name{{Text: r.source(n), Offset: n.start}}
	case n.is("selector_expression", "field_expression", "field_access", "method_invocation", "qualified_identifier", "scoped_identifier"):
		return append(r.chain(n.child("operand", "argument", "value", "object", "scope", "path")), r.chain(n.child("field", "name"))...)
	case n.is("cast_expression", "reference_expression"):
		return r.chain(n.child("value"))
	case len(n.children) > 0 && (isIndirect(n) || n.is("call_expression", "macro_invocation", "parenthesized_expression", "slice_expression",
		"type_assertion_expression", "try_expression", "await_expression", "generic_function", "template_function", "template_method")):
		return r.chain(n.children[0])
	}
	return nil
}
