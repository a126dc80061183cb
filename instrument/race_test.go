package instrument

import (
	"os/exec"
	"strings"
	"testing"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/needs"
)

const racyProgram = `package main

func main() {
	term, done := 0, make(chan bool)
	go func() { term++; done <- true }()
	term++
	<-done
}
`

func TestTheRaceDetectorIsThereHoweverItIsAskedFor(t *testing.T) {
	needs.Programs(t, "cc")
	recipe := sampleRecipe(t, racyProgram) // one cache for all, which must tell them apart
	for _, test := range []struct {
		env          string
		option, want bool
	}{{"CGO_ENABLED=0", false, false}, {"CGO_ENABLED=0", true, true}, {"GOFLAGS=-race", false, true}} {
		recipe.Env = []string{test.env}
		build, err := Compile(t.Context(), recipe, Options{Plain: true, Race: test.option})
		if err != nil {
			t.Fatal(err)
		}
		output, _ := exec.Command(build.Binary).CombinedOutput()
		ready, err := Compile(t.Context(), Recipe{Binary: build.Binary}, Options{})
		if err != nil || build.HasRaceDetector() != test.want || ready.HasRaceDetector() != test.want || strings.Contains(string(output), "DATA RACE") != test.want {
			t.Errorf("%+v: the detector is there: %t, %v\n%s", test, build.HasRaceDetector(), err, output)
		}
	}
}

func TestRaceIsRefusedWithoutGoSource(t *testing.T) {
	for _, recipe := range []Recipe{{Binary: "sh"}, {Name: "c", Copy: &Copy{}}} {
		if _, err := Compile(t.Context(), recipe, Options{Race: true}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "--race") {
			t.Errorf("%+v gave %v", recipe, err)
		}
	}
}
