package syntax

import (
	"bytes"
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// The grammar knows new(Type) but not Go 1.26's new(expression). Under another name, that is a plain call.
var goNew = regexp.MustCompile(`\bnew\((\[|(map|chan|func|struct|interface)\b)?`)

// readable returns a copy of source that the grammar can read. Every repair keeps each byte in its place.
func readable(language Language, source []byte) []byte {
	text := bytes.Clone(source)
	if bytes.HasPrefix(text, []byte(byteOrderMark)) {
		blank(text[:len(byteOrderMark)])
	}
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			text[at] = '_'
		}
		at += size
	}
	if language == Go && bytes.Contains(text, []byte("new(")) {
		for _, match := range goNew.FindAllSubmatchIndex(text, -1) {
			if match[2] < 0 {
				text[match[0]] = 'N'
			}
		}
	}
	return text
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

const (
	comments   = `//[^\n]*|/\*(?s:.*?)\*/`
	characters = `'(?:\\[^'\n]{1,10}|\\'|[^'\\\n])'`
	oneLine    = `"(?:\\(?s:.)|\\\r\n|[^"\\\n])*"`
)

var (
	cLiterals = regexp.MustCompile(comments + `|` + characters + `|\bR"\w*\((?s:.*?)\)\w*"|` + oneLine)
	literals  = map[Language]*regexp.Regexp{
		C: cLiterals, CPP: cLiterals,
		Go:   regexp.MustCompile(comments + `|` + characters + "|`[^`]*`|" + oneLine),
		Java: regexp.MustCompile(comments + `|` + characters + `|"""(?s:.*?)"""|` + oneLine),
		Rust: regexp.MustCompile(comments + `|` + characters + `|\bb?r#+"(?s:.*?)"#+|\bb?r"[^"]*"|"(?:\\(?s:.)|[^"\\])*"`),
	}
	directive = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(\w*)(?:\\\r?\n|.)*`)
)

// Skeleton blanks comments and literals, so that the brackets left are the code's own.
func Skeleton(language Language, text []byte) []byte {
	bare := bytes.Clone(text)
	for _, match := range literals[language].FindAllIndex(text, -1) {
		blank(bare[match[0]:match[1]])
	}
	return bare
}

// OneLine returns code without its comments and line ends.
func OneLine(language Language, code string) string {
	if language == Go {
		return oneGoLine(code)
	}
	var lines []string
	for line := range strings.Lines(literals[language].ReplaceAllStringFunc(code, func(literal string) string {
		if literal[0] == '/' {
			return " "
		}
		return literal
	})) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, " ")
}

// oneGoLine writes out the semicolons that Go's line ends stand for, but for the last.
func oneGoLine(code string) string {
	var words []string
	var source scanner.Scanner
	source.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for _, kind, text := source.Scan(); kind != token.EOF; _, kind, text = source.Scan() {
		if kind.IsOperator() {
			text = kind.String()
		}
		words = append(words, text)
	}
	return strings.TrimSuffix(strings.Join(words, " "), " ;")
}

// withoutDirectives blanks the preprocessor's lines in both the text and its skeleton, and returns the macro
// definitions. Of branches that each open a bracket, such as two headers for one body, it keeps the first.
func withoutDirectives(text, bare []byte) (macros map[int][]byte) {
	macros = map[int][]byte{}
	type conditional struct {
		from      int
		unwelcome bool
	}
	var stack []conditional
	for _, match := range directive.FindAllSubmatchIndex(bare, -1) {
		start, end := match[0], match[1]
		switch word := string(bare[match[2]:match[3]]); {
		case word == "define":
			macros[start] = bytes.Clone(bare[start:end])
		case word == "if" || word == "ifdef" || word == "ifndef":
			stack = append(stack, conditional{from: end})
		case len(stack) > 0 && (word == "else" || word == "elif" || word == "endif"):
			top := &stack[len(stack)-1]
			branch := bare[top.from:start]
			if top.unwelcome && !isBalanced(branch) {
				start = top.from
			}
			*top = conditional{from: end, unwelcome: top.unwelcome || !isBalanced(branch)}
			if word == "endif" {
				stack = stack[:len(stack)-1]
			}
		}
		blank(text[start:end])
		blank(bare[start:end])
	}
	return macros
}

func isBalanced(bare []byte) bool {
	count := func(b byte) int { return bytes.Count(bare, []byte{b}) }
	return count('{') == count('}') && count('(') == count(')') && !bytes.HasSuffix(bytes.TrimSpace(bare), []byte(")"))
}
