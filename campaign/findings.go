package campaign

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/history"
	"conan.example/conan/campaign/round"
	"conan.example/conan/internal/progress"
	"conan.example/conan/results"
)

const (
	findingsDir  = "findings"
	sequenceName = "sequence.yaml"
)

func findingID(violation check.Violation) string {
	sum := sha256.Sum256([]byte(violation.Signature))
	return fmt.Sprintf("%s-%x", violation.Oracle, sum[:3])
}

// A findingSaver writes a folder for each finding.
type findingSaver struct {
	out     string
	source  Source
	setup   round.Setup
	profile string
	display *progress.Display
}

// save keeps the first round that shows a signature, or the first that shows it without a forged term.
func (s findingSaver) save(t *tally, record *results.Record, result *round.Result) error {
	for i, violation := range result.Violations {
		if known := t.find(violation.Signature); known != nil && (!known.Byzantine || result.Byzantine()) {
			continue
		}
		if err := s.writeFolder(violation, result); err != nil {
			return fmt.Errorf("saving a finding: %w", err)
		}
		record.Findings[i].Evidence = violation.Evidence
		addTimeline(record, result)
		label := "Finding"
		if result.Byzantine() {
			label = "Byzantine finding"
		}
		s.display.Logf("%s in round %d: %s", label, record.Round.Round, violation.Title)
	}
	return nil
}

func (s findingSaver) writeFolder(violation check.Violation, result *round.Result) error {
	dir := filepath.Join(s.out, findingsDir, findingID(violation))
	file := newSequenceFile(s.source, s.setup, s.profile)
	file.Seed, file.Signature, file.Sequence = result.Seed, violation.Signature, result.Sequence
	var ours, jepsens bytes.Buffer
	err := errors.Join(history.Write(&ours, result.History), history.WriteEDN(&jepsens, result.History), os.MkdirAll(dir, 0o755))
	files := map[string][]byte{
		sequenceName:     []byte(file.String()),
		"history.jsonl":  ours.Bytes(),
		"history.edn":    jepsens.Bytes(),
		"explanation.md": []byte(explain(violation, result, file, s.setup.Build, filepath.Join(dir, sequenceName))),
	}
	for i, log := range result.Logs {
		files[fmt.Sprintf("n%d.log", i+1)] = log
	}
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o644)
		}
	}
	return err
}
