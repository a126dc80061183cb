package discover

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"conan.example/conan/discover/internal/llm"
)

// usage is what a search with a model cost, or would cost.
type usage struct {
	// Functions counts those that the model is to judge, which leaves out any with no sign of consensus.
	Functions int `json:"functions"`
	Requests  int `json:"requests"`
	// InputTokens is an estimate, and MaxOutputTokens the most that the answers can take.
	InputTokens     int `json:"input_tokens"`
	MaxOutputTokens int `json:"max_output_tokens"`
	// ReportedTokens is the server's own count of both. The next two are parts of it.
	ReportedTokens       int `json:"reported_tokens"`
	ReportedInputTokens  int `json:"reported_input_tokens"`
	ReportedCachedTokens int `json:"reported_cached_tokens"`
	// MaxCost is the price of the estimate, and ReportedCost that of the server's count.
	MaxCost      float64 `json:"max_cost,omitempty"`
	ReportedCost float64 `json:"reported_cost,omitempty"`
	Cached       int     `json:"cached"`      // functions, or pieces of long ones, whose answer was in the cache
	OverBudget   int     `json:"over_budget"` // requests left for a later run
	// Unanswered counts the requests that the server failed in every attempt, or that a batch did not answer.
	Unanswered int `json:"unanswered"`
	// Moved and Refused count the model's claims that named a line where no call can stand.
	Moved   int `json:"moved"`
	Refused int `json:"refused"`
}

func (u *usage) book(q *question, answerTokens int) {
	u.Requests++
	u.InputTokens += q.tokens
	u.MaxOutputTokens += answerTokens
}

func (u *usage) count(reply llm.Reply) {
	u.ReportedTokens += reply.Tokens.Total
	u.ReportedInputTokens += reply.Tokens.Input
	u.ReportedCachedTokens += reply.Tokens.Cached
}

// setCosts charges cached input in full, since its discount differs from server to server.
func (u *usage) setCosts(price Price) {
	u.MaxCost = price.of(u.InputTokens, u.MaxOutputTokens)
	u.ReportedCost = price.of(u.ReportedInputTokens, u.ReportedTokens-u.ReportedInputTokens)
}

// A Price is what a million tokens cost, in any currency.
type Price struct{ Input, Output float64 }

// ParsePrice reads a price such as "0.40,1.60".
func ParsePrice(text string) (Price, error) {
	amount := func(text string) (float64, bool) {
		number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		return number, err == nil && number >= 0 && !math.IsInf(number, 0)
	}
	in, out, _ := strings.Cut(text, ",")
	input, inputOK := amount(in)
	output, outputOK := amount(out)
	if !inputOK || !outputOK {
		return Price{}, errors.New("give the price of a million input tokens and of a million output tokens, as in 0.40,1.60")
	}
	return Price{input, output}, nil
}

func (p Price) of(input, output int) float64 {
	return (p.Input*float64(input) + p.Output*float64(output)) / 1e6
}
