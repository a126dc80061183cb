package instrument

import (
	"slices"
	"strings"
	"testing"

	"conan.example/conan/discover"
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
	points := []discover.Point{{ID: "a", File: "main.go", Line: 10, Function: "main"}}
	diff, build, err := Diff(t.Context(), sampleRecipe(t, markedProgram), Options{Points: points})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(build.Markers, []string{"first", "lastInACase"}) ||
		strings.Count(diff, "Hit(1) // first") != 2 || strings.Count(diff, "Hit(2) // lastInACase") != 1 {
		t.Errorf("markers %v in:\n%s", build.Markers, diff)
	}
}
