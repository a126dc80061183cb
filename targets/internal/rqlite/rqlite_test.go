package rqlite

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func folder(t *testing.T, module, changes string) string {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module " + module + "\n", "CHANGELOG.md": changes} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestKnobsKeepToWhatTheReleaseHas(t *testing.T) {
	for changes, want := range map[string]string{
		"## v8.16.0 (a)":                `["strong"] [""]`,
		"## 8.17.0 (January 22nd 2024)": `["strong"] ["" "-auto-vacuum-int=300ms"]`,
		"## v8.33.0 (c)\n## v8.32.0 (b)\n## v8.17.0 (January 22nd 2024)": `["linearizable" "strong"] ["" "-auto-vacuum-int=300ms"]`,
	} {
		dir := folder(t, module, changes)
		found := Checkout(dir)
		if got := fmt.Sprintf("%q %q", found.Knobs["read-level"], found.Knobs["vacuum"]); got != want || found.Recipe.Dir != dir {
			t.Errorf("after %q the knobs are %s, want %s", changes, got, want)
		}
	}
}

func TestOtherLinesAreNotRecognised(t *testing.T) {
	if Checkout(folder(t, "github.com/rqlite/rqlite/v9", "")) != nil {
		t.Error("v9 was taken for v8")
	}
}
