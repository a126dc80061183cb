package discover

import (
	"cmp"
	"math"
	"slices"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/syntax"
)

const (
	// Code runs at three to four bytes a token, so estimates err on the dear side.
	bytesPerToken    = 3
	tokensPerMessage = 5
	// maxPieceLines keeps the answer to a long function within its limit too.
	maxPieceLines = 150
	maxLineRunes  = 240
	// minPieceTokens leaves room for one longest line and the question around it.
	minPieceTokens = 400
)

// A question is one request's worth of code. Identical functions share one.
type question struct {
	message prompt.Message
	tokens  int // with the prefix, without the answer
	pieces  []piece
	reply   *llm.Reply
	failure error
}

// A piece is the lines from first to last, counted from 1, of a function.
type piece struct {
	file        string
	function    *syntax.Function
	first, last int
}

func (p piece) lineInFile(line int) int { return p.function.Line + line - 1 }

type candidate struct {
	file     string
	language syntax.Language
	function *syntax.Function
	promise  float64
}

// candidatesIn rates each function by the signs of consensus in it, for its length.
func candidatesIn(file *rules.File) []candidate {
	var candidates []candidate
	for _, function := range file.Functions {
		signs := float64(rules.Mentions(function))
		for _, match := range file.Find(function) {
			signs += match.Weight
		}
		if file.Protocol {
			signs = 3 * (signs + 1)
		}
		candidates = append(candidates, candidate{file.Name, file.Language, function, signs / math.Sqrt(float64(len(function.Lines)+10))})
	}
	return candidates
}

// questionsFor puts the most promising functions first, and splits those too long for one request.
func questionsFor(candidates []candidate, wording *prompt.Prompt, model Model) ([]*question, error) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.promise, a.promise), cmp.Compare(a.file, b.file), cmp.Compare(a.function.Line, b.function.Line))
	})
	prefix := estimateTokens(wording.Prefix...)
	room := model.Context - prefix - model.AnswerTokens
	if room < minPieceTokens {
		return nil, exit.Inputf("a context of %d tokens leaves no room for code after the examples (%d) and the answer (%d); raise --context to %d or lower --answer-tokens",
			model.Context, prefix, model.AnswerTokens, prefix+model.AnswerTokens+minPieceTokens)
	}
	var questions []*question
	byText := map[string]*question{}
	for _, c := range candidates {
		for first := 1; first <= len(c.function.Lines); {
			p, message, err := c.pieceFrom(first, wording, room)
			if err != nil {
				return nil, err
			}
			first = p.last + 1
			if !slices.ContainsFunc(c.function.Statements, func(s *syntax.Statement) bool {
				return s.Site && p.lineInFile(p.first) <= s.Line && s.Line <= p.lineInFile(p.last)
			}) {
				continue
			}
			q := byText[message.Content]
			if q == nil {
				q = &question{message: message, tokens: prefix + estimateTokens(message)}
				byText[message.Content], questions = q, append(questions, q)
			}
			q.pieces = append(q.pieces, p)
		}
	}
	return questions, nil
}

// pieceFrom halves what is left of the function until it fits in room tokens.
func (c candidate) pieceFrom(first int, wording *prompt.Prompt, room int) (piece, prompt.Message, error) {
	for count := len(c.function.Lines) - first + 1; ; count = (count + 1) / 2 {
		if count > maxPieceLines {
			continue
		}
		lines := make([]string, count)
		for i := range lines {
			runes := []rune(c.function.Source(c.function.Line + first - 1 + i))
			lines[i] = string(runes[:min(len(runes), maxLineRunes)])
		}
		message, err := wording.Question(prompt.Snippet{Language: string(c.language), Owner: c.function.Owner, Lines: lines, First: first})
		if err != nil || count == 1 || estimateTokens(message) <= room {
			return piece{c.file, c.function, first, first + count - 1}, message, err
		}
	}
}

func estimateTokens(messages ...prompt.Message) int {
	tokens := 0
	for _, message := range messages {
		tokens += len(message.Content)/bytesPerToken + tokensPerMessage
	}
	return tokens
}
