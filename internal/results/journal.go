package results

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"conan.example/conan/internal/exit"
)

// JournalFile holds a campaign from its start until it is closed: a header line, then a line for each round.
// While it exists it is the truth, and any Parquet beside it is stale or half replaced.
const JournalFile = "journal.jsonl"

type journalHeader struct {
	Version  int      `json:"version"`
	Campaign Campaign `json:"campaign"`
	Points   []Point  `json:"points"`
}

// startJournal puts a whole journal in place, or none, and returns it open for more rounds.
func startJournal(dir string, c Campaign, points []Point, all []Rows) (*os.File, error) {
	path := filepath.Join(dir, JournalFile)
	f, err := os.Create(path + ".tmp")
	if err != nil {
		return nil, fmt.Errorf("saving results: %w", err)
	}
	c.Finished, c.Symptoms = false, ""
	lines := json.NewEncoder(f)
	err = lines.Encode(journalHeader{schemaVersion, c, points})
	for i := 0; err == nil && i < len(all); i++ {
		err = lines.Encode(all[i])
	}
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
		return nil, fmt.Errorf("saving results in %s: %w", dir, err)
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
}

// readJournal returns the header, and passes each round to visit unless that is nil.
// A last line with no end was torn by a kill, and does not count.
func readJournal(dir string, visit func(Rows)) (journalHeader, error) {
	var header journalHeader
	path := filepath.Join(dir, JournalFile)
	f, err := os.Open(path)
	if err != nil {
		return header, err
	}
	defer func() { _ = f.Close() }()
	lines := bufio.NewReader(f)
	if line, _ := lines.ReadBytes('\n'); json.Unmarshal(line, &header) != nil || header.Version != schemaVersion {
		return header, exit.Inputf("%s:1: this is not a version %d journal of Conan's; use the Conan that wrote it, or another folder", path, schemaVersion)
	}
	for number := 2; visit != nil; number++ {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return header, err
		}
		var saved Rows
		if err := json.Unmarshal(line, &saved); err != nil {
			return header, exit.Inputf("%s:%d: the round is damaged (%w); delete from this line on to keep the rounds before it", path, number, err)
		}
		visit(saved)
	}
	return header, nil
}
