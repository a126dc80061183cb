package instrument

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

func TestABuildCommandKnowsItsFolder(t *testing.T) {
	// Unlike a shell, make believes the PWD that it is given.
	recipe := artifact.Recipe{Name: "node", Dir: t.TempDir(), Binary: "sh", Command: []string{"awk", `BEGIN { print ENVIRON["PWD"]; exit 1 }`}}
	if _, err := Compile(t.Context(), recipe, artifact.Options{}); err == nil || !strings.Contains(err.Error(), recipe.Dir) {
		t.Errorf("got %v, want the output %s", err, recipe.Dir)
	}
}

func TestAnInterruptDoesNotWaitForABuildCommandsChildren(t *testing.T) {
	recipe := artifact.Recipe{Name: "node", Dir: t.TempDir(), Binary: "sh", Command: []string{"sh", "-c", "(touch started; sleep 20; touch finished) & wait"}}
	made := func(name string) bool {
		_, err := os.Stat(filepath.Join(recipe.Dir, name))
		return err == nil
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ctx.Err() == nil && !made("started") {
			time.Sleep(10 * time.Millisecond)
		}
	}()
	if _, err := Compile(ctx, recipe, artifact.Options{}); !errors.Is(err, context.Canceled) || made("finished") {
		t.Errorf("got %v; the child ran to its end: %t", err, made("finished"))
	}
}

func TestRaceIsRefusedWithoutGoSource(t *testing.T) {
	for _, recipe := range []artifact.Recipe{{Binary: "sh"}, {Name: "c", Copy: &artifact.Copy{}}} {
		if _, err := Compile(t.Context(), recipe, artifact.Options{Race: true}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "--race") {
			t.Errorf("%+v gave %v", recipe, err)
		}
	}
}
