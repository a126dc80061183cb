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

// A Store keeps one model's replies on disk, by the content of the question.
type Store struct {
	dir  string
	salt [sha256.Size]byte
}

// OpenStore opens the replies that a model gave after prefix. The server's address is no part of
// the key, so a local server may come back on another port.
func OpenStore(model string, prefix []prompt.Message) (*Store, error) {
	dir, err := cache.Dir("answers-v1")
	return &Store{dir, sha256.Sum256(fmt.Appendf(nil, "%q %q", model, prefix))}, err
}

type stored struct {
	Text string `json:"text"`
	// CutOffAt is the limit that cut the reply off, if one did.
	CutOffAt int `json:"cut_off_at,omitempty"`
}

func (s *Store) path(question string) string {
	return filepath.Join(s.dir, fmt.Sprintf("%x.json", sha256.Sum256(append(s.salt[:], question...))))
}

// Get misses when the file is half written, or when a higher limit would now let the reply finish.
func (s *Store) Get(question string, answerTokens int) (Reply, bool) {
	var reply stored
	data, err := os.ReadFile(s.path(question))
	if err != nil || json.Unmarshal(data, &reply) != nil || reply.CutOffAt > 0 && reply.CutOffAt < answerTokens {
		return Reply{}, false
	}
	return Reply{Text: reply.Text, CutOff: reply.CutOffAt > 0}, true
}

// Put saves a reply that was given under a limit of answerTokens.
func (s *Store) Put(question string, answerTokens int, reply Reply) error {
	entry := stored{Text: reply.Text}
	if reply.CutOff {
		entry.CutOffAt = answerTokens
	}
	data, err := json.Marshal(entry)
	if err == nil {
		err = os.WriteFile(s.path(question), data, 0o600)
	}
	if err != nil {
		return fmt.Errorf("caching the model's answer: %w", err)
	}
	return nil
}
