package gobuild

import (
	"os/exec"
	"strings"
	"testing"

	"conan.example/conan/internal/artifact"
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
		build, err := Compile(t.Context(), recipe, artifact.Options{Plain: true, Race: test.option})
		if err != nil {
			t.Fatal(err)
		}
		output, _ := exec.Command(build.Binary).CombinedOutput()
		if build.HasRaceDetector() != test.want || strings.Contains(string(output), "DATA RACE") != test.want {
			t.Errorf("%+v: the detector is there: %t\n%s", test, build.HasRaceDetector(), output)
		}
	}
}
