// Package rules is the static discoverer's judgement: which statements change consensus state or meet
// a failure. It goes by the vocabulary and structure that implementations share, and names no library.
// It imports discover/syntax and discover/internal/source.
package rules

import (
	"path"
	"strings"

	"conan.example/conan/discover/internal/source"
	"conan.example/conan/discover/syntax"
)

// protocolMentions is how many different consensus words mark a file as part of the protocol.
const protocolMentions = 9

// A Match is a statement that a rule picked.
type Match struct {
	Statement *syntax.Statement
	Failure   bool
	Weight    float64
	Reason    string

	changes *concept
}

// A File is a source file with what is known around it.
type File struct {
	*syntax.File
	Name  string
	Facts map[int]source.Fact
	// Protocol says that the file implements consensus, rather than using it or serving it.
	Protocol bool

	mutators mutators
}

// NewFile decides whether a file is part of the protocol. A library file belongs to a module named for consensus.
func NewFile(name string, tree *syntax.File, library bool) *File {
	mentions := Mentions(tree.Functions...)
	base := path.Base(name)
	named := library || mentions > 0 && source.NamedForConsensus(name) ||
		mentions > 2 && tree.Language != syntax.Go && protocolFiles.in(name)
	return &File{File: tree, Name: name, Protocol: mentions >= protocolMentions || named && !plumbingFiles.in(base)}
}

type judge struct {
	*File
	function *syntax.Function
}

// Find returns the points of one of the file's functions, in source order.
func (f *File) Find(function *syntax.Function) []Match {
	j := judge{f, function}
	var matches []Match
	for _, statement := range function.Statements {
		if !statement.Site {
			continue
		}
		if match, ok := j.property(statement); ok {
			matches = append(matches, match)
		} else if match, ok := j.failure(statement); ok {
			matches = append(matches, match)
		} else if match, ok := j.unbraced(statement); ok {
			matches = append(matches, match)
		}
	}
	return matches
}

// Mentions counts the different words of a consensus protocol in the functions' code.
func Mentions(functions ...*syntax.Function) int {
	seen := wordSet{}
	note := func(text string) {
		for _, word := range words(text) {
			if protocolWords[word] {
				seen[strings.TrimSuffix(word, "s")] = true
			}
		}
	}
	for _, function := range functions {
		note(function.Name)
		for _, statement := range function.Statements {
			note(statement.Text)
		}
	}
	return len(seen)
}
