package campaign

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/shrink"
	"conan.example/conan/internal/live/monitor"
	"conan.example/conan/internal/live/round"
	"conan.example/conan/internal/live/workload"
	"conan.example/conan/internal/progress"
)

// A result's rate is measured afresh in this many runs, since those that chose it were lucky by selection.
const finalRuns = 10

// A Shrinking compares a shrunk sequence with the one that was found.
type Shrinking struct {
	FaultsBefore int `json:"faults_before"`
	FaultsAfter  int `json:"faults_after"`
	// Reproduced of Runs fresh runs of the result showed the signature.
	Reproduced int `json:"reproduced"`
	Runs       int `json:"runs"`
	// Original is the sequence as it was found.
	Original string `json:"original"`
}

// A shrinker runs the cases of package shrink on real clusters.
type shrinker struct {
	setup round.Setup
	sizes []int
	// kinds are the faults that a case may gain.
	kinds   []fault.Kind
	jobs    int
	display *progress.Display
	// failed judges a run. It is called from one goroutine.
	failed func(*round.Result) bool
}

// shrunk is the case that a search chose.
type shrunk struct {
	shrink.Case
	// witness is a run of it that failed, or nil if none has.
	witness *round.Result
	replays replays
	// trouble is why the last inconclusive run was.
	trouble string
}

// runOf describes a round in which the signature was looked for.
func runOf(result *round.Result, signature string, failed bool) shrink.Run {
	setup := result.Setup
	run := shrink.Run{Failed: failed, Hit: map[int]shrink.Hit{}, Case: shrink.Case{
		Sequence: result.Sequence, Nodes: setup.Nodes, Workload: setup.Workload, Knobs: setup.Knobs, Seed: result.Seed,
	}}
	for _, fired := range result.Fired {
		run.Hit[fired.Step] = shrink.Hit{Node: fired.Node, At: fired.Start.Sub(result.Start)}
	}
	if violation, found := violationNamed(result, signature); found {
		run.Seen = violation.Seen
	}
	run.Elected = slices.ContainsFunc(result.Roles, func(c monitor.RoleChange) bool { return c.Role == fault.Leader && c.Time.After(result.Start) })
	return run
}

func (s shrinker) setupOf(c shrink.Case) round.Setup {
	setup := s.setup
	setup.Nodes, setup.Workload, setup.Knobs = c.Nodes, c.Workload, c.Knobs
	return setup
}

func (s shrinker) caseOf(file *sequenceFile) shrink.Case {
	return shrink.Case{
		Sequence: file.Sequence, Nodes: cmp.Or(file.Nodes, s.setup.Nodes), Workload: file.Workload.WithDefaults(s.setup.Timing.Election),
		Knobs: file.Knobs, Seed: file.Seed,
	}
}

// search reports false if no run failed.
func (s shrinker) search(ctx context.Context, sightings []shrink.Run, limit time.Duration) (shrunk, bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	l := &lab{shrinker: s, ctx: ctx, done: make(chan *round.Result, s.jobs), began: time.Now(), limit: limit}
	defer l.running.Wait()
	defer cancel()
	best, failed := shrink.Shrink(shrink.Problem{
		Sightings: sightings, Sizes: s.sizes, Jobs: s.jobs,
		Workload: workload.Settings{}.WithDefaults(s.setup.Timing.Election), Election: s.setup.Timing.Election,
		Kinds: s.kinds, Valid: func(c shrink.Case) bool {
			return cmp.Or(c.Sequence.Validate(c.Nodes, s.setup.Messages()), c.Workload.Validate()) == nil
		},
	}, l)
	return shrunk{Case: best, trouble: l.trouble}, failed
}

// measure runs the result afresh, for as long as more allows, and keeps the failure that tells it best.
func (s shrinker) measure(ctx context.Context, best *shrunk, more func(started int) bool) {
	for result := range repeat(ctx, s.setupOf(best.Case), best.Sequence, best.Seed, s.jobs, more) {
		if best.replays.Runs++; s.failed(result) {
			best.replays.Reproduced++
			if best.witness == nil || len(result.Violations) > len(best.witness.Violations) {
				best.witness = result
			}
		}
		s.display.Update(best.replays.Runs, finalRuns, fmt.Sprintf("replaying the result: reproduced in %d of %d runs", best.replays.Reproduced, best.replays.Runs))
	}
}

// A lab is the machine, as one search sees it.
type lab struct {
	shrinker
	ctx            context.Context
	began          time.Time
	limit          time.Duration
	done           chan *round.Result
	running        sync.WaitGroup
	runs, failures int
	trouble        string
}

func (l *lab) Start(c shrink.Case) {
	l.running.Go(func() {
		result, _ := round.Run(l.ctx, l.setupOf(c), c.Sequence, c.Seed)
		l.done <- result
	})
}

func (l *lab) Await() (shrink.Run, bool) {
	result := <-l.done
	if l.ctx.Err() != nil {
		return shrink.Run{}, false
	}
	run := runOf(result, l.setup.Sought, l.failed(result))
	if l.runs++; run.Failed {
		l.failures++
	}
	l.trouble = cmp.Or(result.Inconclusive, l.trouble)
	elapsed := time.Since(l.began)
	l.display.Update(int(elapsed.Milliseconds()), int(l.limit.Milliseconds())+1,
		fmt.Sprintf("shrinking %s/%s  runs %d  failed %d", elapsed.Round(time.Second), l.limit.Round(time.Second), l.runs, l.failures))
	return run, true
}
