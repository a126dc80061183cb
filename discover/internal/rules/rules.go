// Package rules is the static discoverer's judgement: which statements change consensus state or meet
// a failure. It goes by the vocabulary and structure that implementations share, and names no library.
// It imports discover/syntax and discover/internal/source.
package rules

import (
	"strings"

	"conan.example/conan/discover/internal/source"
	"conan.example/conan/discover/syntax"
)

// A Match is a statement that a rule picked.
type Match struct {
	Statement *syntax.Statement
	Failure   bool
	Weight    float64
	Reason    string
}

// A Setting is what is known around a function.
type Setting struct {
	Language syntax.Language
	// Protocol says that the file implements consensus, rather than using it.
	Protocol bool
	Facts    map[int]source.Fact
}

type judge struct {
	Setting
	function *syntax.Function
}

// Find returns a function's points in source order.
func Find(function *syntax.Function, setting Setting) []Match {
	j := judge{setting, function}
	var matches []Match
	for _, statement := range function.Statements {
		if !statement.Site {
			continue
		}
		if match, ok := j.property(statement); ok {
			matches = append(matches, match)
		} else if match, ok := j.failure(statement); ok {
			matches = append(matches, match)
		}
	}
	return matches
}

// Mentions counts the different words of a consensus protocol in the functions' code.
func Mentions(functions ...*syntax.Function) int {
	seen := wordSet{}
	for _, function := range functions {
		note := func(text string) {
			for _, word := range words(text) {
				if protocolWords[word] {
					seen[strings.TrimSuffix(word, "s")] = true
				}
			}
		}
		note(function.Name)
		for _, statement := range function.Statements {
			note(statement.Text)
		}
	}
	return len(seen)
}
