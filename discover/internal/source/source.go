// Package source decides which files a search covers, and reads them: the source under a folder, and
// the consensus libraries that its Go modules depend on. It never writes under that folder.
// It imports internal/syntax and the helpers under internal.
package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

// maxFileBytes bounds memory. Only tables and amalgamations are larger.
const maxFileBytes = 2 << 20

// A Scope says what to search. Its fields are those of discover.Request.
type Scope struct {
	Dir     string
	Env     []string
	Main    string
	Modules []string
	All     bool
	Trees   []artifact.Tree
}

// A File is one source file.
type File struct {
	Name    string // as a point names it
	Path    string
	Package string // the import path, for Go
	Library bool   // it belongs to a module named for consensus, or to a dependency's package that implements Raft
}

// A Skip is something that was not searched.
type Skip struct {
	File   string
	Line   int
	Reason string
}

// The reasons for leaving a file out by default.
const (
	Test      = "test"
	Generated = "generated"
	Vendored  = "vendored"
)

// Missing starts the reason for skipping a Go dependency that the go command could not get.
const Missing = "dependency not found"

// A Listing is the files in scope, sorted by name.
type Listing struct {
	Files     []File
	Skipped   []Skip
	scope     Scope
	withoutGo bool
}

// List finds the files in scope.
func List(ctx context.Context, scope Scope) (*Listing, error) {
	if len(scope.Trees) > 0 {
		return listTrees(ctx, scope)
	}
	dir, err := filepath.Abs(scope.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		_, err = os.ReadDir(dir)
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	if err != nil {
		return nil, exit.Inputf("cannot search %s: %w; give a folder of source code", scope.Dir, err)
	}
	scope.Dir = dir
	listing := &Listing{scope: scope}
	if scope.Main != "" {
		err = listing.addProgram(ctx)
	} else if err = listing.addFolder(ctx); err == nil {
		listing.addDependencies(ctx)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	slices.SortStableFunc(listing.Files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	listing.Files = slices.CompactFunc(listing.Files, func(a, b File) bool { return a.Name == b.Name })
	return listing, nil
}

func (l *Listing) addFolder(ctx context.Context) error {
	modules := moduleFinder{}
	return filepath.WalkDir(l.scope.Dir, func(file string, entry fs.DirEntry, err error) error {
		name, _ := l.relative(file)
		language, isSource := syntax.LanguageOf(name)
		switch {
		case err != nil:
			l.skip(name, "unreadable: "+errors.Unwrap(err).Error())
		case name == ".":
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case entry.IsDir():
			if reason := folderReason(file); reason != "" && !l.scope.All {
				l.skip(name+"/", reason)
				return filepath.SkipDir
			}
		case !isSource || strings.HasPrefix(entry.Name(), "."):
		case !entry.Type().IsRegular():
			l.skip(name, "a link or a special file")
		case language == syntax.Go && l.withoutGo:
		case language == syntax.Go:
			module := modules.around(filepath.Dir(file))
			l.add(File{Name: name, Path: file, Package: module.importPath(filepath.Dir(file)), Library: isConsensusModule(module.path)})
		default:
			l.add(File{Name: name, Path: file})
		}
		return ctx.Err()
	})
}

func (l *Listing) relative(file string) (string, bool) {
	name, err := filepath.Rel(l.scope.Dir, file)
	return filepath.ToSlash(name), err == nil && filepath.IsLocal(name)
}

func (l *Listing) skip(name, reason string) {
	l.Skipped = append(l.Skipped, Skip{File: name, Reason: reason})
}

func (l *Listing) add(file File) {
	switch base := path.Base(file.Name); {
	case !l.scope.All && testFile.MatchString(base):
		l.skip(file.Name, Test)
	case !l.scope.All && generatedFile.MatchString(base):
		l.skip(file.Name, Generated)
	default:
		l.Files = append(l.Files, file)
	}
}

var (
	testFolder = regexp.MustCompile(`(?i)^(tests?|testdata|testing|test_?utils?|unit_?tests?|.*[-_]tests?|(raft|http|io)test|` +
		`mocks?|benches|bench(marks?)?|fuzzy?|e2e)$`)
	vendorFolder    = regexp.MustCompile(`(?i)^(vendor|node_modules|third[-_]?party|3rd[-_]?party|_?deps|external)$`)
	generatedFolder = regexp.MustCompile(`^(generated([-_]sources)?|CMakeFiles)$`)
	testFile        = regexp.MustCompile(`^(tests?|testing|testutils?|mock)[._]|[_-](unit)?tests?\.|^Test[A-Z]|[a-z0-9]Tests?\.java$`)
	generatedFile   = regexp.MustCompile(`\.pb(-c|\.gw)?\.\w+$|[._]generated\.`)
	generatedHeader = regexp.MustCompile(`(?im)^\W*(//|/\*|\*|#).*(generated\b.*\bdo not (edit|modify)|@generated|auto-?generated (by|file))`)
)

func folderReason(dir string) string {
	switch name := filepath.Base(dir); {
	case testFolder.MatchString(name):
		return Test
	case vendorFolder.MatchString(name):
		return Vendored
	case generatedFolder.MatchString(name):
		return Generated
	case name == "target":
		if _, err := os.Stat(filepath.Join(dir, "CACHEDIR.TAG")); err == nil {
			return Generated
		}
	}
	return ""
}

// Read returns a file's bytes, or why it is not searched.
func (l *Listing) Read(file File) (text []byte, reason string) {
	if info, err := os.Stat(file.Path); err == nil && info.Size() > maxFileBytes {
		return nil, fmt.Sprintf("larger than the limit of %d MiB", maxFileBytes>>20)
	}
	text, err := os.ReadFile(file.Path)
	switch {
	case err != nil:
		return nil, "unreadable: " + errors.Unwrap(err).Error()
	case bytes.Count(text, []byte{0}) > len(text)/8:
		return nil, "binary or UTF-16; save it as UTF-8"
	case bytes.Count(text, []byte("\r")) > 2*bytes.Count(text, []byte("\n")):
		return nil, "its lines end in CR alone; save it with LF or CRLF"
	case !l.scope.All && generatedHeader.Match(text[:min(len(text), 2048)]):
		return nil, Generated
	}
	return text, ""
}
