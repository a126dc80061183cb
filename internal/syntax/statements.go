package syntax

import (
	"fmt"
	"slices"
	"strings"
)

// A bodyReader collects the statements and variables of one function.
type bodyReader struct {
	*splitter
	function *Function
	lastSite int
	// constantUntil is the offset at which the code that runs at compile time ends.
	constantUntil int
	// valued says that the innermost Java switch is an expression.
	valued bool
}

// An entry is how the next block under a node is entered.
type entry struct {
	kind  BlockKind
	guard string
}

// An open statement is one whose expressions are being read.
type open struct {
	*Statement
	holes []*node // nested blocks and comments, which its text leaves out
}

func isBlock(n *node) bool { return n.is("block", "compound_statement", "constructor_body") }

func isCase(n *node) bool {
	return n.is("expression_case", "type_case", "default_case", "communication_case", "case_statement", "switch_block_statement_group")
}

// block reads the statements of a block or a case.
func (r *bodyReader) block(nodes []*node, parent *open, how entry, braced bool) {
	block := &Block{Kind: how.kind, Guard: how.guard}
	if parent != nil {
		block.Parent, parent.Nested = parent.Statement, append(parent.Nested, block)
	}
	for _, n := range nodes {
		r.statement(n, block, parent, braced)
	}
}

func (r *bodyReader) statement(n *node, block *Block, parent *open, braced bool) {
	switch {
	case n.isComment(), n.is("empty_statement", "switch_label", "label", "label_name", "attribute_item", "preproc_def", "preproc_function_def", "preproc_include", "preproc_call"):
		return
	case isCase(n):
		r.expression(n, parent, entry{})
		return
	case n.is("labeled_statement") && r.file.Language != Go && r.file.Language != Java && len(n.children) > 1:
		// A goto must pass the call too. In Java the label has to stay on its loop.
		r.statement(n.children[len(n.children)-1], block, parent, braced)
		return
	case n.is("statement_list", "preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef"):
		for _, child := range n.children {
			if child.field != "condition" && child.field != "name" {
				r.statement(child, block, parent, braced)
			}
		}
		return
	}
	statement := &open{Statement: &Statement{Line: n.line, EndLine: n.endLine, Offset: n.start, End: n.end, Block: block}}
	if statement.Form = r.formOf(n, block, braced); statement.Form != Closed && n.line > r.lastSite {
		statement.Site, r.lastSite = true, n.line
	}
	block.Statements = append(block.Statements, statement.Statement)
	r.function.Statements = append(r.function.Statements, statement.Statement)
	statement.Bare = n.is("expression_statement") && len(n.children) > 0 && n.children[0].is("call_expression", "method_invocation")
	// In Rust, an expression with no semicolon is its block's value.
	statement.Returns = r.file.Language == Rust && n.is("call_expression", "identifier", "boolean_literal")
	r.expression(n, statement, entry{})

	var text strings.Builder
	from := n.start
	for _, hole := range statement.holes {
		text.Write(r.text[from:max(from, hole.start)])
		from = max(from, hole.end)
	}
	text.Write(r.text[min(from, n.end):n.end])
	statement.Text = strings.Join(strings.Fields(text.String()), " ")
}

// expression notes what n does, as part of statement, and reads the blocks nested in it.
func (r *bodyReader) expression(n *node, statement *open, how entry) {
	if statement != nil && (n.isComment() || isBlock(n) || isCase(n)) {
		statement.holes = append(statement.holes, n)
	}
	if n.is("ERROR") && n.endLine > n.line+1 {
		r.gap(n.line, fmt.Sprintf("%s: the grammar cannot read lines %d to %d", r.function.Name, n.line, n.endLine))
	}
	if r.file.Language != Go {
		r.noteConstant(n)
	}
	if n.is("switch_expression") {
		defer func(outer bool) { r.valued = outer }(r.valued)
		r.valued = statement == nil || statement.Offset != n.start || statement.Form == Yielded
	}
	switch {
	case isBlock(n):
		r.block(n.children, statement, how, true)
		return
	case isCase(n):
		r.caseBody(n, statement)
		return
	case statement != nil:
		r.effects(n, statement.Statement)
	}
	for _, child := range n.children {
		next, branch := r.entryOf(n, child, how)
		if branch && statement != nil && !isBlock(child) && !child.isComment() && !child.is("else_clause", "if_statement", "if_expression") {
			statement.holes = append(statement.holes, child)
			r.block([]*node{child}, statement, next, false)
		} else {
			r.expression(child, statement, next)
		}
	}
}

func (r *bodyReader) caseBody(n *node, statement *open) {
	var labels []string
	var body []*node
	for _, child := range n.children {
		if child.field != "" || child.is("switch_label") {
			labels = append(labels, r.source(child))
		} else if !child.isComment() {
			body = append(body, child)
		}
	}
	if len(body) > 0 && body[0].is("compound_statement", "block") && r.file.Language != Go {
		body = slices.Concat(body[0].children, body[1:])
	}
	r.block(body, statement, entry{Case, strings.Join(labels, ", ")}, true)
}

// entryOf says how child is entered from n, and whether it is a branch or a loop's body.
func (r *bodyReader) entryOf(n, child *node, how entry) (entry, bool) {
	switch {
	case n.is("if_statement", "if_expression") && child.field == "consequence":
		return entry{Then, r.source(n.child("condition"))}, true
	case n.is("if_statement", "if_expression", "let_declaration") && child.field == "alternative":
		return entry{Else, r.source(n.child("condition", "value"))}, true
	case n.is("else_clause"):
		return how, true
	case n.is("match_arm") && child.field == "value":
		return entry{Case, r.source(n.child("pattern"))}, true
	case n.is("switch_rule") && child != n.children[0]:
		return entry{Case, r.source(n.children[0])}, true
	case n.is("catch_clause"):
		return entry{Catch, r.source(n.children[0])}, false
	}
	return entry{}, child.field == "body" && n.is("for_statement", "while_statement", "do_statement", "for_range_loop", "enhanced_for_statement")
}
