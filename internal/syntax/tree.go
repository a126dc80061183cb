package syntax

import (
	"context"
	"path"
	"slices"

	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/c"
	"github.com/smacker/go-tree-sitter/cpp"
	"github.com/smacker/go-tree-sitter/golang"
	"github.com/smacker/go-tree-sitter/java"
	"github.com/smacker/go-tree-sitter/rust"
)

// A Language is one of the five that Conan reads.
type Language string

// The languages.
const (
	Go   Language = "Go"
	C    Language = "C"
	CPP  Language = "C++"
	Java Language = "Java"
	Rust Language = "Rust"
)

var extensions = map[string]Language{
	".go": Go, ".c": C, ".java": Java, ".rs": Rust,
	".h": CPP, ".cc": CPP, ".cpp": CPP, ".cxx": CPP, ".c++": CPP, ".hh": CPP, ".hpp": CPP, ".hxx": CPP, ".ipp": CPP, ".inl": CPP,
}

var grammars = map[Language]*sitter.Language{
	Go: golang.GetLanguage(), C: c.GetLanguage(), CPP: cpp.GetLanguage(), Java: java.GetLanguage(), Rust: rust.GetLanguage(),
}

// LanguageOf goes by a file name's extension. A .h file is read as C++, which covers C's headers too.
func LanguageOf(name string) (Language, bool) {
	language, ok := extensions[path.Ext(name)]
	return language, ok
}

// A node is a copy of a named tree-sitter node, since each look at the original is a call into C.
type node struct {
	kind, field   string
	start, end    int
	line, endLine int
	children      []*node
	broken        int // bytes at or under this node that the grammar could not read
}

// parse reads text, whose first byte stands at offset on line.
func parse(language Language, text []byte, offset, line int) (*node, error) {
	parser := sitter.NewParser()
	defer parser.Close()
	parser.SetLanguage(grammars[language])
	tree, err := parser.ParseCtx(context.Background(), nil, text)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	cursor := sitter.NewTreeCursor(tree.RootNode())
	defer cursor.Close()
	return copyTree(cursor, offset, line), nil
}

func copyTree(cursor *sitter.TreeCursor, offset, line int) *node {
	original := cursor.CurrentNode()
	n := &node{
		kind: original.Type(), field: cursor.CurrentFieldName(),
		start: offset + int(original.StartByte()), end: offset + int(original.EndByte()),
		line: line + int(original.StartPoint().Row), endLine: line + int(original.EndPoint().Row),
	}
	if cursor.GoToFirstChild() {
		for more := true; more; more = cursor.GoToNextSibling() {
			if child := cursor.CurrentNode(); child.IsNamed() {
				copied := copyTree(cursor, offset, line)
				n.broken += copied.broken
				n.children = append(n.children, copied)
			} else if child.IsMissing() {
				n.broken++
			}
		}
		cursor.GoToParent()
	}
	if n.kind == "ERROR" {
		n.broken = n.end - n.start
	}
	return n
}

// child returns the first child in one of the fields, or nil.
func (n *node) child(fields ...string) *node {
	for _, child := range n.children {
		if slices.Contains(fields, child.field) {
			return child
		}
	}
	return nil
}

func (n *node) is(kinds ...string) bool { return n != nil && slices.Contains(kinds, n.kind) }

func (n *node) isComment() bool { return n.is("comment", "line_comment", "block_comment") }

// find returns the first node of one of the kinds at or under n, or nil.
func (n *node) find(kinds ...string) *node {
	if n == nil || n.is(kinds...) {
		return n
	}
	for _, child := range n.children {
		if found := child.find(kinds...); found != nil {
			return found
		}
	}
	return nil
}
