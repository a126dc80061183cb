package insert

import (
	"regexp"
	"strings"

	"conan.example/conan/internal/syntax"
)

// A header is what stands before a function's body. It is read as text, because a macro among the
// parameters is enough to mislead the grammar.
type header struct {
	// result is all before the name, but for Java's annotations and access.
	result, parameters, tail string
	// names has "" for a parameter that has no plain name.
	names []string
	// opens is the offset of the parameters in bare, which is the header without comments and literals.
	bare  []byte
	opens int
}

var (
	pointerName = regexp.MustCompile(`\(\s*\*\s*(?:const\s+)?(\w+)\s*\)`)
	lastName    = regexp.MustCompile(`[\s*&>\].](\w+)\s*(?:\[[^\]]*\]\s*)*$`)
	attribute   = regexp.MustCompile(`__attribute__\s*\(\(.*\)\)`)
	rustName    = regexp.MustCompile(`^([a-z]\w*)\s*:[^:]`)
)

func readHeader(f *File, function *syntax.Function) (h header) {
	h.bare = syntax.Skeleton(f.language, f.text[function.Offset:function.Body])
	text := func(from, to int) string { return strings.Join(strings.Fields(string(h.bare[from:to])), " ") }
	name := regexp.MustCompile(`\b` + regexp.QuoteMeta(function.Name) + `\s*[(<]`).FindIndex(h.bare)
	if name == nil {
		return h
	}
	h.result, h.opens = text(0, name[0]), name[1]-1
	if f.language == syntax.Java {
		h.result = access.ReplaceAllString(h.result+" ", "")
		h.result = strings.TrimSpace(h.result)
	}
	if h.bare[h.opens] == '<' {
		_, h.opens = splitList(h.bare, h.opens)
	}
	parameters, end := splitList(h.bare, h.opens)
	h.parameters, h.tail = strings.Join(parameters, ", "), text(end, len(h.bare))
	for _, parameter := range parameters {
		if parameter != "void" && parameter != "" {
			h.names = append(h.names, parameterName(f.language, parameter))
		}
	}
	return h
}

// splitList returns the items in the brackets that open at the offset, and the offset past them.
func splitList(bare []byte, opens int) (items []string, end int) {
	depth, from := 0, opens+1
	for at := opens; at < len(bare); at++ {
		switch b := bare[at]; {
		case b == '(' || b == '[' || b == '<':
			depth++
		case b == ')' || b == ']' || b == '>' && bare[at-1] != '-':
			depth--
		}
		if at >= from && (depth == 0 || depth == 1 && bare[at] == ',') {
			items, from = append(items, strings.Join(strings.Fields(string(bare[from:at])), " ")), at+1
			if depth == 0 {
				break
			}
		}
	}
	return items, min(from, len(bare))
}

func parameterName(language syntax.Language, parameter string) string {
	patterns := []*regexp.Regexp{pointerName, lastName}
	if language == syntax.Rust {
		patterns = []*regexp.Regexp{rustName}
	}
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(attribute.ReplaceAllString(parameter, "")); match != nil && (language != syntax.Rust || match[1] != "self") {
			return match[1]
		}
	}
	return ""
}
