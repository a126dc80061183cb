package discover

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/internal/exit"
	"conan.example/conan/prompts"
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

// Usage is what a search with a model cost, or would cost.
type Usage struct {
	Requests int `json:"requests"`
	// InputTokens is an estimate, and MaxOutputTokens the most that the answers can take.
	InputTokens     int `json:"input_tokens"`
	MaxOutputTokens int `json:"max_output_tokens"`
	// ReportedTokens is the server's own count of both.
	ReportedTokens int `json:"reported_tokens"`
	Cached         int `json:"cached"`      // requests that the cache made needless
	OverBudget     int `json:"over_budget"` // requests left for a later run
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
	questions, err := questionsFor(candidates, interview.prompt, model)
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
	result.Points = slices.CompactFunc(result.Points, func(a, b Point) bool { return a.ID == b.ID })
	return result, nil
}

// An interview is one run's requests to a model.
type interview struct {
	model  Model
	prompt *prompts.Prompt
	client *llm.Client
	store  *llm.Store

	mu    sync.Mutex
	usage Usage
}

func newInterview(model Model) (*interview, error) {
	address, err := url.Parse(model.BaseURL)
	key := strings.TrimSpace(model.Key)
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, exit.Inputf("the model server's address (--base-url or OPENAI_BASE_URL) must look like http://127.0.0.1:8080/v1")
	case key == "" && model.BaseURL == DefaultModel().BaseURL && !model.DryRun:
		return nil, exit.Inputf("%s needs a key; set OPENAI_API_KEY, name a local server with --base-url, or leave out --llm", address.Host)
	case model.Name == "":
		return nil, exit.Inputf("--model needs a name")
	case model.Concurrency < 1 || model.AnswerTokens < 1 || model.Timeout <= 0:
		return nil, exit.Inputf("--concurrency, --answer-tokens and --timeout must be above zero")
	case model.Budget < 0 || model.MaxRequests < 0:
		return nil, exit.Inputf("--budget and --max-requests cannot be negative")
	}
	prompt, err := prompts.Load(model.Prompts)
	if err != nil {
		return nil, err
	}
	store, err := llm.OpenStore(model.Name, prompt.Prefix)
	client := &llm.Client{
		BaseURL: strings.TrimRight(model.BaseURL, "/"), Key: key, Model: model.Name,
		AnswerTokens: model.AnswerTokens, Timeout: model.Timeout, Sleep: llm.Sleep,
	}
	return &interview{model: model, prompt: prompt, client: client, store: store}, err
}

// plan answers what it can from the cache, and returns as many of the rest as the budget pays for.
func (i *interview) plan(questions []*question) (pending []*question) {
	for _, q := range questions {
		if reply, ok := i.store.Get(q.message.Content, i.model.AnswerTokens); ok {
			q.reply = &reply
			i.usage.Cached++
		} else if i.usage.OverBudget == 0 && i.afford(q) {
			pending = append(pending, q)
		} else {
			i.usage.OverBudget++
		}
	}
	return pending
}

// afford books one request at its highest cost, if the caps allow it.
func (i *interview) afford(q *question) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	next := i.usage
	next.Requests++
	next.InputTokens += q.tokens
	next.MaxOutputTokens += i.model.AnswerTokens
	if i.model.MaxRequests > 0 && next.Requests > i.model.MaxRequests || i.model.Budget > 0 && next.InputTokens+next.MaxOutputTokens > i.model.Budget {
		return false
	}
	i.usage = next
	return true
}

func (i *interview) askAll(ctx context.Context, pending []*question) error {
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(i.model.Concurrency)
	done, failedInARow := 0, 0
	for _, q := range pending {
		if asking.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := i.ask(asking, q); err != nil {
				return err
			}
			i.mu.Lock()
			defer i.mu.Unlock()
			if done++; i.model.Progress != nil {
				i.model.Progress(done, len(pending))
			}
			if failedInARow++; q.failure == nil {
				failedInARow = 0
			}
			if failedInARow >= giveUpAfter || failedInARow == len(pending) && i.usage.Cached == 0 {
				return q.failure
			}
			return nil
		})
	}
	if err := errors.Join(group.Wait(), ctx.Err()); err != nil {
		return fmt.Errorf("asking %s: %w; answers so far are cached, and the same command goes on from them", i.model.Name, err)
	}
	return nil
}

// ask leaves a reply or a failure in q. It asks a second time after an unreadable answer, if the budget allows.
func (i *interview) ask(ctx context.Context, q *question) error {
	for second := false; ; second = true {
		reply, err := i.client.Ask(ctx, append(slices.Clone(i.prompt.Prefix), q.message))
		if errors.Is(err, llm.ErrUnanswered) {
			q.failure = err
			return nil
		} else if err != nil {
			return err
		}
		i.mu.Lock()
		i.usage.ReportedTokens += reply.Tokens
		i.mu.Unlock()
		if _, q.failure = reply.Claims(); q.failure == nil {
			q.reply = &reply
			return i.store.Put(q.message.Content, i.model.AnswerTokens, reply)
		}
		if second || reply.CutOff || !i.afford(q) {
			return nil
		}
	}
}
