// Package syntax cuts Go, C, C++, Java and Rust source into functions and statements with tree-sitter,
// in one shape for all five. Offsets and lines are those of the bytes given, so an instrumenter can
// insert text at them. It imports nothing of Conan's.
package syntax

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Version changes whenever the sites of C, C++, Java or Rust source may. It belongs in cache keys.
const Version = 1

// A File is the functions of one source file.
type File struct {
	Language  Language
	Functions []*Function
	// Gaps are the parts that could not be read, so that none is lost silently.
	Gaps []Gap
}

// A Gap is code that the grammar could not read.
type Gap struct {
	Line   int
	Reason string
}

// A Function is a top-level function or a method. Closures belong to the function around them.
type Function struct {
	Name          string
	Owner         string // the receiver's or class's name, if any
	Overload      int    // how many earlier functions of the file have this name and owner
	Line, EndLine int
	// Offset, Body and End are where its header and its body start, and where it ends, in bytes.
	Offset, Body, End int
	// Lines holds the text from Line to EndLine as valid UTF-8, without line ends.
	Lines []string
	// Statements holds the statements at every depth, in source order.
	Statements []*Statement
	// Variables holds the parameters and locals by name.
	Variables map[string]Variable
}

// A Variable is a parameter or a local.
type Variable struct {
	Parameter bool
	Type      string // as written, with any * or &; empty when inferred
	Value     string // the initialiser
}

// A Block is a run of statements that is entered as a whole.
type Block struct {
	Kind BlockKind
	// Guard is the condition, case label or caught type that leads here. For Else it is the condition that failed.
	Guard      string
	Parent     *Statement // nil for a function's body
	Statements []*Statement
}

// A BlockKind says how a block is entered.
type BlockKind int

// The kinds of block.
const (
	Body BlockKind = iota // of a function, closure or loop
	Then
	Else
	Case
	Catch
)

// A Statement stands directly in a block or a case. All but its position leave out the blocks nested in it.
type Statement struct {
	Line, EndLine int
	Offset, End   int // in bytes from the start of the file
	Form          Form
	// Site says that its Form is not Closed, and that no earlier site starts on Line.
	Site    bool
	Text    string // without comments
	Bare    bool   // it is a call whose result is not used
	Returns bool
	Throws  bool
	Block   *Block // the one it stands in
	Nested  []*Block
	Writes  []Write
	Calls   []Call
}

// A Name is one identifier in a chain such as a.b[i].c.
type Name struct {
	Text   string
	Offset int
}

// A Write is an assignment, an increment or a decrement.
type Write struct {
	Target   []Name
	Indirect bool // the target is indexed or dereferenced
}

// A Call is a call of a function, method or macro.
type Call struct {
	Callee []Name
	First  []Name // the chain in the first argument
}

// Parse reads source, whose language is given by the extension of name.
func Parse(name string, source []byte) (*File, error) {
	language, ok := LanguageOf(name)
	if !ok {
		return nil, fmt.Errorf("%s is not Go, C, C++, Java or Rust source", name)
	}
	split := splitter{file: &File{Language: language}, text: readable(language, source)}
	if language != Go {
		split.bare = Skeleton(language, split.text)
	}
	if language == C || language == CPP {
		split.followDirectives()
	}
	root, err := parse(language, split.text, 0, 1)
	if err == nil {
		split.declarations(root, "")
		// In Go and Java, which have no macros, a tree without errors is right.
		if root.broken > 0 || language != Go && language != Java {
			err = split.recoverLost()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("parsing %s: %w", name, err)
	}
	lines := strings.Split(strings.TrimPrefix(strings.ToValidUTF8(string(source), "\uFFFD"), byteOrderMark), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	split.read(lines)
	slices.SortFunc(split.file.Gaps, func(a, b Gap) int { return cmp.Compare(a.Line, b.Line) })
	return split.file, nil
}

// Source returns the text of a line of the function, without the space around it.
func (f *Function) Source(line int) string { return strings.TrimSpace(f.Lines[line-f.Line]) }

// SiteFor returns the statement before which a call would count line: the site that starts there,
// else the simple statement or header that continues there, else the first statement of the branch
// that opens there. It returns nil for any other line.
func (f *Function) SiteFor(line int) *Statement {
	var around *Statement
	for _, statement := range f.Statements {
		switch {
		case statement.Site && statement.Line == line:
			return statement
		case statement.Line <= line && line <= statement.EndLine:
			around = statement
		case around != nil && statement.Line > line && statement.Block.Parent == around && statement.Block.Statements[0] == statement:
			if statement.Site && opensBranch(f.Source(line)) {
				return statement
			}
			if around.Site && !slices.ContainsFunc(f.Statements, func(s *Statement) bool { return s.Block.Parent == around && s.Line < line }) {
				return around
			}
			return nil
		}
	}
	if around == nil || !around.Site || len(around.Nested) > 0 {
		return nil
	}
	return around
}

// FailureBranch returns the first statement under an "if", since a call before the "if" itself would
// count successes too. Any other statement is returned as it is.
func (s *Statement) FailureBranch() *Statement {
	if len(s.Nested) > 0 && s.Nested[0].Kind == Then && len(s.Nested[0].Statements) > 0 && s.Nested[0].Statements[0].Site {
		return s.Nested[0].Statements[0]
	}
	return s
}

func opensBranch(line string) bool {
	line = strings.TrimLeft(line, "} ")
	return strings.Contains(line, "=>") || slices.ContainsFunc([]string{"else", "case", "default", "catch"},
		func(keyword string) bool { return strings.HasPrefix(line, keyword) })
}
