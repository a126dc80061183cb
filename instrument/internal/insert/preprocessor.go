package insert

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"conan.example/conan/internal/syntax"
)

// ClientFolder is where the clients lie, from the folder that files' names start at.
const ClientFolder = "../client"

// The call is declared without the client's header, since any system header before a C file's own
// feature macros would turn them off. The warnings are those that an added call can set off.
const declaration = `#ifndef CONAN_HIT_DECLARED
#define CONAN_HIT_DECLARED
#pragma GCC diagnostic ignored "-Wdangling-else"
#pragma GCC diagnostic ignored "-Wmisleading-indentation"
#pragma GCC diagnostic ignored "-Wredundant-decls"
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wreturn-type"
#ifdef __cplusplus
extern "C"
#else
#pragma GCC diagnostic ignored "-Wdeclaration-after-statement"
#endif
void conan_hit(int);
#endif
`

func (f *File) prologue() string {
	if f.hooked && f.language == syntax.CPP {
		// A function may stand in a class or a namespace, where no header can be included.
		return declaration + f.includes() + "#line 1\n"
	}
	return declaration + "#line 1\n"
}

func (f *File) includes() string {
	return fmt.Sprintf("#include %q\n", f.relative(ClientFolder+"/c/conan.h"))
}

// needClient makes the client's header visible from offset on.
func (f *File) needClient(offset int) {
	f.hooked = true
	if f.language == syntax.C && f.host == nil {
		f.insertLines(offset, f.includes())
	}
}

var conditional = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(if|el|endif)(?:\\\r?\n|.)*`)

// insertLines adds whole lines to C or C++, and sets the line number back after them.
func (f *File) insertLines(offset int, lines string) {
	add := func(at int, text string) {
		if !slices.Contains(f.edits, edit{start: at, end: at, open: text}) {
			f.insert(at, text)
		}
	}
	restore := func(at int) string { return fmt.Sprintf("#line %d\n", f.lineAt(at)) }
	add(offset, "\n"+lines+restore(offset))
	// In a branch that the preprocessor skips, the lines count and the #line does not.
	depth := 0
	bare := syntax.Skeleton(f.language, f.text)[offset:]
	for _, match := range conditional.FindAllSubmatchIndex(bare, -1) {
		next := min(offset+match[1]+1, len(f.text))
		switch word := string(bare[match[2]:match[3]]); {
		case word == "if":
			depth++
		case depth == 0 && next < len(f.text) && !opensComment(f.text[offset+match[0]:next]):
			add(next, "\n"+restore(next))
		case depth > 0 && word == "endif":
			depth--
		}
	}
}

func opensComment(line []byte) bool {
	return bytes.LastIndex(line, []byte("/*")) > bytes.LastIndex(line, []byte("*/"))
}
