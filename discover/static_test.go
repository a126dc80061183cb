package discover

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func unpack(t *testing.T, archive string) string {
	dir := t.TempDir()
	for _, file := range txtar.Parse([]byte(archive)).Files {
		write(t, filepath.Join(dir, file.Name), string(file.Data))
	}
	return dir
}

func positions(points []artifact.Point) []string {
	var all []string
	for _, point := range points {
		all = append(all, fmt.Sprintf("%s:%d", point.File, point.Line))
	}
	return all
}

func TestStaticFindsTheMarkedLinesInEveryLanguage(t *testing.T) {
	archive := string(must(os.ReadFile("testdata/languages.txtar")))
	want := map[string]string{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if _, category, ok := strings.Cut(line, "// want "); ok {
				want[fmt.Sprintf("%s:%d", file.Name, i+1)] = category
			}
		}
	}
	for _, point := range must(Static(t.Context(), Request{Dir: unpack(t, archive)})).Points {
		at := fmt.Sprintf("%s:%d", point.File, point.Line)
		if want[at] != string(point.Category) || point.Weight < 1 || point.Weight > 10 {
			t.Errorf("unwanted point %+v", point)
		}
		delete(want, at)
	}
	if len(want) > 0 {
		t.Errorf("missed %v", want)
	}
}

const workspace = `
-- app/go.work --
go 1.26

use .

replace example.test/tinyraft => ../library
replace example.test/engine => ../engine
-- app/go.mod --
module example.test/app

go 1.26

require (
	example.test/engine v1.0.0
	example.test/tinyraft v1.0.0
)
-- app/main.go --
package main

import (
	_ "example.test/engine"
	_ "example.test/tinyraft"
)

var s struct{ term int }

func main() { s.term = "does not compile" }
-- app/unused/unused.go --
package unused

func (n *node) f() { n.term++ }
-- library/go.mod --
module example.test/tinyraft
-- library/raft.go --
package tinyraft

import _ "example.test/tinyraft/inner"

func (n *node) f() { n.term++ }
-- library/inner/inner.go --
package inner

func (n *node) f() { n.commit++ }
-- engine/go.mod --
module example.test/engine
-- engine/engine.go --
package engine

func (n *node) f() { n.term++ }
`

func snapshot(dir string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path)
		files[path] = string(text)
		return nil
	})
	return files
}

func TestStaticFollowsTheConsensusLibraryAndWritesNothing(t *testing.T) {
	root := unpack(t, workspace)
	before := snapshot(root)
	library := []string{"example.test/tinyraft/inner/inner.go:3", "example.test/tinyraft/raft.go:5", "main.go:10"}
	for name, test := range map[string]struct {
		request Request
		want    []string
	}{
		"folder":  {Request{}, append(slices.Clone(library), "unused/unused.go:3")},
		"program": {Request{Main: "."}, library},
		"module":  {Request{Main: ".", Modules: []string{"example.test/engine"}}, append([]string{"example.test/engine/engine.go:3"}, library...)},
	} {
		test.request.Dir, test.request.Env = filepath.Join(root, "app"), []string{"GOPROXY=off", "GOFLAGS=-mod=mod"}
		if got := positions(must(Static(t.Context(), test.request)).Points); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
	if !maps.Equal(before, snapshot(root)) {
		t.Error("the checkout changed")
	}
}

func TestStaticNamesALibraryThatItCannotGet(t *testing.T) {
	request := Request{Dir: filepath.Join(unpack(t, workspace), "app"), Env: []string{"GOPROXY=off", "GOWORK=off"}}
	result := must(Static(t.Context(), request))
	if len(result.Points) != 2 || len(result.Skipped) != 1 || result.Skipped[0].File != "example.test/tinyraft/" || result.Skipped[0].Routine() {
		t.Errorf("got %+v", result)
	}
	request.Main = "./nowhere"
	if _, err := Static(t.Context(), request); exit.Code(err) != exit.BadInput {
		t.Errorf("an unknown main package gave %v", err)
	}
}

func TestIDsSurviveUnrelatedEdits(t *testing.T) {
	dir := t.TempDir()
	ids := func(text string) (all []string) {
		write(t, filepath.Join(dir, "a.c"), text)
		for _, point := range must(Static(t.Context(), Request{Dir: dir})).Points {
			all = append(all, point.ID)
		}
		return all
	}
	before := ids("void f(node *n) {\nn->term++;\nn->term++;\n}\n")
	after := ids("void g() {}\r\nvoid f(node *n) {\r\n\tg();\r\n\tn->term++;\r\n\tn->term++;\r\n}\r\n")
	if len(before) != 2 || before[0] == before[1] || !slices.Equal(before, after) {
		t.Errorf("ids were %v, and are %v", before, after)
	}
}
