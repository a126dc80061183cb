package syntax

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A splitter collects the functions of one file.
type splitter struct {
	file       *File
	text       []byte
	bare       []byte  // the text's skeleton; nil for Go
	directives [][]int // where the preprocessor's lines start and end
	// afterDirective is kept for byteBefore.
	afterDirective map[int]byte
	definitions    []definition
	tests          []*node // Rust keeps its tests in the same file
}

// A definition is a function whose statements are not yet read.
type definition struct {
	name, owner          string
	start, line, endLine int
	header               []*node
	body                 *node
}

var rustTestAttribute = regexp.MustCompile(`^#\[(cfg\((all\()?test\b|(\w+::)*test\b)`)

func (s *splitter) source(n *node) string {
	if n == nil {
		return ""
	}
	return string(s.text[n.start:n.end])
}

// declarations finds the functions under n, which is outside any function.
func (s *splitter) declarations(n *node, owner string) {
	test := false
	for _, child := range n.children {
		switch {
		case child.isComment():
			continue
		case child.is("attribute_item"):
			test = test || rustTestAttribute.MatchString(s.source(child))
			continue
		case test:
			s.tests = append(s.tests, child)
		case child.is("function_declaration", "method_declaration", "constructor_declaration",
			"compact_constructor_declaration", "function_definition", "function_item"):
			s.function(child, owner)
		case child.is("class_declaration", "enum_declaration", "record_declaration", "interface_declaration",
			"class_specifier", "struct_specifier", "trait_item"):
			s.declarations(child, s.source(child.child("name")))
		case child.is("impl_item"):
			s.declarations(child, s.source(child.child("type").find("type_identifier")))
		case child.is("func_literal", "lambda_expression", "closure_expression", "static_initializer") && child.endLine > child.line:
			s.gap(child.line, "code outside any named function")
		default:
			s.declarations(child, owner)
		}
		test = false
	}
}

func (s *splitter) function(n *node, owner string) {
	body := n.child("body")
	if body == nil {
		return
	}
	name := s.source(n.child("name"))
	if n.is("function_definition") {
		declarator := n.child("declarator").find("function_declarator", "operator_cast")
		if declarator == nil {
			// A macro before a class or namespace makes it look like a function.
			s.declarations(body, owner)
			return
		}
		name, owner = s.declaredName(declarator, owner)
	}
	if receiver := n.child("receiver"); receiver != nil {
		owner = s.source(receiver.find("type_identifier"))
	}
	header := slices.DeleteFunc(slices.Clone(n.children), func(child *node) bool { return child == body })
	s.definitions = append(s.definitions, definition{name, owner, n.start, n.line, n.endLine, header, body})
}

// read turns the definitions into functions, in source order.
func (s *splitter) read(lines []string) {
	slices.SortFunc(s.definitions, func(a, b definition) int { return cmp.Compare(a.start, b.start) })
	seen := map[[2]string]int{}
	reader := bodyReader{splitter: s}
	for _, d := range s.definitions {
		key := [2]string{d.owner, d.name}
		reader.function = &Function{
			Name: d.name, Owner: d.owner, Overload: seen[key], Line: d.line, EndLine: d.endLine,
			Offset: d.start, Body: d.body.start, End: d.body.end,
			Lines: lines[d.line-1 : d.endLine], Variables: map[string]Variable{},
		}
		if s.file.Language == C || s.file.Language == CPP {
			reader.function.Offset = s.headerStart(d.start)
		}
		if s.bare != nil && reader.atCompileTime(s.bare[reader.function.Offset:d.body.start]) {
			reader.constantUntil = d.body.end
		}
		seen[key]++
		for _, part := range d.header {
			reader.parameters(part)
		}
		reader.expression(d.body, nil, entry{})
		s.file.Functions = append(s.file.Functions, reader.function)
	}
}

// declaredName splits a C or C++ function's name from its class.
func (s *splitter) declaredName(declarator *node, owner string) (name, class string) {
	if declarator.is("operator_cast") {
		return "operator " + s.source(declarator.child("type")), owner
	}
	n := declarator.child("declarator")
	if inner := n.find("function_declarator"); inner != nil {
		return s.declaredName(inner, owner)
	}
	for n.is("qualified_identifier") {
		owner, _, _ = strings.Cut(s.source(n.child("scope")), "<")
		n = n.child("name")
	}
	return strings.Trim(s.source(n), "()"), owner
}
