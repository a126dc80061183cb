package experiments

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/experiments/internal/plan"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

const threeTimings = "experiments: [{kind: overhead, targets: [etcd], time: 1s, repetitions: 3}]"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func finishTiming(t *testing.T, dir string) {
	t.Helper()
	must(t, os.MkdirAll(dir, 0o755))
	must(t, results.Overheads.Write(dir, nil))
}

func writePlan(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	must(t, os.WriteFile(path, []byte("version: 1\n"+text), 0o600))
	return path
}

func schedule(t *testing.T, name string, options Options) *Schedule {
	t.Helper()
	s, err := Prepare(t.Context(), name, options)
	must(t, err)
	return s
}

func TestDifferentBuildsNeverShareALabel(t *testing.T) {
	dir := t.TempDir()
	write := func(name, text string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("version: 1\n"+text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	const rest = "node: {command: [server]}\nworkload: {http: {put: {path: '/{{key}}', body: '{{value}}'}}}\n"
	write("fast.yaml", "name: kv\ntiming: {election: 100ms}\n"+rest)
	write("slow.yaml", "name: kv\ntiming: {election: 1s}\n"+rest)
	write("plan.yaml", "experiments:\n- {kind: coverage, targets: [fast.yaml, slow.yaml], rounds: 1}")
	for _, line := range []string{"init", "add .", "commit --no-gpg-sign -m first", "tag --no-sign v1"} {
		args := append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, strings.Fields(line)...)
		if output, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, output)
		}
	}
	file := filepath.Join(dir, "plan.yaml")
	if _, err := Prepare(t.Context(), file, Options{Out: t.TempDir()}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), `"kv@v1", and pool`) {
		t.Errorf("two files of one name gave %v", err)
	}
	write("slow.yaml", "name: slow\ntiming: {election: 1s}\n"+rest)
	if got := schedule(t, filepath.Join(dir, "plan.yaml"), Options{Out: t.TempDir()}).todo[1].subject.label; got != "slow@v1-dirty" {
		t.Errorf("a changed checkout is called %s", got)
	}
}

func TestBuiltInPlansGoRepetitionByRepetition(t *testing.T) {
	for _, name := range BuiltIn() {
		s := schedule(t, name, Options{Out: t.TempDir()})
		if len(s.todo) == 0 || !slices.IsSortedFunc(s.todo, func(a, b piece) int { return a.Repetition - b.Repetition }) {
			t.Errorf("%s runs %v", name, s.Todo)
		}
		if dirs := slices.Compact(slices.Sorted(slices.Values(s.Todo))); len(dirs) != len(s.Todo) {
			t.Errorf("pieces of %s share a folder", name)
		}
	}
}

func TestQuickHasEveryKindWithinTenMinutes(t *testing.T) {
	s := schedule(t, "quick", Options{Out: t.TempDir()})
	if seconds := s.ExpectedSeconds + s.ExpectedBuildSeconds; seconds > 600 {
		t.Errorf("quick expects %.0f s", seconds)
	}
	for _, kind := range []string{results.CoverageExperiment, results.BugsExperiment, results.PointsExperiment, plan.Overhead, plan.Delays} {
		if !slices.ContainsFunc(s.todo, func(c piece) bool { return c.Kind == kind }) {
			t.Errorf("quick has no %s experiment", kind)
		}
	}
}

func TestAShardGetsEveryStrategy(t *testing.T) {
	file := writePlan(t, "experiments:\n- {kind: coverage, targets: [etcd], strategies: [conan, random], rounds: 1, repetitions: 2}")
	s, err := Prepare(t.Context(), file, Options{Out: t.TempDir(), Shard: plan.Shard{Index: 1, Count: 2}})
	if want := []string{"coverage/etcd/conan/1", "coverage/etcd/random/2"}; err != nil || !slices.Equal(s.Todo, want) {
		t.Errorf("got %+v, %v; want %v", s, err, want)
	}
}

func TestWhenAPieceIsFinished(t *testing.T) {
	const shows = "inconsistency: different entries committed at one index"
	for _, test := range []struct {
		name               string
		rounds             int
		verdict, signature string
		closed, want       bool
	}{
		{"all rounds", 12, "pass", "", true, true},
		{"interrupted", 12, "pass", "", false, false},
		{"the budget has grown", 5, "pass", "", true, false},
		{"found its bug", 5, "finding", shows, true, true},
		{"found something else", 5, "finding", "cluster-status: no leader", true, false},
		{"tested nothing", 12, "inconclusive", "", true, false},
	} {
		options := Options{Out: t.TempDir(), Only: []string{"bugs"}}
		c := schedule(t, "quick", options).todo[0]
		dir := filepath.Join(options.Out, c.Dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		writer, err := results.Create(dir, results.Campaign{
			Target: c.subject.label, Profile: c.Profile, Nodes: 5, Seed: c.Seed, Labels: results.Labels{Plan: "quick"},
		}, nil)
		for number := 1; err == nil && number <= test.rounds; number++ {
			record := results.Rows{Round: results.Round{Round: int64(number), Verdict: test.verdict}}
			if test.signature != "" {
				record.Findings = []results.Finding{{Signature: test.signature}}
			}
			err = writer.Add(record)
		}
		if err != nil || writer.Close(1, 0, test.closed) != nil {
			t.Fatal("saving a piece: ", err)
		}
		if got := schedule(t, "quick", options).Finished == 1; got != test.want {
			t.Errorf("%s: finished is %t", test.name, got)
		}
		if !test.want || test.signature != "" {
			continue
		}
		if writer, _, _, _, err = results.Resume(dir); err == nil {
			writer.MarkUntested(errors.New("no fault fired"))
			err = writer.Close(1, 0, true)
		}
		if err != nil || schedule(t, "quick", options).Finished == 1 {
			t.Errorf("%s: a campaign that could not test counts as finished: %v", test.name, err)
		}
	}
}

func TestATimingOfAnotherTargetIsRefused(t *testing.T) {
	file := writePlan(t, threeTimings)
	out := t.TempDir()
	dir := filepath.Join(out, "overhead/etcd/1")
	must(t, os.MkdirAll(dir, 0o755))
	must(t, results.Overheads.Write(dir, []results.Overhead{{Target: "etcd@v3.5.4"}}))
	if _, err := Prepare(t.Context(), file, Options{Out: out}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "v3.5.4") {
		t.Errorf("got %v", err)
	}
}

func TestAPlanThatSkipsATargetIsUntested(t *testing.T) {
	for _, targets := range []string{"rqlite", "etcd, rqlite"} {
		options := Options{Out: t.TempDir()}
		finishTiming(t, filepath.Join(options.Out, "overhead/etcd/1"))
		s := schedule(t, writePlan(t, "experiments: [{kind: overhead, targets: ["+targets+"], time: 1s}]"), options)
		_, runErr := s.Run(t.Context())
		_, submitErr := s.Submit(t.Context(), Slurm{Shards: 2}, false)
		for _, err := range []error{runErr, submitErr} {
			if exit.Code(err) != exit.Untested || !strings.Contains(err.Error(), "--target rqlite=DIR") {
				t.Errorf("%s gave %v", targets, err)
			}
		}
	}
}

func TestAHuntIsToldOnlyItsOracle(t *testing.T) {
	for name, want := range map[string]campaign.Options{
		"conflict-kept": {ReplaceLabel: "seeded bug conflict-kept"},
		"etcd-14370":    {},
		"etcd-17332":    {Oracles: []string{"timed-out-writes"}},
	} {
		selected, err := bugs.Select(name)
		if err != nil {
			t.Fatal(err)
		}
		var got campaign.Options
		if err := hunt(t.Context(), selected[0], nil, &got); err != nil || got.StopAt == nil {
			t.Fatal(name, err)
		}
		got.StopAt, want.Source, want.Labels.Bug = nil, got.Source, name
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s is hunted with %+v", name, got)
		}
	}
}

func TestGroupsOfBugsRunEachOnce(t *testing.T) {
	file := writePlan(t, "experiments: [{kind: bugs, bugs: [real, seeded, tuning], strategies: [paper-algorithm], time: 1m}]")
	all, err := bugs.All()
	if err != nil {
		t.Fatal(err)
	}
	s := schedule(t, file, Options{Out: t.TempDir()})
	if want := len(slices.DeleteFunc(all, (*bugs.Bug).NeedsClone)); s.Pieces != want {
		t.Errorf("%d pieces for %d bugs", s.Pieces, want)
	}
}

func TestACheckoutDoesNotStandForABugsRelease(t *testing.T) {
	file := writePlan(t, "experiments:\n- {kind: coverage, targets: [etcd@v3.5.4], rounds: 1}\n- {kind: bugs, bugs: [etcd-14370], rounds: 1}")
	checkout := t.TempDir()
	const description = "version: 1\nname: kv\ntiming: {election: 100ms}\nnode: {command: [server]}\nworkload: {http: {put: {path: '/{{key}}', body: '{{value}}'}}}\n"
	must(t, os.WriteFile(filepath.Join(checkout, "conan.yaml"), []byte(description), 0o600))
	s := schedule(t, file, Options{Out: t.TempDir(), Checkouts: map[string]string{"etcd@v3.5.4": checkout}})
	if own, bug := s.todo[0].subject.label, s.todo[1].subject.label; !strings.HasPrefix(own, "kv") || bug != "etcd@v3.5.4" {
		t.Errorf("the checkout is called %s, and the bug's build %s", own, bug)
	}
}

func TestAPieceIsNotRunBesideOrAfterAnotherProcess(t *testing.T) {
	file := writePlan(t, threeTimings)
	s := schedule(t, file, Options{Out: t.TempDir()})
	outcome := Outcome{Dir: filepath.Join(s.Out, s.todo[0].Dir)}
	finishTiming(t, outcome.Dir)
	other := flock.New(outcome.Dir + ".lock")
	must(t, other.Lock())
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.runOnce(ended, s.todo[0], &outcome, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("it did not wait for the lock: %v", err)
	}
	must(t, other.Close())
	must(t, s.runOnce(t.Context(), s.todo[0], &outcome, nil))
	if _, err := os.Stat(other.Path()); err == nil || !strings.Contains(outcome.Summary, "another process") {
		t.Errorf("got %+v, and the lock file gives %v", outcome, err)
	}
}

func TestAChangedStrategyOrPointsFileIsRefused(t *testing.T) {
	const text = "strategies: {mine: sh ./mine.sh ./source --slow}\nexperiments: [{kind: points, targets: [etcd], strategies: [mine], points: [points.yaml], nodes: 3, rounds: 1}]"
	points, err := builtIn.ReadFile("quality/points/etcd-llm.yaml")
	must(t, err)
	// Each copy of the plan is in another folder, which must not count as a change.
	copyWith := func(edited, planText string) string {
		file := writePlan(t, planText)
		must(t, os.Mkdir(filepath.Join(filepath.Dir(file), "source"), 0o755))
		for name, content := range map[string]string{"mine.sh": "", "source/main.go": "", "points.yaml": string(points)} {
			if filepath.Base(name) == edited {
				content += "\n# edited\n"
			}
			must(t, os.WriteFile(filepath.Join(filepath.Dir(file), name), []byte(content), 0o600))
		}
		return file
	}
	options := Options{Out: t.TempDir()}
	s := schedule(t, copyWith("", text), options)
	c, dir := s.todo[0], filepath.Join(s.Out, s.Todo[0])
	labels, err := s.labels(c)
	must(t, errors.Join(err, os.MkdirAll(dir, 0o755)))
	writer, err := results.Create(dir, results.Campaign{Target: c.subject.label, Profile: c.Profile, Nodes: 3, Seed: c.Seed, Labels: labels}, nil)
	must(t, err)
	must(t, errors.Join(writer.Add(results.Rows{Round: results.Round{Round: 1}}), writer.Close(1, 0, true)))
	if schedule(t, copyWith("", text), options).Finished != 1 {
		t.Error("an unchanged piece is not finished")
	}
	for edited, planText := range map[string]string{
		"mine.sh": text, "main.go": text, "points.yaml": text, "the command of mine": strings.Replace(text, "--slow", "--fast", 1),
	} {
		if _, err := Prepare(t.Context(), copyWith(edited, planText), options); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), edited+" has changed") {
			t.Errorf("editing %s gave %v", edited, err)
		}
	}
}

func TestAPieceNamesItsPointsFileWithoutTheFolder(t *testing.T) {
	file := writePlan(t, "experiments: [{kind: points, targets: [etcd], points: [etcd-llm], nodes: 1, rounds: 1}]")
	s := schedule(t, file, Options{Out: t.TempDir()})
	_, err := s.Run(t.Context())
	must(t, err)
	stored, err := results.ReadCampaign(filepath.Join(s.Out, s.Todo[0]))
	if must(t, err); !strings.Contains(stored.Settings, `"points":"etcd-llm.yaml"`) {
		t.Errorf("the settings are %s", stored.Settings)
	}
}

func TestRepetitionsShareTheTotalTime(t *testing.T) {
	file, options := writePlan(t, "experiments: [{kind: bugs, bugs: [conflict-kept], total_time: 100s, repetitions: 4}]"), Options{Out: t.TempDir()}
	s := schedule(t, file, options)
	for i, left := range []time.Duration{100 * time.Second, 40 * time.Second} {
		c, hasTime, err := s.withShare(s.todo[i])
		if must(t, err); !hasTime || c.Time != left {
			t.Fatalf("repetition %d has %s", c.Repetition, c.Time)
		}
		dir := filepath.Join(options.Out, c.Dir)
		must(t, os.MkdirAll(dir, 0o755))
		writer, err := results.Create(dir, results.Campaign{
			Target: c.subject.label, Profile: c.Profile, Nodes: 5, Seed: c.Seed, Labels: results.Labels{Plan: "plan"},
		}, nil)
		must(t, err)
		must(t, writer.Add(results.Rows{Round: results.Round{Round: 1}, Findings: []results.Finding{{Signature: "inconsistency: different entries committed at one index"}}}))
		must(t, writer.Close(60, 0, true))
	}
	if left := schedule(t, file, options).Todo; len(left) > 0 {
		t.Errorf("%v are still to run", left)
	}
}

func TestRepetitionsThatShareTheirTimeShareAShard(t *testing.T) {
	file := writePlan(t, "experiments: [{kind: bugs, bugs: [conflict-kept], strategies: [conan, random], total_time: 100s, repetitions: 3}]")
	for index, strategy := range []string{"conan", "random"} {
		todo := schedule(t, file, Options{Out: t.TempDir(), Shard: plan.Shard{Index: index + 1, Count: 2}}).Todo
		if len(todo) != 3 || slices.ContainsFunc(todo, func(dir string) bool { return filepath.Base(filepath.Dir(dir)) != strategy }) {
			t.Errorf("shard %d has %v", index+1, todo)
		}
	}
}
