// Package insert puts state change points and a hook rule's code into C, C++, Java and Rust source, and
// a rule's code into Go.
// It adds text, takes out only a "final" on a Java parameter, and every line of the original keeps its
// number. It touches no disk, and imports internal/syntax, hookrule and the helpers under internal.
package insert

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"conan.example/conan/internal/syntax"
)

// Version changes whenever the same input is rewritten differently. It belongs in cache keys.
const Version = 2

// A File is source text, and what is to be added to it.
type File struct {
	// Name has forward slashes. All files' names start from the same folder.
	Name     string
	text     []byte
	language syntax.Language
	// extension says how to parse it. A helper has its host's.
	extension string
	parsed    *syntax.File
	edits     []edit
	// host is the file that this helper's code becomes part of.
	host   *File
	hooked bool
}

// An edit puts text before and after the span from start to end.
type edit struct {
	start, end  int
	open, close string
	// inner is a helper whose text goes between the two, in an empty span.
	inner *File
	// cut takes the span out.
	cut bool
}

// NewFile returns nil if name is not that of C, C++, Java or Rust source.
func NewFile(name string, text []byte) *File {
	language, ok := syntax.LanguageOf(name)
	if !ok || language == syntax.Go {
		return nil
	}
	return &File{Name: name, text: text, language: language, extension: path.Ext(name)}
}

// NewGoFile returns a file that a rule can be applied to. Its points are package gobuild's job.
func NewGoFile(name string, text []byte) *File {
	return &File{Name: name, text: text, language: syntax.Go, extension: ".go"}
}

// Functions parses the file, once.
func (f *File) Functions() (_ []*syntax.Function, err error) {
	if f.parsed == nil {
		if f.parsed, err = syntax.Parse("source"+f.extension, f.text); err != nil {
			return nil, err
		}
	}
	return f.parsed.Functions, nil
}

func (f *File) isC() bool { return f.language == syntax.C || f.language == syntax.CPP }

func (f *File) insert(at int, text string) {
	f.edits = append(f.edits, edit{start: at, end: at, open: text})
}

func (f *File) wrap(start, end int, before, after string) {
	f.edits = append(f.edits, edit{start: start, end: end, open: before, close: after})
}

func (f *File) lineAt(offset int) int { return 1 + bytes.Count(f.text[:offset], []byte("\n")) }

// Count adds the call that counts a point before one of the file's statements, whose form is not Closed.
func (f *File) Count(s *syntax.Statement, point int) {
	call := fmt.Sprintf(dialects[f.language].hit, point)
	switch s.Form {
	case syntax.Guarded:
		f.wrap(s.Offset, s.End, "if ("+call+", 0) {} else ", "")
	case syntax.Braced:
		f.wrap(s.Offset, s.End, "{ "+call+"; ", " }")
	case syntax.Yielded:
		f.wrap(s.Offset, s.End, "{ "+call+"; yield ", " }")
	default:
		f.wrap(s.Offset, s.End, call+"; ", "")
	}
}

// Changed reports whether anything is to be added.
func (f *File) Changed() bool { return len(f.edits) > 0 }

// Text returns the file with all that was added.
func (f *File) Text() []byte {
	// Of the texts at one offset, those that close come first, then lone ones, then those that open.
	type piece struct {
		at, rank, nesting, order int
		text                     string
		skipTo                   int
	}
	var pieces []piece
	for i, e := range f.edits {
		switch {
		case e.cut:
			pieces = append(pieces, piece{at: e.start, rank: 3, skipTo: e.end})
		case e.inner != nil:
			pieces = append(pieces, piece{at: e.start, rank: 1, order: i, text: e.open + string(e.inner.Text()) + e.close})
		case e.start == e.end:
			pieces = append(pieces, piece{at: e.start, rank: 1, order: i, text: e.open})
		default:
			pieces = append(pieces, piece{e.start, 2, -e.end, i, e.open, 0}, piece{e.end, 0, -e.start, -i, e.close, 0})
		}
	}
	slices.SortFunc(pieces, func(a, b piece) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.rank, b.rank), cmp.Compare(a.nesting, b.nesting), cmp.Compare(a.order, b.order))
	})
	body := bytes.TrimPrefix(f.text, []byte("\uFEFF"))
	from := len(f.text) - len(body)
	out := bytes.Clone(f.text[:from])
	if f.isC() && f.host == nil && f.Changed() {
		out = append(out, f.prologue()...)
	}
	for _, p := range pieces {
		at := max(from, p.at)
		out, from = append(append(out, f.text[from:at]...), p.text...), max(at, p.skipTo)
	}
	return append(out, f.text[from:]...)
}

// relative returns the path from the file's folder to another file.
func (f *File) relative(name string) string {
	return strings.Repeat("../", strings.Count(path.Clean(f.Name), "/")) + name
}
