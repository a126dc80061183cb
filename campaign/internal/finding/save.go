package finding

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/explain"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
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
	pageName        = "report.html"

	// Shrinking starts from at most this many rounds of a finding.
	maxShrinkStarts = 6
	// A finding's folder keeps this many rounds beside its first.
	maxFurtherRounds = 3
	// The logs of this many inconclusive rounds are kept.
	maxInconclusiveKept = 3
)

// Save keeps the first round that shows a cause, or the first that shows it without a byzantine fault, and a few
// more. Add must follow, even if saving fails.
func (t *Tally) Save(saved *results.Rows, result *lab.Result) (err error) {
	if saved.Round.Verdict == rows.Inconclusive && t.Inconclusive < maxInconclusiveKept {
		dir := filepath.Join(t.Out, inconclusiveDir, fmt.Sprint("round-", saved.Round.Round))
		files := map[string][]byte{"reason.txt": []byte(result.Inconclusive + "\n"), sequenceName: []byte(seqfile.Of(result, "").String())}
		if err := writeRound(dir, result, files); err != nil {
			return fmt.Errorf("saving an inconclusive round: %w", err)
		}
		t.Display.Logf("Inconclusive %s %d has its logs in %s", t.Unit, saved.Round.Round, dir)
	}
	inRound := t.attribute(saved.Findings)
	for i, shown := range inRound {
		e := t.entryFor(shown)
		if e.Count == 0 {
			e.stored = path.Join(folderOf(shown, inRound), sequenceName)
		}
		saved.Findings[i].File = e.stored
		dir, evidence := filepath.Join(t.Out, path.Dir(e.stored)), result.Violations[i].Evidence
		switch {
		case e.Count == 0 || (e.Byzantine && !shown.Byzantine):
			saved.Findings[i].Evidence, e.runs = evidence, nil
			rows.AddTimeline(saved, result)
			t.announce(shown, saved.Round.Round)
			if failure := writeFolder(dir, seqfile.Of(result, shown.Signature), result); failure != nil {
				err = errors.Join(err, fmt.Errorf("saving the finding %q: %w\n%s\n%s", shown.Title, failure, evidence, seqfile.Of(result, shown.Signature)))
			}
		case e.isRoot() && !e.known && e.Count <= maxFurtherRounds && e.Byzantine == shown.Byzantine, t.stopsAt(shown):
			// Two bugs can share a signature, so another round may tell more than the first, and the one that ends a hunt may be the only one of its bug.
			err = errors.Join(err, writeFolder(filepath.Join(dir, roundsDir, fmt.Sprint(saved.Round.Round)), seqfile.Of(result, shown.Signature), result))
		}
		if len(e.runs) < maxShrinkStarts && (e.Byzantine || !shown.Byzantine) {
			e.runs = append(e.runs, shrink.RunOf(result, shown.Signature, true))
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

func (t *Tally) announce(shown attributed, number int64) {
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
	t.Display.Logf("%s in %s %d: %s", label, t.Unit, number, shown.Title)
}

// writeFolder writes a round that showed the file's signature.
func writeFolder(dir string, file seqfile.File, result *lab.Result) error {
	return writeAccount(accountOf(dir, file, result))
}

func accountOf(dir string, file seqfile.File, result *lab.Result) *explain.Account {
	if !result.Byzantine() && !result.Lab.Exact() {
		// A byzantine fault that did not fire here must not make a replay, or a known entry, byzantine.
		result, file.Sequence = withoutByzantineSteps(result), withoutByzantine(file.Sequence)
	}
	return explain.New(result, file, filepath.Join(dir, sequenceName))
}

// KeepRun writes a run to a folder, whether it failed or not. Of one that showed the signature, it also says what each fault did.
func KeepRun(ctx context.Context, dir string, file seqfile.File, result *lab.Result) error {
	account := accountOf(dir, file, result)
	account.CompareWithoutEachFault(ctx)
	return writeAccount(account)
}

func writeAccount(account *explain.Account) error {
	page, err := account.Page()
	if err != nil {
		return err
	}
	dir, files := filepath.Dir(account.Path), map[string][]byte{pageName: page}
	if account.Violation.Kind != "" {
		files[explanationName] = []byte(account.Markdown())
	}
	if err := writeRound(dir, account.Result, files); err != nil {
		return err
	}
	// In one step, since it may replace the only copy of a finding.
	return errors.Join(renameio.WriteFile(account.Path, []byte(account.File.String()), 0o644), results.Trace.Write(dir, account.Trace.Rows()))
}

// withoutByzantineSteps numbers the steps of a round in which no byzantine fault fired as if it had had none.
func withoutByzantineSteps(result *lab.Result) *lab.Result {
	renumber := func(step int) int { return len(withoutByzantine(result.Sequence[:step])) }
	honest := *result
	honest.Round = new(*result.Round)
	honest.Sequence, honest.StepsReached, honest.Fired = withoutByzantine(result.Sequence), renumber(result.StepsReached), slices.Clone(result.Fired)
	for i, fired := range result.Fired {
		honest.Fired[i].Step = renumber(fired.Step)
	}
	return &honest
}

// writeRound writes a round's history and logs, beside the given files.
func writeRound(dir string, result *lab.Result, files map[string][]byte) error {
	var ours, jepsens bytes.Buffer
	err := errors.Join(history.Write(&ours, result.History), history.WriteEDN(&jepsens, result.History), os.MkdirAll(dir, 0o755))
	files["history.jsonl"], files["history.edn"] = ours.Bytes(), jepsens.Bytes()
	for i, log := range result.Logs {
		files[round.LogPath("", i+1)] = log
	}
	for name, content := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, name), content, 0o644)
		}
	}
	// The round that was here before may have had more nodes.
	for node := len(result.Logs) + 1; os.Remove(filepath.Join(dir, round.LogPath("", node))) == nil; node++ {
	}
	return err
}

// keepFirstRound moves a finding's history, trace and logs aside, since the run that replaces them could be of another bug with its signature.
func keepFirstRound(dir string) error {
	files, err := os.ReadDir(dir)
	err = errors.Join(err, os.MkdirAll(filepath.Join(dir, firstRoundDir), 0o755))
	for _, file := range files {
		name := file.Name()
		// If it is there already, an earlier run was killed while it replaced the files.
		_, missing := os.Stat(filepath.Join(dir, firstRoundDir, name))
		if err == nil && missing != nil && (strings.HasPrefix(name, "history.") || strings.HasSuffix(name, ".log") || name == results.Trace.File()) {
			err = os.Rename(filepath.Join(dir, name), filepath.Join(dir, firstRoundDir, name))
		}
	}
	return err
}

func withoutByzantine(sequence fault.Sequence) fault.Sequence {
	return slices.DeleteFunc(slices.Clone(sequence), func(s fault.Step) bool { return s.Kind.IsByzantine() })
}
