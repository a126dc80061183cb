package campaign

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/progress"
	"conan.example/conan/results"
)

const (
	findingsDir     = "findings"
	knownDir        = "known"
	symptomsDir     = "symptoms"
	firstRoundDir   = "first-round"
	roundsDir       = "rounds"
	inconclusiveDir = "inconclusive"

	sequenceName    = "sequence.yaml"
	originalName    = "original.yaml"
	explanationName = "explanation.md"

	// Shrinking starts from at most this many rounds of a finding.
	maxSightings = 6
	// A finding's folder keeps this many rounds beside its first.
	maxFurtherRounds = 3
	// The logs of this many inconclusive rounds are kept.
	maxInconclusiveKept = 3
)

func findingID(violation check.Violation) string {
	sum := sha256.Sum256([]byte(violation.Signature()))
	return fmt.Sprintf("%s-%x", violation.Kind.Oracle(), sum[:3])
}

// A findingSaver writes a folder for each finding.
type findingSaver struct {
	out     string
	source  Source
	profile string
	unit    string // what the user's command calls a round
	display *progress.Display
}

// save keeps the first round that shows a cause, or the first that shows it without a forged term, and a few
// more. It comes before the tally adds the record, which it must do even if saving fails.
func (s findingSaver) save(t *tally, record *results.Record, result *round.Result) (err error) {
	if record.Round.Verdict == inconclusiveVerdict && t.Inconclusive < maxInconclusiveKept {
		dir := filepath.Join(s.out, inconclusiveDir, fmt.Sprint("round-", record.Round.Round))
		files := map[string][]byte{"reason.txt": []byte(result.Inconclusive + "\n"), sequenceName: []byte(s.fileOf(result, "").String())}
		if err := writeRound(dir, result, files); err != nil {
			return fmt.Errorf("saving an inconclusive round: %w", err)
		}
		s.display.Logf("Inconclusive %s %d has its logs in %s", s.unit, record.Round.Round, dir)
	}
	inRound := t.attribute(record.Findings)
	for i, shown := range inRound {
		e := t.entryFor(shown)
		if e.Count == 0 {
			e.stored = path.Join(folderOf(shown, inRound), sequenceName)
		}
		record.Findings[i].File = e.stored
		dir, evidence := filepath.Join(s.out, path.Dir(e.stored)), result.Violations[i].Evidence
		switch {
		case e.Count == 0 || (e.Byzantine && !shown.Byzantine):
			record.Findings[i].Evidence, e.runs = evidence, nil
			addTimeline(record, result)
			s.announce(shown, record.Round.Round)
			if failure := s.writeFolder(dir, s.fileOf(result, shown.Signature), result); failure != nil {
				err = errors.Join(err, fmt.Errorf("saving the finding %q: %w\n%s\n%s", shown.Title, failure, evidence, s.fileOf(result, shown.Signature)))
			}
		case e.isRoot() && !e.known && e.Count <= maxFurtherRounds && e.Byzantine == shown.Byzantine:
			// Two bugs can share a signature, and another round may tell more than the first.
			err = errors.Join(err, s.writeFolder(filepath.Join(dir, roundsDir, fmt.Sprint(record.Round.Round)), s.fileOf(result, shown.Signature), result))
		}
		if len(e.runs) < maxSightings && (e.Byzantine || !shown.Byzantine) {
			e.runs = append(e.runs, runOf(result, shown.Signature, true))
		}
	}
	return err
}

// folderOf puts a symptom inside the folder of its root.
func folderOf(shown attributed, inRound []attributed) string {
	for _, other := range inRound {
		if other.cause == shown.root && other.cause != shown.cause {
			return path.Join(folderOf(other, nil), symptomsDir, shown.ID)
		}
	}
	if shown.known {
		return path.Join(knownDir, shown.ID)
	}
	return path.Join(findingsDir, shown.ID)
}

func (s findingSaver) announce(shown attributed, round int64) {
	label := "Finding"
	switch {
	case shown.root != shown.cause:
		return
	case shown.known:
		label = "Known finding"
	case shown.Byzantine:
		label = "Byzantine finding"
	}
	if shown.Rerun != 0 {
		label += ", in a rerun of what was found"
	}
	s.display.Logf("%s in %s %d: %s", label, s.unit, round, shown.Title)
}

func (s findingSaver) fileOf(result *round.Result, signature string) sequenceFile {
	file := newSequenceFile(s.source, result.Setup, s.profile)
	file.Seed, file.Signature, file.Sequence = result.Seed, signature, result.Sequence
	if signature != "" {
		file.FaultsFired = new(len(result.Fired))
	}
	return file
}

// writeFolder writes a round that showed the file's signature.
func (s findingSaver) writeFolder(dir string, file sequenceFile, result *round.Result) error {
	if !result.Byzantine() {
		// A term fault that did not fire here must not make a replay, or a known entry, byzantine.
		result, file.Sequence = withoutTermSteps(result), withoutTerm(file.Sequence)
	}
	sequence := filepath.Join(dir, sequenceName)
	if err := writeRound(dir, result, map[string][]byte{explanationName: []byte(explain(result, file, sequence))}); err != nil {
		return err
	}
	// In one step, since it may replace the only copy of a finding.
	return renameio.WriteFile(sequence, []byte(file.String()), 0o644)
}

// withoutTermSteps numbers the steps of a round in which no term fault fired as if it had had none.
func withoutTermSteps(result *round.Result) *round.Result {
	renumber := func(step int) int { return len(withoutTerm(result.Sequence[:step])) }
	honest := *result
	honest.Sequence, honest.StepsReached, honest.Fired = withoutTerm(result.Sequence), renumber(result.StepsReached), slices.Clone(result.Fired)
	for i, fired := range result.Fired {
		honest.Fired[i].Step = renumber(fired.Step)
	}
	return &honest
}

// writeRound writes a round's history and logs, beside the given files.
func writeRound(dir string, result *round.Result, files map[string][]byte) error {
	var ours, jepsens bytes.Buffer
	err := errors.Join(history.Write(&ours, result.History), history.WriteEDN(&jepsens, result.History), os.MkdirAll(dir, 0o755))
	files["history.jsonl"], files["history.edn"] = ours.Bytes(), jepsens.Bytes()
	for i, log := range result.Logs {
		files[logName(i+1)] = log
	}
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o644)
		}
	}
	// The round that was here before may have had more nodes.
	for node := len(result.Logs) + 1; os.Remove(filepath.Join(dir, logName(node))) == nil; node++ {
	}
	return err
}

func logName(node int) string { return fmt.Sprintf("n%d.log", node) }

// keepFirstRound moves a finding's history and logs aside, since the run that replaces them could be of another bug with its signature.
func keepFirstRound(dir string) error {
	files, err := os.ReadDir(dir)
	err = errors.Join(err, os.MkdirAll(filepath.Join(dir, firstRoundDir), 0o755))
	for _, file := range files {
		name := file.Name()
		// If it is there already, an earlier run was killed while it replaced the files.
		_, missing := os.Stat(filepath.Join(dir, firstRoundDir, name))
		if err == nil && missing != nil && (strings.HasPrefix(name, "history.") || strings.HasSuffix(name, ".log")) {
			err = os.Rename(filepath.Join(dir, name), filepath.Join(dir, firstRoundDir, name))
		}
	}
	return err
}
