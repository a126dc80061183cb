package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/internal/exit"
)

const (
	// giveUpAfter is how many failed questions in a row mean that the server or the model is of no use.
	giveUpAfter = 5
	// Unless it is given, the limit on an answer is a quarter of the context, within these bounds.
	minAnswerTokens, maxAnswerTokens = 1024, 4096
)

// An interview is one run's requests to a model.
type interview struct {
	model   Model
	wording *prompt.Prompt
	client  *llm.Client
	store   *llm.Store
	// room is the tokens of code that a request can hold.
	room int

	mu    sync.Mutex
	usage usage
}

func newInterview(model Model) (*interview, error) {
	address, err := url.Parse(model.BaseURL)
	key := strings.TrimSpace(model.Key)
	model.AnswerTokens = cmp.Or(model.AnswerTokens, min(max(model.Context/4, minAnswerTokens), maxAnswerTokens))
	switch {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return nil, exit.Inputf("the model server's address (--base-url or OPENAI_BASE_URL) must look like http://127.0.0.1:8080/v1")
	case key == "" && model.BaseURL == DefaultModel().BaseURL && model.callsServer():
		return nil, exit.Inputf("%s needs a key; set OPENAI_API_KEY, name a local server with --base-url, write the requests to a file with --batch-out, or leave out --llm", address.Host)
	case model.Name == "":
		return nil, exit.Inputf("--model needs a name")
	case model.Concurrency < 1 || model.AnswerTokens < 1 || model.Timeout <= 0:
		return nil, exit.Inputf("--concurrency, --answer-tokens and --timeout must be above zero")
	case model.Budget < 0 || model.MaxRequests < 0:
		return nil, exit.Inputf("--budget and --max-requests cannot be negative")
	case model.BatchOut != "" && model.BatchIn != "":
		return nil, exit.Inputf("give --batch-in first, and then --batch-out in a run of its own for what is still unanswered")
	}
	if key != "" && model.callsServer() {
		if err := llm.CheckKeyMayGo(address); err != nil {
			return nil, err
		}
	}
	wording, err := prompt.Load(model.Prompts)
	if err != nil {
		return nil, err
	}
	prefix := estimateTokens(wording.Prefix...)
	room := model.Context - prefix - model.AnswerTokens
	if room < minPieceTokens {
		return nil, exit.Inputf("a context of %d tokens leaves no room for code after the examples (%d) and the answer (%d); raise --context to %d or lower --answer-tokens",
			model.Context, prefix, model.AnswerTokens, prefix+model.AnswerTokens+minPieceTokens)
	}
	store, err := llm.OpenStore(model.Name, wording.Prefix)
	client := &llm.Client{
		BaseURL: model.BaseURL, Key: key, Model: model.Name,
		AnswerTokens: model.AnswerTokens, Timeout: model.Timeout, Sleep: llm.Sleep,
	}
	return &interview{model: model, wording: wording, client: client, store: store, room: room}, err
}

// fromCache gives a piece its answer, if the cache has one.
func (i *interview) fromCache(p *piece) bool {
	answer, found := i.store.Get(p.part, i.model.AnswerTokens)
	if found {
		p.answer = &answer
	}
	return found
}

// affordable returns as many of the first questions as the budget pays for.
func (i *interview) affordable(questions []*question) []*question {
	for n, q := range questions {
		if !i.afford(q) {
			i.usage.OverBudget = len(questions) - n
			return questions[:n]
		}
	}
	return questions
}

// afford books one request at its highest cost, if the caps allow it.
func (i *interview) afford(q *question) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	next := i.usage
	next.book(q, i.model.AnswerTokens)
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
			if errors.Is(q.failure(), llm.ErrServerFailed) {
				i.usage.Unanswered++
			}
			if failedInARow++; slices.ContainsFunc(q.pieces, func(p *piece) bool { return p.answer != nil }) {
				failedInARow = 0
			}
			if failedInARow >= giveUpAfter || failedInARow == len(pending) && i.usage.Cached == 0 {
				return q.failure()
			}
			return nil
		})
	}
	err := group.Wait()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("asking %s: %w; the same command goes on from any answers so far", i.model.Name, err)
	}
	return nil
}

// ask leaves an answer or a failure in each piece of q. It asks a second time after an unreadable answer, if the budget allows.
func (i *interview) ask(ctx context.Context, q *question) error {
	for second := false; ; second = true {
		reply, failure := i.client.Ask(ctx, i.wording.Chat(q.message))
		if failure != nil && !errors.Is(failure, llm.ErrUnanswered) {
			return failure
		}
		refused := failure != nil && !errors.Is(failure, llm.ErrServerFailed)
		failure, err := i.keep(llm.Request{Parts: q.parts(), AnswerTokens: i.model.AnswerTokens}, reply, failure)
		if err != nil {
			return err
		}
		for _, p := range q.pieces {
			if p.failure = failure; failure == nil {
				i.fromCache(p)
			}
		}
		if refused && len(q.pieces) > 1 {
			return i.askHalves(ctx, q)
		}
		if failure == nil || errors.Is(failure, llm.ErrUnanswered) || second || reply.CutOff || !i.afford(q) {
			return nil
		}
	}
}

// askHalves narrows a refusal down, so that one function does not cost the others in its request their answers.
func (i *interview) askHalves(ctx context.Context, q *question) error {
	for pieces := range slices.Chunk(q.pieces, (len(q.pieces)+1)/2) {
		half, err := i.questionOf(pieces)
		if err == nil && i.afford(half) {
			err = i.ask(ctx, half)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// keep counts a reply's tokens and, unless its request failed, caches its claims. It returns why the request has no answer,
// apart from any error that ends the run.
func (i *interview) keep(request llm.Request, reply llm.Reply, failed error) (failure, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.usage.count(reply)
	claims, unreadable := reply.Claims()
	if failure = cmp.Or(failed, unreadable); failure != nil {
		return failure, nil
	}
	strays, err := i.store.Put(request, claims, reply.CutOff)
	i.usage.Refused += strays
	return nil, err
}
