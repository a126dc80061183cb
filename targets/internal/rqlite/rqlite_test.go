package rqlite

import (
	"bytes"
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

func TestReadsAtALevelThatTheReleaseMakesLinearizable(t *testing.T) {
	for changes, level := range map[string]string{"## v8.32.1 (a)": "level=strong", "## v8.33.0 (b)\n## v8.32.4 (a)": "level=linearizable"} {
		dir := folder(t, module, changes)
		if !bytes.Contains(File(dir), []byte(level)) || Checkout(dir).Recipe.Dir != dir {
			t.Errorf("after %q, want %s in:\n%s", changes, level, File(dir))
		}
	}
}

func TestOtherLinesAreNotRecognised(t *testing.T) {
	if Checkout(folder(t, "github.com/rqlite/rqlite/v9", "")) != nil {
		t.Error("v9 was taken for v8")
	}
}
