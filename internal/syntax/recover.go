package syntax

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// An outline is a function found by its brackets alone, as a second opinion on the grammar.
type outline struct {
	name, owner      string
	start, body, end int // end is 0 if the body never closes
}

var (
	cHeader = regexp.MustCompile(`(?:(\w+)::)?(~?[A-Za-z_]\w*|operator\s*[^\w\s(]+)\s*\(`)
	headers = map[Language]*regexp.Regexp{
		C: cHeader, CPP: cHeader, Java: cHeader,
		Go:   regexp.MustCompile(`(?m)^func\s*(?:\((?:\w+\s+)?\*?(\w+)[^)]*\))?\s*(\w+)\s*[(\[]`),
		Rust: regexp.MustCompile(`\bfn\s+()(\$?\w+)\s*[(<]`),
	}
	// cTail is what may stand between the parameters and the body.
	cTail = regexp.MustCompile(`^(\s|&|\b(const|volatile|override|final|try)\b|\b(noexcept|throw|__attribute__|[A-Z][A-Z_0-9]+)\b(\s*\(.*\))?|` +
		`throws[\w\s,.]+|(->|requires\b|:[^:])(?s:.*))*$`)
	opensType = regexp.MustCompile(`\b(namespace|new|record)\s+[\w.\s]*$|\b(class|struct|enum|union)\s+$|[=@.]\s*$`)
	keywords  = []string{"if", "for", "while", "switch", "catch", "return", "sizeof", "synchronized", "try", "decltype", "__attribute__"}
	standIns  = map[Language][2]string{
		C: {"void f()", ""}, CPP: {"void f()", ""}, Go: {"func f()", "\n"}, Rust: {"fn f()", ""}, Java: {"class C{C()", "}"},
	}
)

// outlines finds the outermost functions in a skeleton.
func outlines(language Language, bare []byte) []outline {
	var found []outline
	closing := matchBrackets(bare)
	past := 0
	for _, match := range headers[language].FindAllSubmatchIndex(bare, -1) {
		o := outline{name: string(bare[match[4]:match[5]]), start: match[0]}
		if o.start < past || slices.Contains(keywords, o.name) {
			continue
		}
		if match[2] >= 0 {
			o.owner = string(bare[match[2]:match[3]])
		}
		parameters := match[1] - 1
		if o.body = bodyAfter(language, bare, parameters, closing); o.body == 0 {
			continue
		}
		if headers[language] == cHeader && (!cTail.Match(bare[closing[parameters]:o.body]) || opensType.Match(bare[max(0, o.start-60):o.start])) {
			continue
		}
		o.end = closing[o.body]
		found, past = append(found, o), o.end
	}
	return found
}

// matchBrackets maps each opening bracket's offset to the offset past its partner.
func matchBrackets(bare []byte) map[int]int {
	closing := map[int]int{}
	var stacks [3][]int
	for at, b := range bare {
		if kind := strings.IndexByte("([{", b); kind >= 0 {
			stacks[kind] = append(stacks[kind], at)
		} else if kind := strings.IndexByte(")]}", b); kind >= 0 && len(stacks[kind]) > 0 {
			top := len(stacks[kind]) - 1
			closing[stacks[kind][top]], stacks[kind] = at+1, stacks[kind][:top]
		}
	}
	return closing
}

// bodyAfter returns the offset of the brace that opens the body, or 0 for a mere declaration or call.
func bodyAfter(language Language, bare []byte, parameters int, closing map[int]int) int {
	const longestHeader = 4096
	initialisers := false
	for at := parameters; at < min(len(bare), parameters+longestHeader); at++ {
		switch b := bare[at]; {
		case b == ';' || b == '}' || b == ')' || b == '\n' && language == Go:
			return 0
		case b == ':':
			initialisers = language == CPP && bare[at-1] != ':' && !bytes.HasPrefix(bare[at:], []byte("::")) || initialisers
		case b == '{' && !isTypeOrValue(language, bytes.TrimSpace(bare[parameters:at]), initialisers):
			return at
		case b == '(' || b == '[' || b == '{':
			if closing[at] == 0 {
				return 0
			}
			at = closing[at] - 1
		}
	}
	return 0
}

// isTypeOrValue reports whether a brace after header is Go's "interface{}" or C++'s ": member{1}".
func isTypeOrValue(language Language, header []byte, initialisers bool) bool {
	ends := func(suffix string) bool { return bytes.HasSuffix(header, []byte(suffix)) }
	return language == Go && (ends("interface") || ends("struct")) || initialisers && !ends(")") && !ends("}")
}

// recoverLost reads again, alone, each function that the grammar missed or got wrong. Macros and
// preprocessor branches are the usual causes. What cannot be read even so becomes a gap.
func (s *splitter) recoverLost() error {
	language := s.file.Language
	bare := bytes.Clone(s.bare)
	if bare == nil {
		bare = Skeleton(language, s.text)
	}
	plain := bytes.Clone(s.text)
	if language == C || language == CPP {
		for offset, macro := range withoutDirectives(plain, bare) {
			s.noteMacro(offset, macro)
		}
	}
	for _, o := range outlines(language, bare) {
		if s.isSettled(o) {
			s.correctName(o)
			continue
		}
		if o.end == 0 {
			s.gap(s.lineAt(o.start), o.name+": its braces do not close")
			continue
		}
		before, after := standIns[language][0], standIns[language][1]
		root, err := parse(language, slices.Concat([]byte(before), plain[o.body:o.end], []byte(after)), o.body-len(before), s.lineAt(o.body))
		if err != nil {
			return err
		}
		body := root.find("block", "compound_statement", "constructor_body")
		if body == nil || body.start != o.body || body.end > o.end {
			s.gap(s.lineAt(o.start), o.name+": the grammar cannot read it")
			continue
		}
		again := definition{name: o.name, owner: o.owner, line: s.lineAt(o.start), endLine: s.lineAt(o.end - 1), start: o.start, body: body}
		if at := slices.IndexFunc(s.definitions, func(d definition) bool { return d.body.start == o.body }); at >= 0 {
			if first := s.definitions[at]; first.body.end == o.end && first.body.broken <= body.broken {
				continue
			}
			again.header, again.owner = s.definitions[at].header, s.definitions[at].owner
		}
		s.definitions = append(slices.DeleteFunc(s.definitions, func(d definition) bool { return d.body.start < o.end && o.body < d.body.end }), again)
	}
	return nil
}

// isSettled reports whether the outline lies in a test, or in a function that the grammar read without error.
func (s *splitter) isSettled(o outline) bool {
	inside := func(n *node) bool { return n.start <= o.body && o.body < n.end }
	return slices.ContainsFunc(s.tests, inside) || slices.ContainsFunc(s.definitions, func(d definition) bool {
		return d.body.broken == 0 && (d.body.start == o.body || inside(d.body) && o.end != 0 && o.end <= d.body.end && s.file.Language != CPP)
	})
}

// correctName undoes the grammar's reading of "f() LOCKED(mu) {" as a function named LOCKED.
func (s *splitter) correctName(o outline) {
	for i := range s.definitions {
		if d := &s.definitions[i]; d.body.start == o.body && d.name == strings.ToUpper(d.name) {
			d.name, d.owner, d.line = o.name, cmp.Or(o.owner, d.owner), min(d.line, s.lineAt(o.start))
		}
	}
}

var macroHead = regexp.MustCompile(`^\s*#\s*define\s+\w+(\([^)]*\))?`)

func (s *splitter) noteMacro(offset int, macro []byte) {
	body := bytes.ReplaceAll(macro[len(macroHead.Find(macro)):], []byte(`\`), []byte(" "))
	if len(outlines(s.file.Language, body)) > 0 && !bytes.HasPrefix(bytes.TrimSpace(body), []byte("do")) {
		s.gap(s.lineAt(offset), "a function inside a macro definition")
	}
}

func (s *splitter) lineAt(offset int) int { return 1 + bytes.Count(s.text[:offset], []byte("\n")) }

func (s *splitter) gap(line int, reason string) { s.file.Gaps = append(s.file.Gaps, Gap{line, reason}) }
