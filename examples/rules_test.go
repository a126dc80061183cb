package examples_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/needs"
	"conan.example/conan/targets"
)

func TestRaftRsAddsNothingToAHeldAppend(t *testing.T) {
	needs.Programs(t, "cargo")
	if testing.Short() {
		t.Skip("builds the library")
	}
	system, err := targets.Resolve("raft-rs/conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	// The example's build, with another program that may call the rule's helper.
	recipe := system.Recipe
	recipe.Dir = t.TempDir()
	helper := &recipe.Rule.Helpers[0].Is
	helper.Code = strings.Replace(helper.Code, "pub(crate) fn conan_hold", "pub fn conan_hold", 1)
	for _, name := range []string{"Cargo.toml", "Cargo.lock"} {
		text, readErr := os.ReadFile(filepath.Join("raft-rs", name))
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(recipe.Dir, name), text, 0o600))
	}
	if err := errors.Join(err, os.CopyFS(filepath.Join(recipe.Dir, "src"), os.DirFS("testdata/held-append"))); err != nil {
		t.Fatal(err)
	}
	build, err := instrument.Compile(t.Context(), recipe, artifact.Options{})
	if err != nil {
		t.Fatal(err)
	}
	const want = "ready: true\nappends: [[2], [3]]\n"
	if output, err := exec.Command(build.Binary).CombinedOutput(); err != nil || string(output) != want {
		t.Errorf("got %q, %v; want %q", output, err, want)
	}
}
