// Package llm asks an OpenAI-compatible server for functions' points, directly or by batch files, and remembers the answers.
// It imports prompt and the helpers under internal.
package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sashabaranov/go-openai"

	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/internal/exit"
)

const (
	attempts    = 4
	longestWait = 5 * time.Minute
)

// ErrUnanswered marks a failure that may concern only one request. Any other error would meet them all.
var ErrUnanswered = errors.New("no answer")

// ErrServerFailed is an ErrUnanswered that a later run may not meet, unlike a model's refusal.
var ErrServerFailed = fmt.Errorf("%w from the model server", ErrUnanswered)

// A Client is safe for concurrent use.
type Client struct {
	BaseURL, Key, Model string
	AnswerTokens        int
	Timeout             time.Duration
	// Sleep waits between attempts.
	Sleep func(context.Context, time.Duration) error

	// What the server turned out not to support.
	formatsRefused atomic.Int32
	reasoning      atomic.Bool
	mustThink      atomic.Bool
}

// A Reply is what the model said.
type Reply struct {
	Text   string
	CutOff bool
	Tokens Tokens
}

// Tokens is the server's count, or zero if it gave none. Cached is a part of Input, and Input of Total.
type Tokens struct{ Total, Input, Cached int }

var formats = []*openai.ChatCompletionResponseFormat{
	{
		Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
		JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: "points", Schema: json.RawMessage(answerSchema), Strict: true},
	},
	{Type: openai.ChatCompletionResponseFormatTypeJSONObject},
	nil,
}

var (
	aboutFormat = regexp.MustCompile(`(?i)response_format|json_schema|grammar`)
	// Reasoning models take neither max_tokens nor a temperature.
	aboutReasoning  = regexp.MustCompile(`max_completion_tokens|temperature`)
	aboutModeration = regexp.MustCompile(`(?i)flagged|moderation`)
	aboutKey        = regexp.MustCompile(`(?i)(invalid|incorrect|pass a valid).api.key|api.key.(is )?(not valid|invalid|expired)`)
	aboutThinking   = regexp.MustCompile(`(?i)think`)
	aboutContext    = regexp.MustCompile(`(?i)context.(length|size|window)|too long`)
)

// Ask sends one chat. It waits out busy servers, and gives up features that the server refuses.
func (c *Client) Ask(ctx context.Context, messages []prompt.Message) (Reply, error) {
	known := c.formatsRefused.Load()
	for attempt, format := 1, known; ; {
		reasoning, exchange := c.reasoning.Load(), &exchange{thinking: c.thinking()}
		reply, err := c.send(ctx, exchange, c.request(messages, formats[format], reasoning))
		if err == nil {
			// Only now is it sure that the format was to blame, and not this request.
			c.formatsRefused.CompareAndSwap(known, format)
		}
		if err == nil || ctx.Err() != nil || errors.Is(err, ErrUnanswered) || exit.Code(err) == exit.BadInput {
			return reply, cmp.Or(ctx.Err(), err)
		}
		cause, status := c.describe(err), exchange.status
		invalid := status == http.StatusBadRequest || status == http.StatusUnprocessableEntity || status == http.StatusNotImplemented
		apiError, _ := errors.AsType[*openai.APIError](err)
		switch {
		case status == http.StatusPaymentRequired || outOfCredit(apiError):
			return Reply{}, exit.Inputf("the account at the model server has no credit left (%s)", cause)
		case apiError != nil && (apiError.Code == "content_filter" || apiError.Code == "invalid_prompt") ||
			status == http.StatusForbidden && aboutModeration.MatchString(cause):
			return Reply{}, fmt.Errorf("%w: the model server's content filter refused the request (%s)", ErrUnanswered, cause)
		case invalid && strings.Contains(cause, "output limit was reached"):
			return Reply{CutOff: true}, nil
		case status == http.StatusRequestEntityTooLarge || invalid && aboutContext.MatchString(cause): // vLLM's names max_completion_tokens too
			return Reply{}, fmt.Errorf("%w: the request is too long for the model (%s); lower --context", ErrUnanswered, cause)
		case exchange.thinking != nil && invalid && aboutThinking.MatchString(cause):
			c.mustThink.Store(true)
			continue
		case !reasoning && (errors.Is(err, openai.ErrReasoningModelMaxTokensDeprecated) || invalid && aboutReasoning.MatchString(cause)):
			c.reasoning.Store(true)
			continue
		case status == http.StatusUnauthorized || status == http.StatusForbidden || invalid && aboutKey.MatchString(cause) ||
			apiError != nil && apiError.Code == "invalid_api_key":
			return Reply{}, exit.Inputf("the model server refused the key (%s); check OPENAI_API_KEY", cause)
		case status == http.StatusNotFound:
			return Reply{}, exit.Inputf("the model server has no such model or path (%s); check --model, and that --base-url ends in /v1 or the like", cause)
		case formats[format] != nil && (invalid || status == http.StatusInternalServerError && aboutFormat.MatchString(cause)):
			format++
			continue
		case status/100 == 4 && status != http.StatusTooManyRequests && status != http.StatusRequestTimeout:
			return Reply{}, fmt.Errorf("%w: the model server refused the request (%s)", ErrUnanswered, cause)
		case attempt == attempts:
			return Reply{}, fmt.Errorf("%w in %d attempts (%s)", ErrServerFailed, attempts, cause)
		}
		wait := max(exchange.retryAfter, time.Second<<attempt/4)
		if status == http.StatusTooManyRequests && exchange.retryAfter <= 0 {
			wait = 5 * time.Second << attempt // rate limits are by the minute, and these add up to more
		}
		if wait > longestWait {
			return Reply{}, fmt.Errorf("the model server asks for a wait of %s (%s)", wait.Round(time.Second), cause)
		}
		if err := c.Sleep(ctx, wait); err != nil {
			return Reply{}, err
		}
		attempt++
	}
}

func (c *Client) request(messages []prompt.Message, format *openai.ChatCompletionResponseFormat, reasoning bool) openai.ChatCompletionRequest {
	request := openai.ChatCompletionRequest{Model: c.Model, ResponseFormat: format}
	for _, message := range messages {
		request.Messages = append(request.Messages, openai.ChatCompletionMessage{Role: message.Role, Content: message.Content})
	}
	if reasoning {
		request.MaxCompletionTokens = c.AnswerTokens
	} else {
		// go-openai leaves a temperature of zero out, and the server's default would apply.
		request.MaxTokens, request.Temperature = c.AnswerTokens, 0.01 //nolint:staticcheck // many compatible servers know only max_tokens
	}
	return request
}

func (c *Client) send(ctx context.Context, exchange *exchange, request openai.ChatCompletionRequest) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	config := openai.DefaultConfig(c.Key)
	// go-openai adds its path at the very end of the address, so the exchange puts the query back after that.
	base, query, _ := strings.Cut(c.BaseURL, "?")
	config.BaseURL = strings.TrimSuffix(strings.TrimRight(base, "/"), "/chat/completions")
	config.HTTPClient, exchange.query, exchange.chat = exchange, query, request
	response, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, request)
	if err != nil {
		return Reply{}, err
	}
	return c.replyIn(response)
}

func (c *Client) replyIn(response openai.ChatCompletionResponse) (Reply, error) {
	reply := Reply{Tokens: Tokens{Total: response.Usage.TotalTokens, Input: response.Usage.PromptTokens}}
	if details := response.Usage.PromptTokensDetails; details != nil {
		reply.Tokens.Cached = details.CachedTokens
	}
	if len(response.Choices) == 0 {
		return reply, nil
	}
	choice := response.Choices[0]
	text := choice.Message.Content
	for _, part := range choice.Message.MultiContent {
		if part.Type == openai.ChatMessagePartTypeText {
			text += part.Text
		}
	}
	reply.Text, reply.CutOff = c.withoutKey(text), choice.FinishReason == openai.FinishReasonLength
	if choice.FinishReason == openai.FinishReasonContentFilter || choice.Message.Refusal != "" {
		return reply, fmt.Errorf("%w: the model refused (%.300s)", ErrUnanswered, printable(c.withoutKey(cmp.Or(choice.Message.Refusal, "content filter"))))
	}
	return reply, nil
}

func (c *Client) describe(err error) string {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Sprintf("timed out after %s; raise --timeout", c.Timeout)
	}
	return fmt.Sprintf("%.300s", printable(c.withoutKey(strings.TrimPrefix(err.Error(), "error, "))))
}

// withoutKey is needed because servers quote the key back. Local servers are given placeholders such as "x",
// which are no secret and would match ordinary text.
func (c *Client) withoutKey(text string) string {
	if len(c.Key) < 8 {
		return text
	}
	return strings.ReplaceAll(text, c.Key, "[key]")
}

// Sleep waits for a time, or until ctx ends.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
