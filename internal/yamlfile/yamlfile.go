// Package yamlfile reads the YAML files that people write by hand. Keys match in any letter case,
// numbers may be quoted, durations need a unit, and every error names the file and the line.
// Of Conan's packages it imports only other helpers under internal.
package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"conan.example/conan/internal/bounded"
	"conan.example/conan/internal/exit"
)

const (
	// MaxMiB is the size of the largest file.
	MaxMiB = 16
	// MaxKeys is the most that one mapping has.
	MaxKeys   = 20_000
	maxDepth  = 32
	maxValues = 1 << 20 // bounds what aliases expand to
)

// A Document remembers where each decoded value stood, for errors found later.
type Document struct {
	name    string
	lines   map[string]int
	aliases map[*ast.AliasNode]ast.Node
	values  int
}

// Read decodes the file at path into the struct that into points to. Fields are named by yaml tags.
func Read(path string, into any) (*Document, error) {
	data, err := bounded.ReadFile(path, MaxMiB)
	if err != nil {
		return nil, exit.Inputf("%w", err)
	}
	return Decode(path, data, into)
}

// Decode is Read for text in memory. Errors call the text name.
func Decode(name string, data []byte, into any) (*Document, error) {
	doc := &Document{name: name, lines: map[string]int{}, aliases: map[*ast.AliasNode]ast.Node{}}
	root, err := doc.parse(data)
	if err != nil {
		return nil, err
	}
	if err := (Value{doc: doc, node: root}).decode(reflect.ValueOf(into).Elem()); err != nil {
		return nil, err
	}
	return doc, nil
}

// Errorf blames the value at a path such as "sequence.2.delay", or the nearest parent that was written.
func (d *Document) Errorf(path, format string, args ...any) error {
	return d.errorAt(d.Line(path), format, args...)
}

// Line returns the line of the value at path, or of the nearest parent that was written.
func (d *Document) Line(path string) int {
	for path != "" {
		if line, ok := d.lines[path]; ok {
			return line
		}
		path = path[:max(0, strings.LastIndex(path, "."))]
	}
	return 1
}

// Has reports whether the file gave a value at path.
func (d *Document) Has(path string) bool {
	_, ok := d.lines[path]
	return ok
}

// CheckVersion refuses a file whose "version" key is missing or newer than this release reads.
func (d *Document) CheckVersion(got, newest int) error {
	switch {
	case !d.Has("version"):
		return d.Errorf("", "the format's version is missing; add the line \"version: %d\"", newest)
	case got < 1 || got > newest:
		return d.Errorf("version", "this Conan reads format versions up to %d, not %d; a newer Conan may read the file", newest, got)
	}
	return nil
}

func (d *Document) errorAt(line int, format string, args ...any) error {
	return exit.Inputf("%s:%d: %w", d.name, line, fmt.Errorf(format, args...))
}

func (d *Document) parse(data []byte) (ast.Node, error) {
	if len(data) > MaxMiB<<20 {
		return nil, d.errorAt(1, "the file is larger than the limit of %d MiB", MaxMiB)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, d.errorAt(1, "not text: %w", err)
	}
	// The lexer miscounts lines after a comment that ends in CRLF.
	tokens := lexer.Tokenize(strings.ReplaceAll(string(data), "\r\n", "\n"))
	if err := cmp.Or(d.checkNesting(tokens), d.checkKeys(tokens)); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		return nil, d.errorAt(line, "not valid YAML: %s%s", syntax.GetMessage(), syntaxHint(string(data), line))
	} else if err != nil {
		return nil, d.errorAt(1, "not valid YAML: %w", err)
	}
	var root ast.Node
	for _, part := range file.Docs {
		if part.Body == nil || part.Body.Type() == ast.DirectiveType {
			continue
		}
		if root != nil {
			return nil, d.errorAt(part.Body.GetToken().Position.Line, "a second YAML document starts here; keep one in a file")
		}
		root = part.Body
	}
	if root == nil {
		return nil, d.errorAt(1, "the file is empty")
	}
	ast.Walk(linker{d, map[string]ast.Node{}}, root)
	return root, nil
}

// A linker ties each alias to the last anchor of its name before it.
type linker struct {
	doc     *Document
	anchors map[string]ast.Node
}

func (l linker) Visit(node ast.Node) ast.Visitor {
	switch node := node.(type) {
	case *ast.AnchorNode:
		l.anchors[node.Name.GetToken().Value] = node.Value
	case *ast.AliasNode:
		if target, ok := l.anchors[node.Value.GetToken().Value]; ok {
			l.doc.aliases[node] = target
		}
	}
	return l
}

// checkNesting runs before the parser, whose memory grows with the square of the depth.
func (d *Document) checkNesting(tokens token.Tokens) error {
	brackets, dashes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType:
			dashes++
		default:
			dashes = 0
		}
		if brackets > maxDepth || dashes > maxDepth {
			return d.errorAt(t.Position.Line, "nested deeper than the limit of %d levels", maxDepth)
		}
	}
	return nil
}

// checkKeys runs before the parser too, whose time grows with the square of a mapping's size.
func (d *Document) checkKeys(tokens token.Tokens) error {
	type mapping struct{ column, keys int }
	var open []mapping
	var lineStart *token.Position
	for _, t := range tokens {
		if t.Type == token.CommentType {
			continue
		}
		if lineStart == nil || t.Position.Line != lineStart.Line {
			lineStart = t.Position
			open = slices.DeleteFunc(open, func(m mapping) bool { return m.column > lineStart.Column })
			if len(open) == 0 || open[len(open)-1].column < lineStart.Column {
				open = append(open, mapping{column: lineStart.Column})
			}
			if t.Type != token.SequenceEntryType && t.Type != token.MappingStartType {
				open[len(open)-1].keys++
			}
		}
		if len(open) > maxDepth || open[len(open)-1].keys > MaxKeys {
			return d.errorAt(t.Position.Line, "past the limit of %d levels, or of %d keys in one mapping", maxDepth, MaxKeys)
		}
	}
	return nil
}

// syntaxHint names the likely cause of a syntax error, which the parser's message seldom does.
func syntaxHint(text string, number int) string {
	lines := strings.Split(text, "\n")
	if number < 1 || number > len(lines) {
		return ""
	}
	hardSpace := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "\u00a0") })
	switch line := lines[number-1]; {
	case strings.HasPrefix(line, "```"):
		return "; remove the ``` lines that were copied with the text"
	case hardSpace >= 0:
		return fmt.Sprintf("; line %d has a no-break space, as text from a web page may: type a plain one", hardSpace+1)
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsAny(line, "“”‘’"):
		return "; use straight quotes, not curly ones"
	case strings.Contains(line, "{{"):
		return `; put quotes around text with a variable in it, as in "{{name}}"`
	}
	return ""
}
