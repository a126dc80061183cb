package syntax

import (
	"regexp"
	"strings"
)

// A splitter collects the functions of one file.
type splitter struct {
	file  *File
	text  []byte
	lines []string
	spans [][2]int // of the functions and test modules read so far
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
			s.spans = append(s.spans, [2]int{child.start, child.end})
		case child.is("function_declaration", "method_declaration", "constructor_declaration",
			"compact_constructor_declaration", "function_definition", "function_item"):
			s.function(child, owner)
		case child.is("class_declaration", "enum_declaration", "record_declaration", "interface_declaration",
			"class_specifier", "struct_specifier", "trait_item"):
			s.declarations(child, s.source(child.child("name")))
		case child.is("impl_item"):
			s.declarations(child, s.source(child.child("type").find("type_identifier")))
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
	function := &Function{
		Name: name, Owner: owner, Line: n.line, EndLine: n.endLine,
		Lines: s.lines[n.line-1 : n.endLine], Variables: map[string]Variable{},
	}
	reader := bodyReader{splitter: s, function: function}
	for _, child := range n.children {
		if child != body {
			reader.parameters(child)
		}
	}
	reader.expression(body, nil, entry{})
	s.file.Functions = append(s.file.Functions, function)
	s.spans = append(s.spans, [2]int{n.start, n.end})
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
