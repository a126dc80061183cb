package campaign

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/live/round"
)

// noteRerun saves what a run after the rounds has shown, if any of it is news: a cause that no round
// showed, or one that had shown only with a forged term. Origin is the round whose sequence it varies.
func (r *run) noteRerun(result *round.Result, origin int) {
	record := newRecord(origin, result)
	isNews := slices.ContainsFunc(r.tally.attribute(record.Findings), func(shown attributed) bool {
		e := r.tally.find(shown.cause, shown.root, shown.known)
		return (shown.root == shown.cause || shown.cause.IsCrash()) && (e == nil || e.Byzantine && !shown.Byzantine)
	})
	if !isNews {
		return
	}
	for i := range record.Findings {
		record.Findings[i].Rerun = r.tally.reruns + 1
	}
	err := r.saver().save(r.tally, &record, result)
	r.tally.addFindings(record.Findings, nil)
	r.rerunErr = errors.Join(r.rerunErr, err, r.writer.Amend(int64(origin), record.Findings))
}

const (
	// A bug that shows in one run of eight gets through this many unseen once in 200 times.
	mostRunsWithoutTerm = 40
	// If the forged term were a bystander, runs without it would fail as often as runs with it. This
	// many failures with it, and none in as many runs without, happen by chance once in 256 times.
	conclusiveFailures = 8
)

// confirmByzantine reruns the sequences of each byzantine finding without the forged term. The term may
// have been a bystander, and then a real bug would be left out of the exit code.
func (r *run) confirmByzantine(ctx context.Context) {
	for _, e := range slices.Clone(r.tally.entries) {
		if !e.Byzantine || e.known || !e.isRoot() && !e.cause.IsCrash() {
			continue
		}
		paths, _ := filepath.Glob(filepath.Join(filepath.Dir(e.File), roundsDir, "*", sequenceName))
		var files []*sequenceFile
		for _, path := range append([]string{e.File}, paths...) {
			if file, err := readSequenceFile(path); err == nil {
				files = append(files, file)
			}
		}
		if len(files) > 0 && ctx.Err() == nil {
			r.display.Logf("Rerunning without the forged term, in case it is a real bug: %s", e.Title)
			r.rerunWithoutTerm(ctx, e, files)
		}
	}
}

// rerunWithoutTerm takes turns with and without the term, and drops the first once they seldom fail.
func (r *run) rerunWithoutTerm(ctx context.Context, e *entry, files []*sequenceFile) {
	s := r.shrinkerFor(e)
	var startedWith, startedWithout, endedWithout, failedWith, passedWith int
	next := func() (round.Setup, fault.Sequence, uint64, bool) {
		file := files[startedWithout%len(files)]
		sequence := file.Sequence
		if startedWith < startedWithout && passedWith < conclusiveFailures {
			startedWith++
		} else {
			sequence = withoutTerm(sequence)
			startedWithout++
		}
		return s.setupOf(s.caseOf(file)), sequence, file.Seed, startedWithout <= mostRunsWithoutTerm
	}
	for result := range runEach(ctx, r.Jobs, next) {
		r.noteRerun(result, e.Round)
		switch forges := len(withoutTerm(result.Sequence)) < len(result.Sequence); {
		case !forges:
			endedWithout++
			r.tally.addChecks(jsonText(checksOf(result)))
		case shows(result, e.Signature):
			failedWith++
		default:
			passedWith++
		}
		shownHonestly := !result.Byzantine() && shows(result, e.Signature)
		if shownHonestly || failedWith >= conclusiveFailures && endedWithout >= failedWith+passedWith {
			return
		}
	}
}
