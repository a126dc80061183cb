package bugs

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"conan.example/conan/campaign"
	"conan.example/conan/results"
)

// Threads and timers differ from run to run, so a sequence does not show its bug every time.
const maxTries = 30

// A Proof is how a bug's sequence told its two builds apart.
type Proof struct {
	// Tries is how many runs it took to show the bug, and Signature what showed it.
	Tries     int    `json:"tries"`
	Signature string `json:"signature"`
	// CleanRuns counts the runs without the bug that were judged, none of which showed it.
	CleanRuns int `json:"clean_runs"`
}

// Check returns an error unless the sequence shows the bug on the build that has it, and in none of
// cleanRuns runs on the build that does not.
func (b *Bug) Check(ctx context.Context, cleanRuns int, progress io.Writer) (proof Proof, err error) {
	buggy, err := b.Build(ctx)
	if err != nil {
		return proof, err
	}
	dir, err := os.MkdirTemp("", "conan-bug-")
	if err != nil {
		return proof, err
	}
	defer os.RemoveAll(dir)
	options := campaign.ReplayOptions{Source: buggy, File: filepath.Join(dir, "sequence.yaml"), Times: 1, Progress: progress}
	if err := os.WriteFile(options.File, b.sequence, 0o600); err != nil {
		return proof, err
	}
	for proof.Signature == "" {
		if proof.Tries == maxTries {
			return proof, fmt.Errorf("the sequence of %s did not show it in %d runs", b.ID, maxTries)
		}
		proof.Tries++
		options.Out = filepath.Join(dir, strconv.Itoa(proof.Tries))
		summary, err := campaign.Replay(ctx, options)
		// One inconclusive run is only a lost try.
		if summary == nil || ctx.Err() != nil {
			return proof, fmt.Errorf("replaying %s: %w", b.ID, err)
		}
		proof.Signature = b.shownBy(summary.Findings)
	}

	options.Source, options.Times, options.Out = campaign.Source{Target: b.Fixed}, cleanRuns, filepath.Join(dir, "fixed")
	summary, err := campaign.Replay(ctx, options)
	if err != nil {
		return proof, fmt.Errorf("replaying %s on %s: %w", b.ID, b.Fixed, err)
	}
	if signature := b.shownBy(summary.Findings); signature != "" {
		return proof, fmt.Errorf("%s should not have the bug %s, but its sequence shows %q there", b.Fixed, b.ID, signature)
	}
	proof.CleanRuns = summary.Runs - summary.Inconclusive
	return proof, nil
}

func (b *Bug) shownBy(findings []campaign.Finding) (signature string) {
	for _, finding := range findings {
		if b.Shows(results.Finding{Signature: finding.Signature, Byzantine: finding.Byzantine}) {
			return finding.Signature
		}
	}
	return ""
}
