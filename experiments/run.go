package experiments

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

const lockRetry = 200 * time.Millisecond

// An Outcome is what became of one piece.
type Outcome struct {
	Dir string `json:"dir"`
	// Summary is one line for a person.
	Summary string `json:"summary"`
	// Findings are those of a campaign, but for the bug that it hunted.
	Findings []campaign.Finding `json:"findings,omitempty"`
	Failed   bool               `json:"failed"`
}

// Run runs the pieces in order, and returns their outcomes also beside an error. A piece that could
// not test does not stop the others; bad input does.
func (s *Schedule) Run(ctx context.Context) ([]Outcome, error) {
	display := progress.New(s.options.Progress)
	outcomes, failed := []Outcome{}, 0
	if s.Pieces == 0 && len(s.Skipped) > 0 {
		return outcomes, s.skippedError()
	}
	if err := s.describeBenchmark(); err != nil {
		return outcomes, err
	}
	for i, c := range s.todo {
		display.Logf("[%d/%d] %s", i+1, len(s.todo), c.Dir)
		outcome := Outcome{Dir: filepath.Join(s.Out, c.Dir)}
		if err := s.runOnce(ctx, c, &outcome, display); ctx.Err() != nil || exit.Code(err) == exit.BadInput {
			return outcomes, fmt.Errorf("%s: %w", c.Dir, cmp.Or(ctx.Err(), err))
		} else if err != nil {
			outcome.Summary, outcome.Failed = err.Error(), true
			failed++
		}
		display.Logf("[%d/%d] %s: %s", i+1, len(s.todo), c.Dir, outcome.Summary)
		outcomes = append(outcomes, outcome)
	}
	err := s.skippedError()
	if failed > 0 {
		err = errors.Join(err, fmt.Errorf("%d of %d pieces could not be measured; the same command goes on with them, and deleting a piece's folder starts it afresh", failed, len(s.todo)))
	}
	return outcomes, err
}

// runOnce waits for any other process that is running the piece, and then runs what is left of it.
func (s *Schedule) runOnce(ctx context.Context, c piece, outcome *Outcome, display *progress.Display) error {
	if err := os.MkdirAll(filepath.Dir(outcome.Dir), 0o755); err != nil {
		return exit.Inputf("creating the output folder: %w", err)
	}
	// A file, because NFS locks a folder on one machine only.
	lock := flock.New(outcome.Dir+".lock", flock.SetFlag(os.O_CREATE|os.O_RDWR))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		display.Logf("Another process is running %s; waiting for it", c.Dir)
		_, err = lock.TryLockContext(ctx, lockRetry)
	}
	if err != nil {
		return fmt.Errorf("locking %s: %w", lock.Path(), err)
	}
	finished, err := s.finished(c)
	switch {
	case err != nil:
	case finished && c.TotalTime > 0:
		outcome.Summary = "it has no time left, or another process has finished it"
	case finished:
		outcome.Summary = "another process has finished it"
	case c.IsCampaign():
		err = s.runCampaign(ctx, c, outcome)
	default:
		err = s.runTiming(ctx, c, outcome, display)
	}
	if err == nil {
		// Two processes could now hold a lock each, but both would find the piece finished.
		_ = os.Remove(lock.Path())
	}
	return err
}

// describeBenchmark writes the tables that analysis needs beside the pieces. Every shard writes the same.
func (s *Schedule) describeBenchmark() error {
	if err := os.MkdirAll(s.Out, 0o755); err != nil {
		return exit.Inputf("creating the output folder: %w", err)
	}
	benchmark, err := bugs.All()
	if err != nil {
		return err
	}
	var rows []results.Bug
	for _, bug := range benchmark {
		rows = append(rows, bug.Bug)
	}
	// Shards that share the folder must not share a draft.
	draft, err := os.MkdirTemp(s.Out, ".draft-")
	if err != nil {
		return exit.Inputf("writing to the output folder: %w", err)
	}
	defer os.RemoveAll(draft)
	publish := func(file string) error { return os.Rename(filepath.Join(draft, file), filepath.Join(s.Out, file)) }
	return cmp.Or(results.Systems.Write(draft, plan.Systems()), results.Bugs.Write(draft, rows), publish(results.Systems.File()), publish(results.Bugs.File()))
}

func (s *Schedule) labels(c piece) (results.Labels, error) {
	digests, err := c.Digests()
	inputs, _ := json.Marshal(digests) // a map of strings always encodes
	return results.Labels{Plan: s.Plan, Experiment: c.Kind, Repetition: int64(c.Repetition), Inputs: string(inputs)}, err
}

func (s *Schedule) runCampaign(ctx context.Context, c piece, outcome *Outcome) error {
	c, _, shareErr := s.withShare(c)
	labels, err := s.labels(c)
	if err = cmp.Or(shareErr, err); err != nil {
		return err
	}
	options := campaign.Options{
		Source: campaign.Source{Target: c.subject.Target}, TargetLabel: c.subject.label,
		Profile: c.Profile, Engine: c.Engine, Seed: new(c.Seed), Nodes: c.Nodes, Jobs: s.options.Jobs, Rounds: c.Rounds, Time: c.Time,
		Out: outcome.Dir, Resume: true, NoShrink: true, Progress: s.options.Progress,
		Labels: labels,
	}
	if c.Command != nil {
		options.StrategyCommand, options.StrategyName = c.Command, c.Strategy
	} else if c.Strategy != plan.Default {
		options.Baseline = c.Strategy
	}
	scratch, err := os.MkdirTemp("", "conan-points-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if c.Bug != nil {
		if err := hunt(ctx, c.Bug, s.options.Checkouts, &options); err != nil {
			return err
		}
	}
	if options.Points, err = s.plan.PointsFile(c.PointSet, scratch); err != nil {
		return err
	}
	_, options.PointsLabel = filepath.Split(options.Points)
	summary, err := campaign.Run(ctx, options)
	if summary == nil {
		return err
	}
	return cmp.Or(err, outcome.describe(summary, c.Bug))
}

// hunt sets a campaign to run until it shows a bug. It is told nothing of the bug, but for any opt-in oracle.
func hunt(ctx context.Context, bug *bugs.Bug, clones bugs.Clones, options *campaign.Options) (err error) {
	options.Labels.Bug, options.StopAt = bug.ID, bug.Shows
	if bug.Seeded {
		options.ReplaceLabel = "seeded bug " + bug.ID
	} else if bug.PutBack {
		options.ReplaceLabel = "bug " + bug.ID + " put back"
	}
	if bug.Oracles != "" {
		options.Oracles = strings.Split(bug.Oracles, ",")
	}
	options.Source, err = bug.Build(ctx, clones)
	return err
}

// firstFind is the place of the first finding that is the bug, or -1. A rerun after the rounds does not count for the search.
func firstFind(findings []results.Finding, bug *bugs.Bug) int {
	return slices.IndexFunc(findings, func(f results.Finding) bool { return f.Rerun == 0 && bug.Shows(f) })
}

func (o *Outcome) describe(summary *campaign.Summary, bug *bugs.Bug) error {
	o.Summary = fmt.Sprintf("%s in %s, %d of %d points", progress.Count(summary.Rounds, "round"), roughly(summary.Seconds), summary.PointsReached, summary.PointsTotal)
	if o.Findings = summary.Findings; bug == nil {
		return nil
	}
	// Only the saved rows have each round's circumstances.
	rows, err := results.Findings.Read(o.Dir)
	at := firstFind(rows, bug)
	if at < 0 {
		o.Summary += ", bug not found"
		return err
	}
	o.Summary += fmt.Sprint(", bug found in round ", rows[at].Round)
	o.Findings = slices.DeleteFunc(o.Findings, func(f campaign.Finding) bool {
		return slices.Contains(f.Signatures(), rows[at].Signature) || int64(f.Round) == rows[at].Round
	})
	return nil
}

// runTiming writes its table only at the end, so one that is interrupted starts again.
func (s *Schedule) runTiming(ctx context.Context, c piece, outcome *Outcome, display *progress.Display) error {
	bench := campaign.Bench{
		System: c.subject.System, Nodes: cmp.Or(c.Nodes, c.subject.Nodes), Progress: display,
		Target: c.subject.label, Run: s.Plan + "/" + c.Dir + " " + time.Now().UTC().Format(time.RFC3339),
	}
	if err := os.MkdirAll(outcome.Dir, 0o755); err != nil {
		return exit.Inputf("creating the output folder: %w", err)
	}
	if c.Kind == plan.Overhead {
		blocks, err := bench.Latency(ctx, c.Time)
		if err != nil {
			return err
		}
		outcome.Summary = fmt.Sprintf("%d blocks of writes", len(blocks))
		return results.Overheads.Write(outcome.Dir, blocks)
	}
	trials, err := bench.Delays(ctx, c.Cap, c.Bisections)
	if err != nil {
		return err
	}
	outcome.Summary = fmt.Sprintf("%d delays tried", len(trials))
	return results.Delays.Write(outcome.Dir, trials)
}
