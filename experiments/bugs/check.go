package bugs

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"conan.example/conan/campaign"
	"conan.example/conan/targets"
)

// Threads and timers differ from run to run, so a sequence does not show its bug every time.
const maxTries = 30

// CheckOptions say how to check a bug.
type CheckOptions struct {
	Clones Clones
	// Times is the number of runs on each build.
	Times    int
	Progress io.Writer
}

// A Proof is how a bug's sequence told its two builds apart.
type Proof struct {
	// Shown of the Tries on the build with the bug showed it, the first with Signature.
	Tries     int    `json:"tries"`
	Shown     int    `json:"shown"`
	Signature string `json:"signature"`
	// CleanRuns counts the runs on the fixed build that were judged, none of which showed it.
	CleanRuns int `json:"clean_runs"`
}

// Check returns an error unless the sequence shows the bug on the build that has it, and in no run on the
// fixed one, if there is one. The first gets more runs if it needs them.
func (b *Bug) Check(ctx context.Context, options CheckOptions) (proof Proof, err error) {
	buggy, err := b.Build(ctx, options.Clones)
	if err != nil {
		return proof, err
	}
	target, err := targets.Resolve(buggy.Target)
	if err != nil {
		return proof, err
	}
	nodes := cmp.Or(b.nodes, target.Nodes)
	dir, err := os.MkdirTemp("", "conan-bug-")
	if err != nil {
		return proof, err
	}
	defer os.RemoveAll(dir)
	replay := campaign.ReplayOptions{Times: 1}
	replay.Source, replay.File, replay.Jobs, replay.Progress = buggy, filepath.Join(dir, "sequence.yaml"), 1, options.Progress
	if err := os.WriteFile(replay.File, b.sequence, 0o600); err != nil {
		return proof, err
	}
	for proof.Tries < options.Times || proof.Shown == 0 {
		if proof.Shown == 0 && proof.Tries == max(maxTries, options.Times) {
			return proof, fmt.Errorf("the sequence of %s did not show it in %d runs", b.ID, proof.Tries)
		}
		proof.Tries++
		replay.Out = filepath.Join(dir, strconv.Itoa(proof.Tries))
		summary, err := campaign.Replay(ctx, replay)
		// One inconclusive run is only a lost try.
		if summary == nil || ctx.Err() != nil {
			return proof, fmt.Errorf("replaying %s: %w", b.ID, err)
		}
		if signature := b.shownBy(summary, nodes); signature != "" {
			proof.Shown, proof.Signature = proof.Shown+1, cmp.Or(proof.Signature, signature)
		}
		replay.Progress = nil // the later runs would say the same
	}
	if b.Fixed == "" {
		return proof, nil
	}

	fixed, err := options.Clones.Release(ctx, b.Fixed)
	if err != nil {
		return proof, err
	}
	replay.Source, replay.Out = campaign.Source{Target: fixed}, filepath.Join(dir, "fixed")
	replay.Times, replay.Progress = options.Times, options.Progress
	summary, err := campaign.Replay(ctx, replay)
	if err != nil {
		return proof, fmt.Errorf("replaying %s on %s: %w", b.ID, b.Fixed, err)
	}
	proof.CleanRuns = summary.Runs - summary.Inconclusive
	return proof, b.checkAbsent(summary, nodes)
}

// checkAbsent returns an error unless the runs on the fixed build were a fair try at the bug, and did not show it.
func (b *Bug) checkAbsent(summary *campaign.ReplaySummary, nodes int) error {
	if signature := b.shownBy(summary, nodes); signature != "" {
		return fmt.Errorf("%s should not have the bug %s, but its sequence shows %q there", b.Fixed, b.ID, signature)
	}
	if b.SequenceLength > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(summary.FaultsFired)), func(count int) bool { return count > 0 }) {
		return fmt.Errorf("no fault of the sequence of %s fired on %s, so its runs prove nothing", b.ID, b.Fixed)
	}
	// Replay does not say so if any run had a finding, even one of another bug.
	if 5*summary.Inconclusive > summary.Runs {
		return fmt.Errorf("%d of %d runs of %s on %s were inconclusive, so they prove nothing", summary.Inconclusive, summary.Runs, b.ID, b.Fixed)
	}
	return nil
}
