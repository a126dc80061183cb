package copybuild

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conan.example/conan/instrument/internal/insert"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/needs"
	"conan.example/conan/internal/syntax"
)

// TestEveryStatementOfACopy puts a point on every site of a folder, and builds it. That is Conan's
// own C client, unless CONAN_TEST_SOURCE and CONAN_TEST_BUILD give another folder and a shell line.
func TestEveryStatementOfACopy(t *testing.T) {
	dir, build := os.Getenv("CONAN_TEST_SOURCE"), os.Getenv("CONAN_TEST_BUILD")
	if dir == "" {
		needs.Libraries(t, "libnghttp2")
	}
	t.Setenv("CONAN_CACHE", t.TempDir())
	recipe := artifact.Recipe{
		Name: "stress", Dir: cmp.Or(dir, "../../../clients/c"), Copy: &artifact.Copy{}, Binary: "built",
		Command: []string{"sh", "-ec", cmp.Or(build, "cc -Wall -Wextra -Werror -fsyntax-only *.c") + "\ntouch built"},
	}
	trees, err := openTrees(t.Context(), recipe, artifact.Options{})
	if err != nil {
		t.Fatal(err)
	}
	var points []artifact.Point
	for _, name := range trees[0].Files() {
		text, err := os.ReadFile(filepath.Join(recipe.Dir, name))
		if file := insert.NewFile(name, text); err == nil && file != nil {
			functions, _ := file.Functions()
			eachSite(functions, func(f *syntax.Function, s *syntax.Statement) {
				points = append(points, artifact.Point{File: name, Line: s.Line, Function: f.Name})
			})
		}
	}
	built, err := Compile(t.Context(), recipe, artifact.Options{Points: points})
	if err != nil || len(built.Points) < 100 {
		t.Fatalf("%d points: %v", len(points), err)
	}
	t.Logf("%d points", len(built.Points))
}

func TestPlainAndStockBuildsLeaveThingsOut(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	recipe := artifact.Recipe{
		Name: "node", Binary: "out", Command: []string{"sh", "-c", `cp raft.c out; echo "$CONAN_INSTRUMENTED" >>out`},
		Files:       map[string]string{"raft.c": "void f(void) {\r\nwait(3000,\r\n1);\r\nbug();\r\n}\r\n"},
		Copy:        &artifact.Copy{},
		Edits:       []artifact.Edit{{File: "raft.c", From: "bug();"}},
		TimingEdits: []artifact.Edit{{File: "raft.c", From: "3000,\n1", To: "150, 1"}},
	}
	points := []artifact.Point{{File: "raft.c", Line: 4, Source: "bug();"}, {File: "raft.c", Line: 2, Source: "wait(3000,"}}
	for want, options := range map[string]artifact.Options{
		"#line 1\nvoid f(void) {\r\nconan_hit(1); wait(150, 1\r\n);\r\n\r\n}\r\n1\n": {Points: points},
		"#line 1\nvoid f(void) {\r\nconan_hit(1); wait(3000,\r\n1);\r\n\r\n}\r\n1\n": {Points: points, Stock: true},
		"void f(void) {\r\nwait(3000,\r\n1);\r\n\r\n}\r\n0\n":                        {Points: points, Stock: true, Plain: true},
	} {
		build, err := Compile(t.Context(), recipe, options)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(build.Binary); !strings.HasSuffix(string(got), want) {
			t.Errorf("%+v: got %q, want %q; %v", options, got, want, err)
		}
	}
}

func TestABuildNeitherUsesNorReplacesTheUsersOwnBinary(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	checkout, elsewhere := t.TempDir(), t.TempDir()
	err := errors.Join(cache.WriteFile(filepath.Join(checkout, "node"), nil), cache.WriteFile(filepath.Join(elsewhere, "node"), nil),
		os.Symlink(elsewhere, filepath.Join(checkout, "out")))
	if err != nil {
		t.Fatal(err)
	}
	for binary, want := range map[string]string{"node": "did not make node", "out/node": "did not make out/node"} {
		_, err := Compile(t.Context(), artifact.Recipe{Name: "node", Dir: checkout, Copy: &artifact.Copy{}, Command: []string{"true"}, Binary: binary}, artifact.Options{})
		if _, gone := os.Stat(filepath.Join(checkout, binary)); gone != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q; the user's file: %v", binary, err, want, gone)
		}
	}
}

func TestCargoFindsTheClientAndTheCopy(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	library := t.TempDir()
	for name, text := range map[string]string{
		"Cargo.toml": "[package]\nname = \"old-paxos\"\n\n[dependencies]\n", "src/lib.rs": "fn f() {\ng();\n}\n",
	} {
		if err := cache.WriteFile(filepath.Join(library, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	recipe := artifact.Recipe{
		Name: "node", Binary: "Cargo.lock", Files: map[string]string{"Cargo.toml": "[package]\nname = \"node\"\n"},
		Command: []string{"sh", "-c", `printf '[[patch.unused]]\nname = "old-paxos"\nversion = "1.0.0"\n' >Cargo.lock`},
		Copy:    &artifact.Copy{Sources: []artifact.Source{{Name: "paxos", Crate: "old-paxos@1.0.0"}}},
	}
	options := artifact.Options{Replace: map[string]string{"paxos": library}, Points: []artifact.Point{{File: "paxos/src/lib.rs", Line: 2}}}
	diff, _, err := Diff(t.Context(), recipe, options)
	for _, want := range []string{`+old-paxos = { path = "paxos" }`, "+[dependencies.conan-client]\n+path = \"../../client/rust\"", "+extern crate conan_client;"} {
		if !strings.Contains(diff, want) {
			t.Errorf("no %q in the diff; %v\n%s", want, err, diff)
		}
	}
	if _, err := Compile(t.Context(), recipe, options); err == nil || !strings.Contains(err.Error(), "without the instrumented old-paxos 1.0.0") {
		t.Errorf("a build that left the copy aside gave %v", err)
	}
}
