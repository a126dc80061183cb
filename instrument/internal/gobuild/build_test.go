package gobuild

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
)

// Not formatted, on purpose: rewriting it moves its lines.
const sampleProgram = `package main

type node struct{ term int }


func (n *node) elect() { n.term++; n.check() }

func (n *node) check() {
	switch {
	case n.term > 0:
		// The term must not go back.
		n.term = 0



		panic("went back")
	}
}

func main() { new(node).elect() }
`

var samplePoints = []artifact.Point{
	{ID: "a", File: "main.go", Line: 6, Function: "elect", Source: "func (n *node) elect() { n.term++; n.check() }"},
	{ID: "b", File: "main.go", Line: 12, Function: "check", Source: "n.term = 0"},
}

func sampleRecipe(t *testing.T, program string) artifact.Recipe {
	dir := t.TempDir()
	t.Setenv("CONAN_CACHE", t.TempDir())
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module sample\n\ngo 1.16\n"), 0o600),
		os.WriteFile(filepath.Join(dir, "main.go"), []byte(program), 0o600)); err != nil {
		t.Fatal(err)
	}
	return artifact.Recipe{Name: "sample", Dir: dir, Main: "."}
}

func contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	if err := fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(filepath.Join(dir, path))
		files[path] = string(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return files
}

func TestCompileKeepsLinesAndLeavesTheCheckoutAlone(t *testing.T) {
	recipe := sampleRecipe(t, sampleProgram)
	before := contents(t, recipe.Dir)
	build, err := Compile(t.Context(), recipe, artifact.Options{Points: samplePoints})
	if err != nil {
		t.Fatal(err)
	}
	output, _ := exec.Command(build.Binary).CombinedOutput()
	for _, want := range []string{"panic: went back", "sample/main.go:16", "sample/main.go:6", "sample/main.go:20"} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in:\n%s", want, output)
		}
	}
	if after := contents(t, recipe.Dir); !reflect.DeepEqual(before, after) {
		t.Errorf("the checkout became %v", after)
	}

	again, err := Compile(t.Context(), recipe, artifact.Options{Points: samplePoints})
	if err != nil || again.Dir != build.Dir {
		t.Errorf("the same source was built again: %v", err)
	}
	if err := os.WriteFile(filepath.Join(recipe.Dir, "main.go"), []byte(strings.Replace(sampleProgram, "went back", "fell", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	if edited, err := Compile(t.Context(), recipe, artifact.Options{Points: samplePoints}); err != nil || edited.Dir == build.Dir {
		t.Errorf("an edit was not built: %v", err)
	}
}

func TestPointFollowsItsStatementOrIsRefused(t *testing.T) {
	const counted = "\t// The term must not go back.\n+\t\tconanclient.Hit(0)\n \t\tn.term = 0\n"
	for name, c := range map[string]struct{ program, inDiff, inError string }{
		"unchanged": {program: sampleProgram, inDiff: counted},
		"moved":     {program: "// A new comment.\n" + sampleProgram, inDiff: counted},
		"CRLF":      {program: "\ufeff" + strings.ReplaceAll(sampleProgram, "\n", "\r\n"), inDiff: "conanclient.Hit(0)"},
		"edited":    {program: strings.Replace(sampleProgram, "n.term = 0", "n.term = 1", 1), inError: `main.go:12 (b): check no longer has the statement "n.term = 0"`},
		"ambiguous": {program: strings.Replace(sampleProgram, "n.term = 0", "\nn.term = 0\nn.term = 0", 1), inError: "has it 2 times"},
	} {
		t.Run(name, func(t *testing.T) {
			diff, _, err := Diff(t.Context(), sampleRecipe(t, c.program), artifact.Options{Points: samplePoints[1:]})
			if c.inError != "" && (exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), c.inError)) {
				t.Errorf("got %v, want %q", err, c.inError)
			}
			if c.inError == "" && (err != nil || !strings.Contains(diff, c.inDiff)) {
				t.Errorf("got %v and:\n%s", err, diff)
			}
		})
	}
}

func TestCompileErrorNamesTheUsersLine(t *testing.T) {
	recipe := sampleRecipe(t, strings.Replace(sampleProgram, `panic("went back")`, "missing()", 1))
	_, err := Compile(t.Context(), recipe, artifact.Options{Points: samplePoints})
	if exit.Code(err) != exit.Untested || !strings.Contains(err.Error(), "does not compile") || !strings.Contains(err.Error(), "main.go:16") {
		t.Errorf("got %v", err)
	}
}

func TestPointsThatAreAllOutsideTheProgramAreRefused(t *testing.T) {
	recipe := sampleRecipe(t, sampleProgram)
	if err := cache.WriteFile(filepath.Join(recipe.Dir, "other", "main.go"), []byte(sampleProgram)); err != nil {
		t.Fatal(err)
	}
	point := samplePoints[1]
	point.File = "other/main.go"
	if _, _, err := Diff(t.Context(), recipe, artifact.Options{Points: []artifact.Point{point}}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "none of the 1 points") {
		t.Errorf("got %v", err)
	}
}
