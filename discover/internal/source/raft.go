package source

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A verdict says what a Go package's source is, whatever its import path.
type verdict int

const (
	noRaft verdict = iota
	// holdsRaft is a package that has a Raft among much else, as a server has.
	holdsRaft
	// isRaft is a package that is there to implement Raft, so all of its files count as protocol code.
	isRaft
)

var (
	voteMessage = regexp.MustCompile(`(?i)request_?vote|vote_?(req|resp|reply|args|granted)|msg_?vote|voted_?for`)
	termName    = regexp.MustCompile(`\bterm\b|Term\b`)
)

// judgePackage recognises a Raft by two signs: it defines the roles of follower and candidate, and it
// handles votes. A program that only uses a Raft library may show either sign, but seldom both.
func judgePackage(paths []string) verdict {
	var follower, candidate, votes, named bool
	var texts [][]byte
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil || len(text) > maxFileBytes {
			continue
		}
		texts = append(texts, text)
		// Most dependencies end here, unparsed.
		if !bytes.Contains(text, []byte("ollower")) && !bytes.Contains(text, []byte("OLLOWER")) {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution)
		if file == nil || ast.IsGenerated(file) {
			continue
		}
		named = named || NamedForConsensus(file.Name.Name)
		for _, name := range definedNames(file) {
			follower = follower || strings.Contains(name, "follower")
			candidate = candidate || strings.Contains(name, "candidate")
		}
	}
	if !follower || !candidate {
		return noRaft
	}
	withTerm := 0
	for _, text := range texts {
		votes = votes || voteMessage.Match(text)
		if (bytes.Contains(text, []byte("term")) || bytes.Contains(text, []byte("Term"))) && termName.Match(text) {
			withTerm++
		}
	}
	switch {
	case !votes:
		return noRaft
	case named || 3*withTerm >= len(texts):
		return isRaft
	}
	return holdsRaft
}

// definedNames returns, in lower case, a file's constants, variables and functions, and the strings that it assigns.
func definedNames(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			names = append(names, strings.ToLower(node.Name.Name))
		case *ast.ValueSpec:
			for _, name := range node.Names {
				names = append(names, strings.ToLower(name.Name))
			}
		case *ast.AssignStmt:
			if literal, ok := node.Rhs[0].(*ast.BasicLit); ok && !strings.Contains(literal.Value, " ") {
				names = append(names, strings.ToLower(literal.Value))
			}
		}
		return true
	})
	return names
}

// RaftPackages returns the listed files of each Go package that implements Raft.
func (l *Listing) RaftPackages() (found [][]File) {
	var folders []string
	files := map[string][]File{}
	for _, file := range l.Files {
		if folder := filepath.Dir(file.Path); file.Package != "" {
			folders, files[folder] = append(folders, folder), append(files[folder], file)
		}
	}
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		var paths []string
		for _, file := range files[folder] {
			paths = append(paths, file.Path)
		}
		if judgePackage(paths) != noRaft {
			found = append(found, files[folder])
		}
	}
	return found
}
