package discover

import (
	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/discover/internal/prompt"
)

const (
	// Code runs at three to four bytes a token, so estimates err on the dear side.
	bytesPerToken    = 3
	tokensPerMessage = 5
	// minPieceTokens leaves room for one longest line and the question around it.
	minPieceTokens = 400
	// A point takes about 25 tokens of an answer. Allowing twice that leaves room for a model that finds more than we expect.
	answerTokensPerPoint = 50
	// maxLikelyPoints keeps a request from growing with --answer-tokens, so that raising it always gives an answer more room.
	maxLikelyPoints = 40
)

// A question is one request's worth of pieces.
type question struct {
	pieces  []*piece
	message prompt.Message
	tokens  int // with the prefix, without the answer
}

// failure is why the first of its pieces that has no answer has none.
func (q *question) failure() error {
	for _, p := range q.pieces {
		if p.failure != nil {
			return p.failure
		}
	}
	return nil
}

func (q *question) parts() []llm.Part {
	parts := make([]llm.Part, len(q.pieces))
	for n, p := range q.pieces {
		parts[n] = p.part
	}
	return parts
}

// pack fills each request with as many pieces, in their order, as the context and the answer have room for.
func (i *interview) pack(pieces []*piece) ([]*question, error) {
	maxPoints := min(maxLikelyPoints, i.model.AnswerTokens/answerTokensPerPoint)
	var questions []*question
	for len(pieces) > 0 {
		count, tokens, points := 0, 0, 0
		for _, p := range pieces {
			tokens, points = tokens+p.tokens, points+p.likelyPoints
			if count > 0 && (tokens > i.room || points > maxPoints) {
				break
			}
			count++
		}
		q, err := i.questionOf(pieces[:count])
		if err != nil {
			return nil, err
		}
		questions, pieces = append(questions, q), pieces[count:]
	}
	return questions, nil
}

func (i *interview) questionOf(pieces []*piece) (*question, error) {
	snippets := make([]prompt.Snippet, len(pieces))
	for n, p := range pieces {
		snippets[n] = p.snippet
	}
	message, err := i.wording.Question(snippets...)
	return &question{pieces, message, estimateTokens(i.wording.Chat(message)...)}, err
}

func estimateTokens(messages ...prompt.Message) int {
	tokens := 0
	for _, message := range messages {
		tokens += len(message.Content)/bytesPerToken + tokensPerMessage
	}
	return tokens
}
