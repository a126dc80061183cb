package gobuild

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conan.example/conan/internal/artifact"
)

const markedProgram = "package main\n\n" + `// gofail: var inADocComment struct{}
func main() {
	// gofail: var first struct{}
	switch text := ` + "`\n\t// gofail: var inAString struct{}\n`" + `; {
	case text != "":
		println(text)
		// gofail: var lastInACase struct{}
	}
	// gofail: var first struct{}
}
`

func TestMarkersBecomeCallsNumberedAfterThePoints(t *testing.T) {
	points := []artifact.Point{{ID: "a", File: "main.go", Line: 10, Function: "main"}}
	diff, build, err := Diff(t.Context(), sampleRecipe(t, markedProgram), artifact.Options{Points: points})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(build.Markers, []string{"first", "lastInACase"}) ||
		strings.Count(diff, "Hit(1) // first") != 2 || strings.Count(diff, "Hit(2) // lastInACase") != 1 {
		t.Errorf("markers %v in:\n%s", build.Markers, diff)
	}
}

func FuzzMarkers(f *testing.F) {
	f.Add([]byte(markedProgram))
	f.Add([]byte("package p\n\nvar list = []int{\n\t// gofail: var inALiteral struct{}\n\t1,\n}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		plain, err := parseSource("f.go", text)
		if err != nil {
			return
		}
		marked := plain.withMarkers("f.go")
		if len(marked.lines) != len(plain.lines) || len(marked.markers) > strings.Count(string(text), markerPrefix) {
			t.Fatalf("%d markers in:\n%s", len(marked.markers), strings.Join(marked.lines, "\n"))
		}
	})
}

func TestAProgramWithoutMarkersGetsOneInEachFunctionWithAPoint(t *testing.T) {
	const program = "package main\n\ntype node struct{ term int }\n\nfunc (n *node) advance() {\n\tprintln()\n\tn.term++\n}\n\nfunc main() { new(node).advance() }\n"
	points := []artifact.Point{{ID: "a", File: "main.go", Line: 7, Function: "advance"}}
	diff, build, err := Diff(t.Context(), sampleRecipe(t, program), artifact.Options{Points: points})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(build.Markers, []string{"advance"}) || build.FunctionAt(1) != build.FunctionAt(0) || !strings.Contains(diff, "Hit(1)\n \tprintln()") {
		t.Errorf("markers %v in:\n%s", build.Markers, diff)
	}
}

func TestMarkersInCodeWithoutPointsDoNotStandInForThoseOfFunctions(t *testing.T) {
	const program = "package main\n\nvar term int\n\nfunc main() {\n\tterm++\n\tstore()\n}\n"
	recipe := sampleRecipe(t, program)
	const store = "package main\n\nfunc store() {\n\t// gofail: var beforeWrite struct{}\n}\n"
	if err := os.WriteFile(filepath.Join(recipe.Dir, "store.go"), []byte(store), 0o644); err != nil {
		t.Fatal(err)
	}
	points := []artifact.Point{{ID: "a", File: "main.go", Line: 6, Function: "main"}}
	_, build, err := Diff(t.Context(), recipe, artifact.Options{Points: points})
	if err != nil || !slices.Equal(build.Markers, []string{"beforeWrite", "main"}) {
		t.Errorf("markers %v, error %v", build.Markers, err)
	}
}
