package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/record"
)

// FinalRuns returns how often a result is run afresh. Live, the runs that chose it were lucky by selection. In the
// simulation, a second run only checks that it repeats.
func FinalRuns(l *lab.Lab) int {
	if l.Exact() {
		return 2
	}
	return 10
}

// A Shrinker runs the search on a lab's clusters.
type Shrinker struct {
	Lab *lab.Lab
	// Signature is the failure to keep, or empty for any.
	Signature string
	Sizes     []int
	// Kinds are the faults that a case may gain.
	Kinds   []fault.Kind
	Display *progress.Display
	// Failed judges a run. It is called from one goroutine.
	Failed func(*lab.Result) bool
}

// Shrunk is the input that a search chose.
type Shrunk struct {
	engine.Input
	// Witness is a run of it that failed, or nil if none has.
	Witness *lab.Result
	Replays seqfile.Replays
	// Trouble is why the last inconclusive run was.
	Trouble string
}

// File returns the sequence file of the result.
func (s Shrinker) File(best Shrunk) seqfile.File {
	file := seqfile.New(s.Lab, best.Input, s.Signature)
	if file.Replays = best.Replays; best.Witness != nil {
		file.FaultsFired, file.Digest = new(len(best.Witness.Fired)), best.Witness.Digest
	}
	return file
}

// RunOf describes a round in which the signature was looked for.
func RunOf(result *lab.Result, signature string, failed bool) Run {
	run := Run{Failed: failed, Hit: map[int]Hit{}, Case: Case(result.Input)}
	for _, fired := range result.Fired {
		run.Hit[fired.Step] = Hit{Node: fired.Node, At: fired.Start}
	}
	if violation, found := result.Violation(signature); found {
		run.Seen = violation.Seen
	}
	run.Elected = slices.ContainsFunc(result.Roles, func(c record.RoleChange) bool { return c.Role == record.Leader && c.Time > 0 })
	return run
}

// input does not wait long for a recovery, unless the failure is the lack of one.
func (s Shrinker) input(c Case) engine.Input {
	c.Impatient = check.CauseOfVersion1(s.Signature).BreaksSafety()
	return engine.Input(c)
}

// Search starts from runs that showed the failure, or from a case that has not been run. It reports false if no run failed.
func (s Shrinker) Search(ctx context.Context, starts []Run, limit time.Duration) (Shrunk, bool) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	r := &poolRunner{Shrinker: s, pool: s.Lab.NewPool(ctx), began: time.Now(), limit: limit}
	defer r.pool.Close()
	problem := task{
		Starts: starts, Sizes: s.Sizes, Jobs: s.Lab.Jobs, Workload: s.Lab.Input(0).Workload, Election: s.Lab.Timing.Election, Kinds: s.Kinds,
		Valid: func(c Case) bool {
			return cmp.Or(c.Sequence.Validate(c.Nodes, s.Lab.Messages), c.Workload.Validate()) == nil
		},
	}
	var best Case
	var failed bool
	if s.Lab.Exact() {
		best, failed = shrinkExactly(problem, func(cases []Case) (Run, bool) { return r.firstToFail(ctx, cases) })
	} else {
		best, failed = shrink(problem, r)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && (s.Lab.Exact() || r.runs == 0) {
		s.Display.Logf("Time for shrinking ran out after %d runs, so the sequence may have steps that it does not need", r.runs)
	}
	return Shrunk{Input: engine.Input(best), Trouble: r.trouble}, failed
}

// Measure runs the result afresh, for as long as more allows, and keeps the failure with the most evidence.
func (s Shrinker) Measure(ctx context.Context, best *Shrunk, more func(started int) bool) {
	for _, result := range s.Lab.NewPool(ctx).Each(func(started int) (engine.Input, bool) {
		return s.input(Case(best.Input)), started < FinalRuns(s.Lab) && more(started)
	}) {
		if best.Replays.Runs++; s.Failed(result) {
			best.Replays.Reproduced++
			if best.Witness == nil || len(result.Violations) > len(best.Witness.Violations) {
				best.Witness = result
			}
		}
		s.Display.Update(best.Replays.Runs, FinalRuns(s.Lab), fmt.Sprintf("replaying the result: reproduced in %d of %d runs", best.Replays.Reproduced, best.Replays.Runs))
	}
}

// A poolRunner implements Runner.
type poolRunner struct {
	Shrinker
	pool           *lab.Pool
	began          time.Time
	limit          time.Duration
	runs, failures int
	trouble        string
}

func (r *poolRunner) Start(c Case) { r.pool.Start(r.input(c)) }

func (r *poolRunner) Await() (Run, bool) {
	result := r.pool.Await()
	if result == nil {
		return Run{}, false
	}
	return r.note(result), true
}

// firstToFail implements Trier.
func (r *poolRunner) firstToFail(ctx context.Context, cases []Case) (Run, bool) {
	for _, result := range r.Lab.NewPool(ctx).Each(func(i int) (input engine.Input, more bool) {
		if more = i < len(cases); more {
			input = engine.Input(cases[i])
		}
		return input, more
	}) {
		if run := r.note(result); run.Failed {
			return run, true
		}
	}
	return Run{}, false
}

func (r *poolRunner) note(result *lab.Result) Run {
	run := RunOf(result, r.Signature, r.Failed(result))
	if r.runs++; run.Failed {
		r.failures++
	}
	r.trouble = cmp.Or(result.Inconclusive, r.trouble)
	elapsed := time.Since(r.began)
	if r.Lab.Exact() {
		r.Display.Update(min(r.runs, exactCutRuns+exactPlainerRuns-1), exactCutRuns+exactPlainerRuns, fmt.Sprintf("shrinking  runs %d  reproduced %d", r.runs, r.failures))
		return run
	}
	r.Display.Update(int(elapsed.Milliseconds()), int(r.limit.Milliseconds())+1,
		fmt.Sprintf("shrinking %s/%s  runs %d  reproduced %d", elapsed.Round(time.Second), r.limit.Round(time.Second), r.runs, r.failures))
	return run
}
