package llm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/internal/exit"
)

const batchLine = `{"custom_id":"a","response":{"status_code":200,"body":{"choices":[{"message":{"content":"[]"}}]}}}`

func readBatchOf(t *testing.T, text string) ([]BatchResult, error) {
	path := filepath.Join(t.TempDir(), "out")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return (&Client{Key: key}).ReadBatch(path)
}

func TestABadBatchIsNamedByItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                                "is empty",
		batchLine + "\n\n" + batchLine[:40]: "out:3: this line is not JSON",
		"[" + batchLine + "]":               "out:1: a result is one JSON object",
		`{"custom_id":"a","response":{"body":{"choices":7}}}`: "out:1: response.body is not a chat completion",
	} {
		if _, err := readBatchOf(t, text); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestARefusedRequestInABatchIsAFailure(t *testing.T) {
	results, err := readBatchOf(t, `{"custom_id":"a","response":{"status_code":400,"body":{"error":{"message":"too long `+key+`"}}}}`)
	if err != nil || results[0].Failure == nil || !strings.Contains(results[0].Failure.Error(), "too long [key]") {
		t.Errorf("got %+v, %v", results, err)
	}
}

func TestABatchSuitsItsModel(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in")
	for model, want := range map[string]string{"gpt-4.1": `"max_tokens":9`, "gpt-5": `"max_completion_tokens":9`, "glm-4.7": `"thinking":{"type":"disabled"}`} {
		err := (&Client{Model: model, AnswerTokens: 9}).WriteBatch(path, []BatchRequest{{ID: "a", Messages: []prompt.Message{{Role: "user", Content: "?"}}}})
		if text, _ := os.ReadFile(path); err != nil || !strings.Contains(string(text), want) {
			t.Errorf("%s gave %s, %v", model, text, err)
		}
	}
}

func FuzzBatch(f *testing.F) {
	for _, seed := range []string{batchLine + "\r\n" + batchLine, `{"custom_id":"a","response":null,"error":{}}`, "7 {", "\xff\xfe{\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if results, err := readBatchOf(t, text); exit.Code(err) != exit.BadInput && (len(results) == 0 || results[0].ID == "") {
			t.Fatalf("got %+v, %v", results, err)
		}
	})
}
