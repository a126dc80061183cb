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
	Price               Price
	// EveryFunction asks about code with no sign of consensus too.
	EveryFunction bool
	// Alone leaves the static discoverer's points out.
	Alone bool
	// DryRun works out the cost, sends nothing and finds no points.
	DryRun bool
	// BatchOut names a file for the requests, in place of a server; no points are found. BatchIn names a file of their answers.
	BatchOut, BatchIn string
	// Progress, if set, is told of each finished request.
	Progress func(done, total int)
}

// DefaultModel returns the settings that the command line starts from.
func DefaultModel() Model {
	return Model{Name: "gpt-4.1-mini", BaseURL: "https://api.openai.com/v1", Context: 8192, Concurrency: 4, Timeout: 3 * time.Minute}
}

func (m Model) callsServer() bool { return !m.DryRun && m.BatchOut == "" && m.BatchIn == "" }

// A Span is some lines of a function.
type Span struct {
	File     string `json:"file"`
	Function string `json:"function"`
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
}

func (s Span) holds(file string, line int) bool {
	return s.File == file && s.Line <= line && line <= s.EndLine
}

// WithModel finds points by showing a model the functions after a few worked examples, and adds the static ones.
// Answers are cached as they arrive, so a run that fails or is interrupted loses none.
func WithModel(ctx context.Context, request Request, model Model) (Result, error) {
	interview, err := newInterview(model)
	if err != nil {
		return Result{}, err
	}
	var candidates []candidate
	var static []artifact.Point
	knownWords := false
	result, err := search(ctx, request, func(file *rules.File) {
		points := staticPointsIn(file)
		for _, point := range points {
			static = append(static, point.Point)
		}
		candidates = append(candidates, candidatesIn(file, points)...)
		knownWords = knownWords || file.Protocol && len(points) > 0
	})
	if err != nil {
		return Result{}, err
	}
	result.Usage = &interview.usage
	for n := range candidates {
		// If no file looks like a protocol, the code has words of its own, and ours cannot say what matters in it.
		candidates[n].wanted = candidates[n].wanted || !knownWords || model.EveryFunction
		if candidates[n].wanted {
			result.Usage.Functions++
		}
	}
	pieces, err := interview.piecesOf(candidates)
	if err != nil {
		return Result{}, err
	}
	if err := interview.conduct(ctx, pieces); err != nil {
		return Result{}, err
	}
	result.Usage.setCosts(model.Price)
	if model.DryRun || model.BatchOut != "" {
		return result, nil
	}
	for _, p := range pieces {
		result.takeAnswer(p, "llm:"+model.Name)
	}
	if !model.Alone {
		result.Points = append(result.Points, static...)
	}
	result.Points = merged(result.Points)
	return result, nil
}

// conduct gets the pieces their answers, from the cache and then from wherever the model's settings say.
// A piece that is not wanted is never asked about, but an answer that was paid for is used.
func (i *interview) conduct(ctx context.Context, pieces []*piece) error {
	var open []*piece
	for _, p := range pieces {
		if i.fromCache(p) {
			i.usage.Cached++
		} else if p.wanted {
			open = append(open, p)
		}
	}
	questions, err := i.pack(open)
	if err != nil {
		return err
	}
	if i.model.BatchIn != "" && !i.model.DryRun {
		return i.readBatch(pieces, questions)
	}
	pending := i.affordable(questions)
	switch {
	case i.model.DryRun:
		return nil
	case len(pending) == 0 && len(questions) > 0 && (i.usage.Cached == 0 || i.model.BatchOut != ""):
		return exit.Inputf("a budget of %d tokens pays for no request; the first may take %d", i.model.Budget, questions[0].tokens+i.model.AnswerTokens)
	case i.model.BatchOut != "":
		return i.writeBatch(pending)
	}
	return i.askAll(ctx, pending)
}

// merged sorts the points, and makes one of those on the same statement. The first keeps its weight and reason.
func merged(points []artifact.Point) []artifact.Point {
	slices.SortStableFunc(points, byPosition)
	distinct := []artifact.Point{}
	for _, point := range points {
		last := len(distinct) - 1
		if last < 0 || distinct[last].ID != point.ID {
			distinct = append(distinct, point)
		} else if point.Proposer == staticProposer {
			distinct[last].Proposer = staticProposer + "+" + distinct[last].Proposer
		}
	}
	return distinct
}
