package discover

import (
	"cmp"
	"math"
	"slices"

	"conan.example/conan/discover/internal/llm"
	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/discover/internal/rules"
	"conan.example/conan/internal/syntax"
)

const (
	// maxPieceLines keeps the answer to a long function within its limit.
	maxPieceLines = 150
	maxLineRunes  = 240
)

// A candidate is a function that a model could be asked about.
type candidate struct {
	file     string
	language syntax.Language
	function *syntax.Function
	// staticLines are the lines of the static discoverer's points in it.
	staticLines []int
	// wanted says that it is worth paying for an answer.
	wanted  bool
	promise float64
}

// A piece is a function, or a part of a long one. It is the unit in which answers are cached.
type piece struct {
	snippet prompt.Snippet
	part    llm.Part
	tokens  int
	// likelyPoints is a guess at the length of its answer.
	likelyPoints int
	// places has more than one item if the same code stands in several files.
	places []place
	wanted bool

	answer  *llm.Answer
	failure error
}

// A place is the lines from first to last, counted from 1, of a function.
type place struct {
	file        string
	function    *syntax.Function
	first, last int
}

func (p place) lineInFile(line int) int { return p.function.Line + line - 1 }

func (p place) span() Span {
	return Span{p.file, p.function.Name, p.lineInFile(p.first), p.lineInFile(p.last)}
}

// candidatesIn rates each function by the signs of consensus in it, for its length.
func candidatesIn(file *rules.File, static []staticPoint) []candidate {
	var candidates []candidate
	for _, function := range file.Functions {
		c := candidate{file: file.Name, language: file.Language, function: function, wanted: file.CouldMatter(function)}
		signs := float64(rules.Mentions(function))
		for _, point := range static {
			if point.function == function {
				signs += point.Weight
				c.staticLines, c.wanted = append(c.staticLines, point.Line), true
			}
		}
		if file.Protocol {
			signs = 3 * (signs + 1)
		}
		c.promise = signs / math.Sqrt(float64(len(function.Lines)+10))
		candidates = append(candidates, c)
	}
	return candidates
}

// piecesOf puts the most promising functions first, and splits those too long for one request.
func (i *interview) piecesOf(candidates []candidate) ([]*piece, error) {
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.promise, a.promise), cmp.Compare(a.file, b.file), cmp.Compare(a.function.Line, b.function.Line))
	})
	var pieces []*piece
	byKey := map[string]*piece{}
	for _, c := range candidates {
		for first := 1; first <= len(c.function.Lines); {
			fresh, err := i.pieceFrom(c, first)
			if err != nil {
				return nil, err
			}
			here := fresh.places[0]
			first = here.last + 1
			if fresh.likelyPoints == 0 { // no point can stand in it
				continue
			}
			if twin := byKey[fresh.part.Key]; twin != nil {
				twin.places, twin.wanted = append(twin.places, here), twin.wanted || c.wanted
			} else {
				byKey[fresh.part.Key], pieces = fresh, append(pieces, fresh)
			}
		}
	}
	return pieces, nil
}

// pieceFrom halves what is left of the function until it fits in a request.
func (i *interview) pieceFrom(c candidate, first int) (*piece, error) {
	for count := len(c.function.Lines) - first + 1; ; count = (count + 1) / 2 {
		if count > maxPieceLines {
			continue
		}
		snippet := prompt.Snippet{Language: string(c.language), Owner: c.function.Owner, Lines: make([]string, count)}
		for n := range snippet.Lines {
			runes := []rune(c.function.Source(c.function.Line + first - 1 + n))
			snippet.Lines[n] = string(runes[:min(len(runes), maxLineRunes)])
		}
		alone, err := i.wording.Question(snippet)
		if err != nil {
			return nil, err
		}
		// Its lines have longer numbers when other pieces come before it.
		tokens := estimateTokens(alone) + count/2
		if count == 1 || tokens <= i.room {
			here := place{c.file, c.function, first, first + count - 1}
			return &piece{
				snippet: snippet, part: i.store.Part(alone.Content, count), tokens: tokens,
				likelyPoints: c.likelyPoints(here.span()), places: []place{here}, wanted: c.wanted,
			}, nil
		}
	}
}

// likelyPoints takes the static discoverer's count, or a fifth of the statements if that is more.
func (c candidate) likelyPoints(span Span) int {
	sites, static := 0, 0
	for _, statement := range c.function.Statements {
		if statement.Site && span.holds(c.file, statement.Line) {
			sites++
			if slices.Contains(c.staticLines, statement.Line) {
				static++
			}
		}
	}
	return max(static, (sites+4)/5)
}
