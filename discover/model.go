package discover

import (
	"context"
	"slices"
	"time"

	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

// A Model is a language model behind an OpenAI-compatible server, and the limits on its use.
type Model struct {
	Name, BaseURL, Key string
	// Prompts is an optional folder that overrides the built-in prompt.
	Prompts string
	// Context is the model's window and AnswerTokens the limit on one answer, in tokens.
	Context, AnswerTokens int
	Concurrency           int
	Timeout               time.Duration // for one request
	// Budget caps the tokens and MaxRequests the requests of one run. Zero is no cap. Cached answers are free.
	Budget, MaxRequests int
	// DryRun works out the cost, sends nothing and finds no points.
	DryRun bool
	// Progress, if set, is told of each finished request.
	Progress func(done, total int)
}

// DefaultModel returns the settings that the command line starts from.
func DefaultModel() Model {
	return Model{Name: "gpt-4.1-mini", BaseURL: "https://api.openai.com/v1", Context: 8192, AnswerTokens: 1024, Concurrency: 4, Timeout: 3 * time.Minute}
}

// usage is what a search with a model cost, or would cost.
type usage struct {
	Requests int `json:"requests"`
	// InputTokens is an estimate, and MaxOutputTokens the most that the answers can take.
	InputTokens     int `json:"input_tokens"`
	MaxOutputTokens int `json:"max_output_tokens"`
	// ReportedTokens is the server's own count of both.
	ReportedTokens int `json:"reported_tokens"`
	Cached         int `json:"cached"`      // requests that the cache made needless
	OverBudget     int `json:"over_budget"` // requests left for a later run
	// Unanswered counts the requests that the server failed in every attempt.
	Unanswered int `json:"unanswered"`
	// Moved and Refused count the model's claims that named a line where no call can stand.
	Moved   int `json:"moved"`
	Refused int `json:"refused"`
}

// A Span is code that a model answered for.
type Span struct {
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
}

// giveUpAfter is how many failed questions in a row mean that the server or the model is of no use.
const giveUpAfter = 5

// WithModel finds points by showing a model each function after a few worked examples.
// Answers are cached as they arrive, so a run that fails or is interrupted loses none.
func WithModel(ctx context.Context, request Request, model Model) (Result, error) {
	interview, err := newInterview(model)
	if err != nil {
		return Result{}, err
	}
	var candidates []candidate
	result, err := search(ctx, request, func(file *rules.File) { candidates = append(candidates, candidatesIn(file)...) })
	if err != nil {
		return Result{}, err
	}
	questions, err := questionsFor(candidates, interview.wording, model)
	if err != nil {
		return Result{}, err
	}
	pending := interview.plan(questions)
	result.Usage = &interview.usage
	if model.DryRun {
		return result, nil
	}
	if len(pending)+interview.usage.Cached == 0 && len(questions) > 0 {
		return Result{}, exit.Inputf("a budget of %d tokens pays for no request; the first may take %d", model.Budget, questions[0].tokens+model.AnswerTokens)
	}
	if err := interview.askAll(ctx, pending); err != nil {
		return Result{}, err
	}
	for _, q := range questions {
		result.takeAnswer(q, "llm:"+model.Name)
	}
	slices.SortStableFunc(result.Points, byPosition)
	result.Points = slices.CompactFunc(result.Points, func(a, b artifact.Point) bool { return a.ID == b.ID })
	return result, nil
}
