package gobuild

import (
	"debug/buildinfo"
	"os/exec"
	"runtime/debug"
	"slices"
	"testing"

	"conan.example/conan/internal/artifact"
)

func TestTheRecipesGoFlagsTakeEffect(t *testing.T) {
	recipe := sampleRecipe(t, "package main\n\nvar word string\n\nfunc main() { print(word) }\n")
	recipe.Tags, recipe.Env = []string{"b"}, []string{"GOFLAGS=-tags=a '-ldflags=-X main.word=set'"}
	build, err := Compile(t.Context(), recipe, artifact.Options{Plain: true})
	if err != nil {
		t.Fatal(err)
	}
	if output, err := exec.Command(build.Binary).CombinedOutput(); err != nil || string(output) != "set" {
		t.Errorf("the program printed %q, %v", output, err)
	}
	if info, err := buildinfo.ReadFile(build.Binary); err != nil || !slices.Contains(info.Settings, debug.BuildSetting{Key: "-tags", Value: "a,b"}) {
		t.Errorf("it was built with %v, %v", info, err)
	}
}
