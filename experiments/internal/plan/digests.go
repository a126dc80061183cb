package plan

import (
	"os"
	"path/filepath"
	"strings"

	"conan.example/conan/internal/cache"
	"conan.example/conan/internal/exit"
)

// Digests identifies what the user supplies to a piece: its points file, its strategy's command, and each file
// or folder of Go source that a word of the command names. The keys and digests leave out where the files are,
// since each shard may keep them in another place.
func (c Piece) Digests() (map[string]string, error) {
	digests := map[string]string{}
	var files, words []string
	if filepath.IsAbs(c.PointSet) {
		files = append(files, c.PointSet)
	}
	for i, word := range c.Command {
		if foundOnPath := i == 0 && word == filepath.Base(word); !foundOnPath {
			files = append(files, word)
		}
		if filepath.IsAbs(word) {
			entries, _ := os.ReadDir(word) // a file has none
			for _, entry := range entries {
				if strings.HasSuffix(entry.Name(), ".go") {
					files = append(files, filepath.Join(word, entry.Name()))
				}
			}
			word = filepath.Base(word)
		}
		words = append(words, word)
	}
	if words != nil {
		digests["the command of "+c.Strategy] = cache.Key(words)
	}
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, err := os.ReadFile(file)
		if err != nil {
			return nil, exit.Inputf("reading an input of the plan: %w", err)
		}
		digests[filepath.Base(file)] += cache.Key(content)
	}
	return digests, nil
}
