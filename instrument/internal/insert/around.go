package insert

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/syntax"
)

// originalPrefix goes before the name of a function whose body a hook has moved.
const originalPrefix = "conan_original_"

func (k *hook) write() error {
	f := k.file
	if f.isC() {
		f.needClient(k.function.Offset)
	}
	if k.statement != nil {
		return k.aroundStatement()
	}
	if f.language == syntax.Go {
		k.aroundGo()
		return nil
	}
	header := readHeader(f, k.function)
	switch {
	case f.language == syntax.Rust:
		k.aroundRust(header)
		return nil
	// A .h file may be compiled as C.
	case f.language == syntax.CPP && (f.extension != ".h" || k.function.Owner != "" || strings.Contains(header.result, "template")):
		k.aroundCPP()
		return nil
	case header.result == "" && f.language == syntax.Java:
		return errors.New("it is a constructor; name a statement in it")
	case header.result == "" || slices.Contains(header.names, "") || f.isC() && strings.ContainsRune(header.tail, '('):
		return errors.New("its parameters cannot be passed on; name a statement in it")
	case f.language == syntax.Java:
		k.aroundJava(header)
	default:
		k.aroundC(header)
	}
	return nil
}

func (k *hook) aroundStatement() error {
	f, s := k.file, k.statement
	code := string(f.text[s.Offset:s.End])
	switch {
	case s.Form == syntax.Closed || s.Form == syntax.Yielded:
		return errors.New("no code can stand before this statement")
	case k.after != "" && jump.MatchString(code):
		return errors.New(`nothing runs after this statement; name another, or the function alone, or add "when: before" to a send or receive`)
	}
	before, after := k.before+" ", " "+k.after
	if isValue := s == s.Block.Statements[len(s.Block.Statements)-1] && !strings.HasSuffix(code, ";"); isValue && f.language == syntax.Rust && k.after != "" {
		before, after = before+"let conan_result = ", "; "+k.after+" conan_result"
	}
	if f.language == syntax.Go && k.after != "" {
		after = ";" + after
	}
	if s.Form != syntax.Plain {
		before, after = "{ "+before, after+" }"
	}
	f.wrap(s.Offset, s.End, strings.TrimLeft(before, " "), strings.TrimRight(after, " "))
	return nil
}

var (
	jump    = regexp.MustCompile(`^(return|throw|break|continue|goto|yield)\b`)
	linkage = regexp.MustCompile(`\b(static|extern|inline)\b\s*`)
	access  = regexp.MustCompile(`\b(public|protected|private|default|final|synchronized)\b\s*|@[\w.]+\s*(\([^)]*\))?\s*`)
	isVoid  = regexp.MustCompile(`\bvoid$`)
	final   = regexp.MustCompile(`\bfinal\s+`)
	arrow   = regexp.MustCompile(`^->(.*?)(\bwhere\b.*)?$`)
)

// aroundC makes the function a wrapper, and moves its body to another. Macros hide returns, so
// there is no other way to run code on every way out.
func (k *hook) aroundC(h header) {
	original := originalPrefix + k.function.Name
	declaration := fmt.Sprintf("static %s %s(%s)", linkage.ReplaceAllString(h.result, ""), original, h.parameters)
	call := fmt.Sprintf("%s(%s); %s", original, strings.Join(h.names, ", "), k.after)
	if !isVoid.MatchString(h.result) {
		call = fmt.Sprintf("%s conan_result = %s return conan_result;", linkage.ReplaceAllString(h.result, ""), call)
	}
	// It goes ahead of any helper, which may call it.
	k.file.edits = slices.Insert(k.file.edits, 0, edit{start: k.function.Offset, end: k.function.Offset, open: declaration + "; "})
	k.file.insert(k.function.Body, fmt.Sprintf("{ %s %s } %s ", k.before, call, declaration))
}

// aroundJava moves the body too, so that a hook may assign to a parameter that the body's lambdas use.
func (k *hook) aroundJava(h header) {
	original := originalPrefix + k.function.Name
	call := fmt.Sprintf("%s(%s);", original, strings.Join(h.names, ", "))
	if !isVoid.MatchString(h.result) {
		call = "return " + call
	}
	if k.after != "" {
		call = fmt.Sprintf("try { %s } finally { %s }", call, k.after)
	}
	for _, match := range final.FindAllIndex(h.bare[h.opens:], -1) {
		start := k.function.Offset + h.opens + match[0]
		k.file.edits = append(k.file.edits, edit{start: start, end: start + len("final"), cut: true})
	}
	k.file.insert(k.function.Body, fmt.Sprintf("{ %s %s } private %s %s(%s) %s ", k.before, call, h.result, original, h.parameters, h.tail))
}

func (k *hook) aroundGo() {
	code := " " + k.before
	if k.after != "" {
		code += " defer func() { " + k.after + " }();"
	}
	k.file.insert(k.function.Body+1, code)
}

func (k *hook) aroundCPP() {
	code := " " + k.before
	if k.after != "" {
		code += " auto conan_after = [&] { " + k.after + " }; " +
			"struct conan_guard { decltype(conan_after) &run; ~conan_guard() { run(); } } conan_on_exit{conan_after};"
	}
	k.file.insert(k.function.Body+1, code)
}

func (k *hook) aroundRust(h header) {
	code := "{ "
	for _, name := range h.names {
		if name != "" {
			code += fmt.Sprintf("#[allow(unused)] let mut %[1]s = %[1]s; ", name)
		}
	}
	code += k.before + " "
	result := "()"
	if match := arrow.FindStringSubmatch(h.tail); match != nil {
		result = strings.TrimSpace(match[1])
	}
	if strings.Contains(result, "impl ") || result == "!" {
		result = "_"
	}
	switch after := "; " + k.after + " conan_result }"; {
	case k.after == "":
		k.file.wrap(k.function.Body, k.function.End, code, " }")
	case slices.Contains(strings.Fields(h.result), "async"):
		k.file.wrap(k.function.Body, k.function.End, code+"let conan_result: "+result+" = async ", ".await"+after)
	default:
		// A closure that can run only once may return what it borrows.
		once := "fn conan_once<R>(body: impl FnOnce() -> R) -> R { body() } let conan_result = conan_once::<" + result + ">(|| "
		k.file.wrap(k.function.Body, k.function.End, code+once, ")"+after)
	}
}
