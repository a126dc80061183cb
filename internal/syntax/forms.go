package syntax

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// A Form says how a call can be put before a statement without changing what the code means.
type Form int

// The forms.
const (
	// Closed: it cannot.
	Closed Form = iota
	// Plain: as a statement of its own.
	Plain
	// Guarded: as "if (call, 0) {} else", in C and C++. Braces would be wrong around a macro that
	// expands to several statements, or to an "if" that a later "else" belongs to.
	Guarded
	// Braced: inside new braces around the statement.
	Braced
	// Yielded: inside new braces, with "yield" before the value of a Java switch's arm.
	Yielded
)

var (
	// continuation starts what the grammar took for a statement, but is the rest of an earlier one.
	continuation = regexp.MustCompile(`^(?:(?:else|catch|finally)\b|while\s*\([^;{]*\)\s*;|[.?,)])`)
	// compileTime marks a function or a declaration that the compiler itself may have to run.
	compileTime = map[Language]*regexp.Regexp{
		C:    regexp.MustCompile(`\bnaked\b`),
		CPP:  regexp.MustCompile(`(?i)const(expr|eval|init)|\bnaked\b`),
		Rust: regexp.MustCompile(`\bconst\s+(\w+\s+)*fn\b`),
	}
)

func (r *bodyReader) formOf(n *node, block *Block, braced bool) Form {
	language := r.file.Language
	switch {
	case n.is("ERROR", "explicit_constructor_invocation", "inner_attribute_item") || n.start < r.constantUntil:
		return Closed
	case language == Go && !braced:
		return Closed
	case language == Go:
		return Plain
	case continuation.Match(r.bare[n.start:n.end]):
		return Closed
	case language == C || language == CPP:
		return r.formInC(n, braced)
	case braced && strings.IndexByte(";{}:", r.byteBefore(n.start)) >= 0:
		return Plain
	case braced || n.broken > 0 || r.byteBefore(n.start) == ']': // the call would take over a Rust attribute
		return Closed
	case language == Java && block.Kind == Case && r.valued && !n.is("throw_statement"):
		return Yielded
	}
	return Braced
}

func (r *bodyReader) formInC(n *node, braced bool) Form {
	before := r.byteBefore(n.start)
	// Such as CATCH(e) { ... }, which may expand to the rest of the statement before it.
	macroWithBody := n.is("function_definition") || n.is("expression_statement", "declaration") && r.bare[n.end-1] != ';'
	switch {
	case before == '}' && macroWithBody, r.inDirective(n.start), !r.startsStatement(n, before):
		return Closed
	case braced && strings.IndexByte(";{}:", before) >= 0:
		return Plain
	case isBlock(n) || !strings.HasSuffix(n.kind, "_statement"):
		return Closed
	}
	return Guarded
}

// Before a statement may stand the end of another, a brace, a label, a condition, "else" or "do".
const endsOfLeads = ";{}:)eo"

var label = regexp.MustCompile(`(\bcase\b[^?]*|(^|[;{}:)]|\belse|\n)\s*\w+\s*):$`)

// startsStatement checks the grammar by the brackets and the text around n. After a macro that it
// cannot read, the grammar may take any piece of an expression for a statement.
func (r *bodyReader) startsStatement(n *node, before byte) bool {
	rest := r.bare[n.start:]
	lead := bytes.TrimRight(r.bare[:n.start], space)
	_, pastDirective := r.afterDirective[len(lead)]
	lead = lead[max(0, bytes.LastIndexAny(lead, ";{}")):]
	switch end := bytes.IndexAny(rest, ";}"); {
	case strings.IndexByte(endsOfLeads, before) < 0, end <= 0:
		return false
	case rest[end] != ';' && bytes.IndexByte(r.bare[n.start:n.end], ';') < 0: // an item of an initialiser
		return false
	case pastDirective:
	case before == ':' && (!label.Match(lead) || bytes.IndexByte(lead, '?') >= 0),
		before == 'e' && !bytes.HasSuffix(lead, []byte("else")), before == 'o' && !bytes.HasSuffix(lead, []byte("do")):
		return false
	}
	depth := 0
	for at := n.start - 1; at >= 0; at-- {
		switch b := r.bare[at]; b {
		case ')', ']', '}':
			depth++
		case '(', '[', '{':
			if depth--; depth < 0 {
				return b == '{'
			}
		}
	}
	return false
}

// noteConstant closes the statements inside n, if they are evaluated at compile time.
func (r *bodyReader) noteConstant(n *node) {
	constant := n.is("const_item", "static_item", "const_block", "enum_item", "static_assert_declaration") ||
		r.file.Language == Rust && (n.is("type_arguments") || n.field == "length")
	if n.is("declaration", "function_definition", "function_item") {
		header, _, _ := bytes.Cut(r.bare[n.start:n.end], []byte("{"))
		constant = r.atCompileTime(header)
	}
	if constant {
		r.constantUntil = max(r.constantUntil, n.end)
	}
}

func (r *bodyReader) atCompileTime(header []byte) bool {
	marker := compileTime[r.file.Language]
	return marker != nil && marker.Match(header)
}

// pragma stands for a #pragma line, which may be bound to the statement after it.
const pragma = '#'

// byteBefore returns the last byte of code before offset. Where that depends on the preprocessor, it
// returns one that leaves a statement open, if any branch does.
func (s *splitter) byteBefore(offset int) byte {
	end := len(bytes.TrimRight(s.bare[:offset], space))
	if last, ok := s.afterDirective[end]; ok {
		return last
	}
	if end == 0 {
		return ';'
	}
	return s.bare[end-1]
}

const space = " \t\r\n\f\v"

// followDirectives notes, for the end of each directive, what byteBefore must return there.
func (s *splitter) followDirectives() {
	// skipped is what stands before the #endif when no branch is taken.
	type conditional struct{ entry, exit, skipped byte }
	either := func(a, b byte) byte {
		if strings.IndexByte(";{}:", a) >= 0 {
			return b
		}
		return a
	}
	var stack []conditional
	s.afterDirective = map[int]byte{}
	s.directives = directive.FindAllSubmatchIndex(s.bare, -1)
	for _, match := range s.directives {
		last := s.byteBefore(match[0])
		switch word := string(s.bare[match[2]:match[3]]); {
		case word == "pragma":
			last = pragma
		case strings.HasPrefix(word, "if"):
			stack = append(stack, conditional{entry: last, exit: ';', skipped: last})
		case len(stack) > 0 && strings.HasPrefix(word, "el"):
			top := &stack[len(stack)-1]
			if top.exit, last = either(top.exit, last), top.entry; word == "else" {
				top.skipped = ';'
			}
		case len(stack) > 0 && word == "endif":
			top := stack[len(stack)-1]
			last, stack = either(top.skipped, either(top.exit, last)), stack[:len(stack)-1]
		}
		s.afterDirective[len(bytes.TrimRight(s.bare[:match[1]], space))] = last
	}
}

func (s *splitter) inDirective(offset int) bool {
	return slices.ContainsFunc(s.directives, func(match []int) bool { return match[0] <= offset && offset < match[1] })
}

// headerStart goes back from a C or C++ function to the start of its result type or template line.
func (s *splitter) headerStart(offset int) int {
	start := offset
	for at, lineEnds := offset-1, 0; at >= 0 && lineEnds < 2; at-- {
		_, endsDirective := s.afterDirective[at+1]
		switch b := s.bare[at]; {
		case endsDirective || b == ';' || b == '{' || b == '}':
			return start
		case b == '\n':
			lineEnds++
		case strings.IndexByte(space, b) < 0:
			start, lineEnds = at, 0
		}
	}
	return start
}
