package sim

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func installedToolchain(t *testing.T) toolchain {
	t.Helper()
	root, err := runGo(t.Context(), "go", ".", nil, "env", "GOROOT")
	if err != nil {
		t.Fatal(err)
	}
	return toolchain{GOROOT: strings.TrimSpace(string(root)), GOVERSION: "go1.99"}
}

func TestPrepareIsStable(t *testing.T) {
	first, err := Prepare(t.Context(), ".", nil)
	if err != nil {
		t.Fatal(err)
	}
	if second, err := Prepare(t.Context(), ".", nil); err != nil || !reflect.DeepEqual(first, second) {
		t.Errorf("first %+v, then %+v, %v", first, second, err)
	}
}

func TestOtherPlatformsAreUnsupported(t *testing.T) {
	_, err := Prepare(t.Context(), ".", []string{"GOOS=darwin"})
	if _, ok := errors.AsType[*UnsupportedError](err); !ok {
		t.Errorf("got %v", err)
	}
}

func TestAChangedRuntimeIsUnsupported(t *testing.T) {
	changed := toolchain{GOROOT: t.TempDir(), GOVERSION: "go1.99"}
	for _, files := range []map[string]string{nil, {"src/runtime/proc.go": "package runtime"}} {
		if err := writeFiles(changed.GOROOT, files); err != nil {
			t.Fatal(err)
		}
		_, err := changed.overlaidFiles()
		if _, ok := errors.AsType[*UnsupportedError](err); !ok || !strings.Contains(err.Error(), "the runtime of go1.99 has changed") {
			t.Errorf("got %v", err)
		}
	}
}

func TestEditsKeepLineNumbers(t *testing.T) {
	for _, e := range edits {
		if strings.Count(e.anchor, "\n") != strings.Count(e.replacement, "\n") {
			t.Errorf("the edit of %q in %s moves lines", e.anchor, e.file)
		}
	}
}

func TestAToolchainInTheModuleCacheIsReachedByALink(t *testing.T) {
	downloaded := installedToolchain(t)
	downloaded.GOMODCACHE = filepath.Dir(downloaded.GOROOT)
	build, err := downloaded.store(t.Context(), map[string]string{"runtime/extra.go": "package runtime"})
	if err != nil {
		t.Fatal(err)
	}
	for path := range build.Overlay {
		if _, err := os.Stat(filepath.Dir(path)); err != nil || strings.HasPrefix(path, downloaded.GOROOT) {
			t.Errorf("the overlay is on %s: %v", path, err)
		}
	}
}
