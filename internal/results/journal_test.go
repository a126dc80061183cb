package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"conan.example/conan/internal/exit"
)

// FuzzJournal checks that a journal is either refused as bad input, or resumed with every round that was read.
func FuzzJournal(f *testing.F) {
	const header = `{"version":1,"campaign":{"campaign":"c"},"points":[{"id":"p0"}]}` + "\n"
	line, err := json.Marshal(sampleRecord(1))
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{header, header + string(line) + "\n" + `{"Round":{"rou`, header + "null\n", header + "{\n", `{"version":2}`, ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, JournalFile), []byte(text), 0o600))
		w, _, _, before, err := Resume(dir)
		if exit.Code(err) == exit.BadInput {
			return
		}
		must(t, err)
		must(t, w.Close(0, 0, false))
		_, _, after, err := Read(dir)
		if err != nil || len(after) != len(before) {
			t.Fatalf("%d rounds became %d: %v", len(before), len(after), err)
		}
	})
}
