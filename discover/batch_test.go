package discover

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conan.example/conan/internal/exit"
)

// A batchTrial has three functions, each of which is a request of its own.
type batchTrial struct {
	*fakeModel
	t      *testing.T
	marked []string
}

func newBatchTrial(t *testing.T) batchTrial {
	source, marked := functionsOf([]int{3, 4, 5})
	fake := newMarkingModel(t, source)
	fake.AnswerTokens = answerTokensPerPoint
	return batchTrial{fake, t, marked}
}

// answers writes a batch, and returns the lines of its output, last first.
func (b batchTrial) answers() (lines []string) {
	b.BatchOut, b.BatchIn = filepath.Join(b.t.TempDir(), "requests.jsonl"), ""
	must(b.run(b.t))
	for line := range strings.Lines(string(must(os.ReadFile(b.BatchOut)))) {
		var request struct {
			ID   string `json:"custom_id"`
			Body struct{ Messages []struct{ Content string } }
		}
		if err := json.Unmarshal([]byte(line), &request); err != nil {
			b.t.Fatal(err)
		}
		answer := marking(request.Body.Messages[len(request.Body.Messages)-1].Content, "mark")
		lines = slices.Insert(lines, 0, fmt.Sprintf(`{"custom_id":%q,"error":null,"response":{"status_code":200,"body":{`+
			`"choices":[{"message":{"content":%q}}],"usage":{"total_tokens":30,"prompt_tokens":20}}}}`, request.ID, answer))
	}
	return lines
}

func (b batchTrial) read(lines []string) (Result, error) {
	b.BatchOut, b.BatchIn = "", filepath.Join(b.t.TempDir(), "output.jsonl")
	write(b.t, b.BatchIn, "\uFEFF"+strings.Join(lines, "\r\n"))
	return b.run(b.t)
}

func TestABatchIsReadWithAnotherCacheAndCallsNoServer(t *testing.T) {
	b := newBatchTrial(t)
	answers := b.answers()
	t.Setenv("CONAN_CACHE", t.TempDir())
	b.Price = Price{Input: 1e6, Output: 4e6}
	result := must(b.read(answers))
	if got := positions(result.Points); !slices.Equal(got, b.marked) || len(b.questions) != 0 || result.Usage.ReportedCost != 3*(20+4*10) {
		t.Errorf("got %v after %d calls, with %+v", got, len(b.questions), result.Usage)
	}
}

func TestABatchOutlivesAChangeToTheSource(t *testing.T) {
	b := newBatchTrial(t)
	b.AnswerTokens = 0 // one request for all
	answers := b.answers()
	source, marked := functionsOf([]int{9, 4, 5})
	write(t, filepath.Join(b.request.Dir, "a.c"), source)
	result := must(b.read(answers))
	if got := positions(result.Points); !slices.Equal(got, marked[3:]) || result.Usage.Unanswered != 1 || len(result.Skipped) != 1 {
		t.Errorf("got %v of %v, and skipped %v", got, marked, result.Skipped)
	}
}

func TestWhatABatchFailedIsNamedAndWrittenAgain(t *testing.T) {
	b := newBatchTrial(t)
	answers := b.answers()
	answers[0] = strings.Replace(answers[0], `"error":null`, `"error":{"message":"expired"}`, 1)
	result := must(b.read(answers[:2]))
	if skipped := fmt.Sprint(result.Skipped); result.Usage.Unanswered != 2 || !strings.Contains(skipped, "expired") || !strings.Contains(skipped, "has no answer") {
		t.Errorf("skipped %s, with %+v", skipped, result.Usage)
	}
	rest := b.answers()
	if got := positions(must(b.read(rest)).Points); len(rest) != 2 || !slices.Equal(got, b.marked) {
		t.Errorf("%d more answers gave %v", len(rest), got)
	}
}

func TestAnotherModelsBatchIsRefused(t *testing.T) {
	b := newBatchTrial(t)
	answers := b.answers()
	b.Name = "other"
	if _, err := b.read(answers); exit.Code(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
}

func TestACapHidesNoAnswerAndMakesNoFailure(t *testing.T) {
	b := newBatchTrial(t)
	answers := b.answers()
	b.MaxRequests = 1
	if result := must(b.read(answers[:2])); len(result.Asked) != 2 || result.Usage.OverBudget != 1 || result.Usage.Unanswered != 0 {
		t.Errorf("has answers for %v, with %+v", result.Asked, result.Usage)
	}
}
