package bugs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/results"
	"conan.example/conan/targets"
)

// A sequence does not show its bug on every schedule, so it gets up to this many runs.
const maxTries = 100

// CheckOptions say how to check a bug.
type CheckOptions struct {
	Clones Clones
	// Times is the number of runs on each build.
	Times int
	// Engine is "auto", "sim" or "live".
	Engine   string
	Progress io.Writer
}

// A Proof is how a bug's sequence told its two builds apart.
type Proof struct {
	// Shown of the Tries on the build with the bug showed it, the first with Signature.
	Tries     int    `json:"tries"`
	Shown     int    `json:"shown"`
	Signature string `json:"signature"`
	// Exact counts the replays, out of Times, of a simulated run that showed it, which had that run's digest and showed it again.
	Exact int `json:"exact"`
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
	replay := campaign.ReplayOptions{Times: options.Times, OnlyFindings: true}
	replay.Source, replay.File, replay.Engine, replay.Progress = buggy, filepath.Join(dir, "sequence.yaml"), options.Engine, options.Progress
	if err := os.WriteFile(replay.File, b.sequence, 0o600); err != nil {
		return proof, err
	}
	for proof.Shown == 0 {
		if proof.Tries >= maxTries {
			return proof, fmt.Errorf("the sequence of %s did not show it in %d runs", b.ID, proof.Tries)
		}
		replay.Skip, replay.Out = proof.Tries, filepath.Join(dir, strconv.Itoa(proof.Tries))
		summary, err := campaign.Replay(ctx, replay)
		// Inconclusive runs are only lost tries.
		if summary == nil || ctx.Err() != nil {
			return proof, fmt.Errorf("replaying %s: %w", b.ID, err)
		}
		shown := b.shownBy(summary, nodes)
		proof.Tries, proof.Shown, proof.Signature = proof.Tries+options.Times, shown.runs, shown.signature
		replay.Progress = nil // the later runs would say the same
		if proof.Shown > 0 && summary.Choice.Exact() {
			replay.Engine = string(summary.Kind)
			if proof.Exact, err = replayExactly(ctx, replay, shown.file); err != nil {
				return proof, fmt.Errorf("replaying %s: %w", b.ID, err)
			}
		}
	}
	if b.Fixed == "" {
		return proof, nil
	}

	fixed, err := options.Clones.Release(ctx, b.Fixed)
	if err != nil {
		return proof, err
	}
	replay.Source, replay.Out = campaign.Source{Target: fixed}, filepath.Join(dir, "fixed")
	replay.Skip, replay.Times, replay.Progress = 0, proof.Tries, options.Progress
	summary, err := campaign.Replay(ctx, replay)
	if err != nil {
		return proof, fmt.Errorf("replaying %s on %s: %w", b.ID, b.Fixed, err)
	}
	proof.CleanRuns = summary.Runs - summary.Inconclusive
	return proof, b.checkAbsent(summary, nodes)
}

// replayExactly runs a finding's own schedule again and again, and returns an error at the first run that differs.
func replayExactly(ctx context.Context, replay campaign.ReplayOptions, file string) (exact int, err error) {
	times, dir := replay.Times, replay.Out
	for replay.File, replay.Skip, replay.Times = file, 0, 1; exact < times; exact++ {
		replay.Out = filepath.Join(dir, "again", strconv.Itoa(exact))
		summary, err := campaign.Replay(ctx, replay)
		if err != nil {
			return exact, err
		}
		if !summary.Exact || summary.Reproduced == 0 {
			return exact, errors.New("a simulated run that showed it did not repeat")
		}
	}
	return exact, nil
}

// checkAbsent returns an error unless the runs on the fixed build were a fair try at the bug, and did not show it.
func (b *Bug) checkAbsent(summary *campaign.ReplaySummary, nodes int) error {
	if signature := b.shownBy(summary, nodes).signature; signature != "" {
		return fmt.Errorf("%s should not have the bug %s, but its sequence shows %q there", b.Fixed, b.ID, signature)
	}
	if b.SequenceLength > 0 && !slices.ContainsFunc(slices.Collect(maps.Values(summary.FaultsFired)), func(count int) bool { return count > 0 }) {
		return fmt.Errorf("no fault of the sequence of %s fired on %s, so its runs prove nothing", b.ID, b.Fixed)
	}
	// Replay does not say so if any run had a finding, even one of another bug.
	if results.TooManyInconclusive(summary.Inconclusive, summary.Runs) {
		return fmt.Errorf("%d of %d runs of %s on %s were inconclusive, so they prove nothing", summary.Inconclusive, summary.Runs, b.ID, b.Fixed)
	}
	return nil
}
