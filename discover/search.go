package discover

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/discover/internal/source"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/syntax"
)

// A Request says what to search. Nothing under Dir is written.
type Request struct {
	Dir string
	// Env is extra environment for the go command.
	Env []string
	// Main is an optional Go package pattern. With it, only the packages that it imports are searched.
	Main string
	// Modules are Go dependencies to search besides those that are named for a consensus protocol or hold a Raft.
	Modules []string
	// All keeps tests, generated files and vendored code.
	All bool
	// Trees, if any, are searched in place of Dir, for all languages but Go.
	Trees []artifact.Tree
}

// A Result is what a search found. Points are sorted by file and line.
type Result struct {
	Files     int              `json:"files"`
	Functions int              `json:"functions"`
	Points    []artifact.Point `json:"points"`
	Skipped   []Skip           `json:"skipped"`
	// Advice says why Static found no points, and what to do next. It is empty if there are points.
	Advice string `json:"advice,omitempty"`
	// Usage and Asked are set by WithModel.
	Usage *usage `json:"usage,omitempty"`
	Asked []Span `json:"asked,omitempty"`

	listing *source.Listing
	// unsettled is the code that a search with a model has no whole answer for.
	unsettled []Span
}

// A Skip is a folder (ending in a slash), a file or a part of one that was not searched.
type Skip struct {
	File   string `json:"file"`
	Line   int    `json:"line,omitempty"`
	Reason string `json:"reason"`
}

// Routine reports whether this is a test, a generated file or vendored code, rather than a loss.
func (s Skip) Routine() bool {
	return s.Reason == source.Test || s.Reason == source.Generated || s.Reason == source.Vendored
}

// search reads the files in scope a folder at a time, so that memory does not grow with the source.
// It calls visit for one file at a time, in no fixed order.
func search(ctx context.Context, request Request, visit func(*rules.File)) (Result, error) {
	listing, err := source.List(ctx, source.Scope(request))
	if err != nil {
		return Result{}, err
	}
	result := Result{Points: []artifact.Point{}, Skipped: []Skip{}, listing: listing}
	for _, skip := range listing.Skipped {
		result.Skipped = append(result.Skipped, Skip(skip))
	}
	folders := map[string][]source.File{}
	for _, file := range listing.Files {
		folder := filepath.Dir(file.Path)
		folders[folder] = append(folders[folder], file)
	}
	types := listing.Types()
	var mu sync.Mutex
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
	for _, files := range folders {
		group.Go(func() error {
			parsed, skipped := readFolder(ctx, listing, types, files)
			mu.Lock()
			defer mu.Unlock()
			result.Skipped = append(result.Skipped, skipped...)
			for _, file := range parsed {
				result.Files++
				result.Functions += len(file.Functions)
				visit(file)
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return Result{}, err
	}
	slices.SortFunc(result.Skipped, func(a, b Skip) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Reason, b.Reason))
	})
	result.Skipped = slices.Compact(result.Skipped)
	return result, nil
}

func readFolder(ctx context.Context, listing *source.Listing, types *source.Types, files []source.File) (parsed []*rules.File, skipped []Skip) {
	var facts map[string]map[int]source.Fact
	for _, file := range files {
		if ctx.Err() != nil {
			break
		}
		text, reason := listing.Read(file)
		if reason != "" {
			skipped = append(skipped, Skip{File: file.Name, Reason: reason})
			continue
		}
		tree, err := syntax.Parse(file.Name, text)
		if err != nil {
			skipped = append(skipped, Skip{File: file.Name, Reason: err.Error()})
			continue
		}
		for _, gap := range tree.Gaps {
			skipped = append(skipped, Skip{File: file.Name, Line: gap.Line, Reason: gap.Reason})
		}
		judged := rules.NewFile(file.Name, tree, file.Library)
		if file.Package != "" && (judged.Protocol || rules.Mentions(tree.Functions...) > 0) {
			if facts == nil {
				facts = types.Facts(filepath.Dir(file.Path))
			}
			judged.Facts = facts[file.Path]
		}
		parsed = append(parsed, judged)
	}
	rules.Link(parsed)
	return parsed, skipped
}

// pointAt names a site by its file, function and text, so that edits elsewhere leave the id alone.
func pointAt(file string, function *syntax.Function, site *syntax.Statement) artifact.Point {
	text := function.Source(site.Line)
	repeat := 0
	for _, other := range function.Statements {
		if other.Site && other.Line < site.Line && function.Source(other.Line) == text {
			repeat++
		}
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s\n%d\n%s\n%d", file, function.Owner, function.Name, function.Overload, text, repeat))
	return artifact.Point{ID: fmt.Sprintf("p%x", sum[:5]), File: file, Line: site.Line, Function: function.Name, Source: text}
}

func byPosition(a, b artifact.Point) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
}
