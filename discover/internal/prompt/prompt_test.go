package prompt

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conan.example/conan/internal/exit"
)

func load(t *testing.T, name, text string) (*Prompt, error) {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "examples"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(dir)
}

func TestExamplesPointAtStatements(t *testing.T) {
	prompt, err := Load("")
	if err != nil || len(prompt.Prefix) < 3 {
		t.Fatal(prompt, err)
	}
	for turn := range slices.Chunk(prompt.Prefix[1:], 2) {
		var answer struct{ Points []struct{ Line int } }
		if err := json.Unmarshal([]byte(turn[1].Content), &answer); err != nil {
			t.Fatal(err)
		}
		for _, point := range answer.Points {
			if line := strings.Split(turn[0].Content, "\n")[point.Line]; strings.HasSuffix(line, "{") || strings.HasSuffix(line, "| }") {
				t.Errorf("an example marks %q", line)
			}
		}
	}
}

func TestExamplesSavedOnWindowsReplaceTheBuiltInOnes(t *testing.T) {
	prompt, err := load(t, "examples/mine.txt", "\uFEFFC\r\n---\r\nf() {}\r\n---\r\n{\"points\":[]}\r\n")
	if want := []Message{{"user", "C function:\n1| f() {}"}, {"assistant", `{"points":[]}`}}; err != nil || !slices.Equal(prompt.Prefix[1:], want) {
		t.Errorf("got %v, %v", prompt, err)
	}
}

func TestBadOverridesAreNamed(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"other.txt", "", "holds no system.txt"},
		{"question.txt", "Any points?", "add {{.Code}}"},
		{"question.txt", "\n{{.Code}} {{.File}}", "has .Language"},
		{"question.txt", "{{.Code", "question.txt:1"},
		{"examples/a.txt", "C\nf() {}", "a.txt:1"},
		{"examples/a.txt", "C\n---\nf() {}\n---\n{", "a.txt:5"},
	} {
		if _, err := load(t, test.name, test.text); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q gave %v, want %q", test.text, err, test.want)
		}
	}
}

func FuzzExample(f *testing.F) {
	for _, seed := range []string{"C\n---\nf() {}\n---\n{\"points\":[]}", "\uFEFFGo\r\n--- \r\n\r\n---\r\n[]", "C\n---\nf() {}\n---\n{", "---\n---\n---\n", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		prompt, err := load(t, "examples/mine.txt", text)
		if exit.Code(err) == exit.BadInput {
			return
		}
		if err != nil || len(prompt.Prefix) != 3 || !json.Valid([]byte(prompt.Prefix[2].Content)) {
			t.Fatalf("got %+v, %v", prompt, err)
		}
	})
}
