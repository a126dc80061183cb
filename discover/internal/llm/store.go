package llm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"conan.example/conan/discover/internal/prompt"
	"conan.example/conan/internal/cache"
)

// A Store keeps one model's answers on disk. Each part of a request has a file of its own,
// so that a changed function does not make the others in its request be asked again.
type Store struct {
	dir  string
	salt string
}

// A Part is one piece of code in a request. The lines of a request are numbered straight through its parts.
type Part struct {
	Key   string `json:"key"`
	Lines int    `json:"lines"`
}

// A Request is what is needed to share a reply out among the parts that it is about.
type Request struct {
	Parts        []Part `json:"parts"`
	AnswerTokens int    `json:"answer_tokens"`
}

// An Answer is a model's claims about one part, whose lines are counted from 1.
type Answer struct {
	Claims []Claim `json:"claims"`
	// CutOffAt is the limit that cut the reply off, if one did.
	CutOffAt int `json:"cut_off_at,omitempty"`
}

// OpenStore opens the answers that a model gave after prefix. The server's address is no part of
// the key, so a local server may come back on another port.
func OpenStore(model string, prefix []prompt.Message) (*Store, error) {
	dir, err := cache.Dir("answers-v2")
	return &Store{dir, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", model, prefix)))}, err
}

// Part names a piece of code by the question that would ask about it alone.
func (s *Store) Part(question string, lines int) Part { return Part{s.hash(question), lines} }

// Get misses when the file is half written, or when a higher limit would now let the reply finish.
func (s *Store) Get(part Part, answerTokens int) (Answer, bool) {
	var answer Answer
	found := s.read(part.Key, &answer)
	return answer, found && (answer.CutOffAt == 0 || answer.CutOffAt >= answerTokens)
}

// Put gives each part of a request the claims on its lines, and returns how many claims were on none.
func (s *Store) Put(request Request, claims []Claim, cutOff bool) (strays int, err error) {
	strays, before := len(claims), 0
	for _, part := range request.Parts {
		var answer Answer
		if cutOff {
			answer.CutOffAt = request.AnswerTokens
		}
		for _, claim := range claims {
			if claim.Line -= before; 1 <= claim.Line && claim.Line <= part.Lines {
				answer.Claims = append(answer.Claims, claim)
			}
		}
		strays, before = strays-len(answer.Claims), before+part.Lines
		// Reading an old batch must not replace an answer that is whole, or that had a higher limit.
		if _, better := s.Get(part, request.AnswerTokens+1); better && cutOff {
			continue
		}
		if err := s.write(part.Key, answer); err != nil {
			return 0, err
		}
	}
	return strays, nil
}

// Remember saves a request whose reply will come in a batch, and returns its id there.
func (s *Store) Remember(parts []Part, answerTokens int) (id string, err error) {
	request := Request{parts, answerTokens}
	id = "conan-" + s.hash(fmt.Sprint(request))[:24]
	return id, s.write(s.hash(id), request)
}

// Recall finds a request that was remembered for this model and prefix.
func (s *Store) Recall(id string) (Request, bool) {
	var request Request
	found := s.read(s.hash(id), &request)
	return request, found
}

func (s *Store) hash(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(s.salt+text)))
}

func (s *Store) read(key string, into any) bool {
	data, err := os.ReadFile(filepath.Join(s.dir, key+".json"))
	return err == nil && json.Unmarshal(data, into) == nil
}

func (s *Store) write(key string, value any) error {
	data, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(filepath.Join(s.dir, key+".json"), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("caching the model's answer: %w", err)
	}
	return nil
}
