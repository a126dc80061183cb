package finding

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/rows"
	"conan.example/conan/campaign/internal/seqfile"
)

// noteRerun saves what a run after the rounds has shown, if any of it is news: a cause that no round
// showed, or one that had shown only with a byzantine fault. Origin is the round whose sequence it varies.
func (f *FollowUp) noteRerun(result *lab.Result, origin int) {
	saved := rows.Of(origin, result)
	isNews := slices.ContainsFunc(f.attribute(saved.Findings), func(shown attributed) bool {
		e := f.find(shown.cause, shown.root, shown.known)
		return (shown.root == shown.cause || shown.cause.IsCrash()) && (e == nil || e.Byzantine && !shown.Byzantine)
	})
	if !isNews {
		return
	}
	for i := range saved.Findings {
		saved.Findings[i].Rerun = f.reruns + 1
	}
	err := f.Save(&saved, result)
	f.addFindings(saved.Findings)
	f.saveErr = errors.Join(f.saveErr, err, f.Writer.Amend(int64(origin), saved.Findings))
}

const (
	// A bug that shows in one run of eight gets through this many unseen once in 200 times.
	mostHonestRuns = 40
	// If the byzantine fault were a bystander, runs without it would fail as often as runs with it. This
	// many failures with it, and none in as many runs without, happen by chance once in 256 times.
	conclusiveFailures = 8
)

// confirmByzantine reruns the sequences of each byzantine finding without its byzantine faults. They may
// have been bystanders, and then a real bug would be left out of the exit code.
func (f *FollowUp) confirmByzantine(ctx context.Context) {
	for _, e := range slices.Clone(f.entries) {
		if !e.Byzantine || e.known || !e.isRoot() && !e.cause.IsCrash() {
			continue
		}
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(e.File), roundsDir, "*", sequenceName))
		var files []*seqfile.File
		for _, path := range append([]string{e.File}, paths...) {
			if file, err := seqfile.Read(path); err == nil {
				files = append(files, file)
			}
		}
		if len(files) > 0 && ctx.Err() == nil {
			f.Display.Done()
			f.Display.Logf("Rerunning without the byzantine fault, in case it is a real bug: %s", e.Title)
			f.rerunWithoutByzantine(ctx, e, files)
		}
	}
}

// rerunWithoutByzantine takes turns with and without the fault, and drops the first once they seldom fail.
func (f *FollowUp) rerunWithoutByzantine(ctx context.Context, e *entry, files []*seqfile.File) {
	var startedWith, startedWithout, endedWithout, failedWith, passedWith int
	next := func(int) (engine.Input, bool) {
		input := f.Lab.Reschedule(files[startedWithout%len(files)].Input, startedWithout/len(files))
		if startedWith < startedWithout && passedWith < conclusiveFailures {
			startedWith++
		} else {
			input.Sequence = withoutByzantine(input.Sequence)
			startedWithout++
		}
		return input, startedWithout <= mostHonestRuns
	}
	for _, result := range f.Lab.NewPool(ctx).Each(next) {
		f.noteRerun(result, e.Round)
		switch {
		case !result.Sequence.Has(fault.Kind.IsByzantine):
			endedWithout++
			f.addChecks(rows.Checks(result))
		case result.Shows(e.Signature):
			failedWith++
		default:
			passedWith++
		}
		f.Display.Update(endedWithout, mostHonestRuns, fmt.Sprintf("rerunning without the byzantine fault: run %d of up to %d", endedWithout, mostHonestRuns))
		shownHonestly := !result.Byzantine() && result.Shows(e.Signature)
		if shownHonestly || failedWith >= conclusiveFailures && endedWithout >= failedWith+passedWith {
			return
		}
	}
}

// dropIdleByzantine looks for a run of each simulated finding without the byzantine faults that never fired. On another schedule they
// might, and make a replay byzantine. The file cannot just lose those steps, since it would no longer repeat its run.
func (f *FollowUp) dropIdleByzantine(ctx context.Context) {
	const schedules = 8
	for _, e := range slices.Clone(f.entries) {
		file, err := seqfile.Read(e.File)
		if err != nil || e.Byzantine || e.known || !e.isRoot() || file.Replays.Runs > 0 || !file.Sequence.Has(fault.Kind.IsByzantine) {
			continue
		}
		file.Sequence = withoutByzantine(file.Sequence)
		for _, result := range f.Lab.Repeat(ctx, file.Input, schedules) {
			if f.noteRerun(result, e.Round); result.Shows(e.Signature) {
				f.saveErr = errors.Join(f.saveErr, writeFolder(filepath.Dir(e.File), seqfile.Of(result, e.Signature), result))
				break
			}
		}
	}
}
