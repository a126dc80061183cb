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

// An interview is one run's requests to a model.
type interview struct {
	model   Model
	wording *prompt.Prompt
	client  *llm.Client
	store   *llm.Store

	mu    sync.Mutex
	usage usage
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
	if key != "" && !model.DryRun {
		if err := llm.CheckKeyMayGo(address); err != nil {
			return nil, err
		}
	}
	wording, err := prompt.Load(model.Prompts)
	if err != nil {
		return nil, err
	}
	store, err := llm.OpenStore(model.Name, wording.Prefix)
	client := &llm.Client{
		BaseURL: strings.TrimRight(model.BaseURL, "/"), Key: key, Model: model.Name,
		AnswerTokens: model.AnswerTokens, Timeout: model.Timeout, Sleep: llm.Sleep,
	}
	return &interview{model: model, wording: wording, client: client, store: store}, err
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
			if errors.Is(q.failure, llm.ErrServerFailed) {
				i.usage.Unanswered++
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
	err := group.Wait()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return fmt.Errorf("asking %s: %w; the same command goes on from any answers so far", i.model.Name, err)
	}
	return nil
}

// ask leaves a reply or a failure in q. It asks a second time after an unreadable answer, if the budget allows.
func (i *interview) ask(ctx context.Context, q *question) error {
	for second := false; ; second = true {
		reply, err := i.client.Ask(ctx, append(slices.Clone(i.wording.Prefix), q.message))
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
