// Package rules is the static discoverer's judgement: which statements change consensus state or meet
// a failure. It goes by the vocabulary and structure that implementations share, and names no library.
// It imports internal/syntax and discover/internal/source.
package rules

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/discover/internal/source"
	"conan.example/conan/internal/syntax"
)

// So many different consensus words mark a file as part of the protocol: by themselves, or with another sign.
const (
	manyMentions = 9
	someMentions = 3
)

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

	aside    bool // it is named for plumbing, or lies among tools and examples
	mutators mutators
}

// sideFolder holds programs that use a system rather than being it.
var sideFolder = regexp.MustCompile(`(?i)(examples?|ctl|utl|\b(tools?|cli|shell))/`)

// NewFile decides whether a file is part of the protocol. A library file belongs to a module named for consensus.
func NewFile(name string, tree *syntax.File, library bool) *File {
	mentions, speaking := Mentions(tree.Functions...), 0
	for _, function := range tree.Functions {
		speaking += min(1, Mentions(function))
	}
	file := &File{File: tree, Name: name, aside: sideFolder.MatchString(name) || plumbingFiles.in(path.Base(name))}
	if file.aside {
		file.Protocol = mentions >= 2*manyMentions && !sideFolder.MatchString(name)
		return file
	}
	file.Protocol = library || mentions >= manyMentions ||
		mentions > 0 && source.NamedForConsensus(path.Base(name)) || mentions > 1 && source.NamedForConsensus(name) ||
		mentions >= someMentions && (2*speaking >= len(tree.Functions) || protocolFiles.in(name))
	return file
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

// CouldMatter reports whether a function is worth a closer look than these rules can give it: it is part of the
// protocol, or it uses one of the protocol's words outside a tool or an example.
func (f *File) CouldMatter(function *syntax.Function) bool {
	if f.Protocol {
		return true
	}
	if sideFolder.MatchString(f.Name) {
		return false
	}
	return Mentions(function) > 0 || topicWords.in(function.Owner+" "+function.Name) ||
		slices.ContainsFunc(function.Statements, func(s *syntax.Statement) bool { return topicWords.in(s.Text) })
}

// Mentions counts the different words of a consensus protocol in the functions' code.
func Mentions(functions ...*syntax.Function) int {
	seen := wordSet{}
	note := func(text string) {
		for _, word := range Words(text) {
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
