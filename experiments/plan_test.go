package experiments

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"conan.example/conan/campaign"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
	"conan.example/conan/internal/yamlfile"
)

func loadText(t *testing.T, text string) (*Plan, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	if err := os.WriteFile(path, []byte("version: 1\n"+text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func schedule(t *testing.T, name string, options Options) *Schedule {
	t.Helper()
	plan, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	s, err := plan.Schedule(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestBadPlansNameTheLineAndCause(t *testing.T) {
	const one = "experiments:\n- "
	for text, want := range map[string]string{
		"experiments: []":                                                          ":2: the plan has no experiment",
		one + "{kind: covrage}":                                                    `:3: unknown kind "covrage"`,
		one + "{kind: coverage, rounds: 1}":                                        "nothing to run on",
		one + "{kind: coverage, targets: [etcd]}":                                  "needs a budget",
		one + "{kind: delays, targets: [etcd]}":                                    `needs a "cap"`,
		one + "{kind: overhead, rounds: 1}":                                        `takes no "rounds"`,
		one + "{kind: bugs, name: ../up}":                                          "only letters",
		one + "{kind: bugs, bugs: [x], rounds: 1}":                                 `unknown bug "x"`,
		one + "{kind: bugs, bugs: [x], rounds: 0}":                                 "rounds must be from 1",
		"strategies: {random: ./mine}\n" + one + "{kind: bugs}":                    ":2: strategy \"random\": the name is taken",
		"strategies: {mine: no-such-program x}\n" + one + "{kind: bugs}":           `:2: strategy "mine": exec: "no-such-program"`,
		one + "{kind: coverage, targets: [etdc], rounds: 1}":                       `unknown target "etdc"`,
		one + "{kind: coverage, targets: [etcd, ETCD], rounds: 1}":                 `has "etcd" twice`,
		one + "{kind: points, targets: [etcd], points: [no.yaml], rounds: 1}":      "nor is it a file",
		one + "{kind: coverage, targets: [etcd], rounds: 1,\n   strategies: [me]}": `:4: unknown strategy "me"`,
		one + "{kind: coverage, targets: [etcd], rounds: 1}\n- {kind: coverage}":   `:4: two experiments are called "coverage"`,
	} {
		if _, err := loadText(t, text); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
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
	plan, err := Load(filepath.Join(dir, "plan.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := plan.Schedule(t.Context(), Options{Out: t.TempDir()}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), `"kv@v1", and pool`) {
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
		if len(s.todo) == 0 || !slices.IsSortedFunc(s.todo, func(a, b piece) int { return a.repetition - b.repetition }) {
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
	for kind := range keysOf {
		if !slices.ContainsFunc(s.todo, func(c piece) bool { return c.Kind == kind }) {
			t.Errorf("quick has no %s experiment", kind)
		}
	}
}

func TestEachPieceIsInOneShard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count, position := rapid.IntRange(1, 50).Draw(t, "count"), rapid.IntRange(0, 5000).Draw(t, "position")
		owners := 0
		for index := 1; index <= count; index++ {
			if (Shard{index, count}).has(position) {
				owners++
			}
		}
		if owners != 1 {
			t.Fatalf("%d shards have it", owners)
		}
	})
}

func TestAShardGetsEveryStrategy(t *testing.T) {
	plan, err := loadText(t, "experiments:\n- {kind: coverage, targets: [etcd], strategies: [conan, random], rounds: 1, repetitions: 2}")
	if err != nil {
		t.Fatal(err)
	}
	s, err := plan.Schedule(t.Context(), Options{Out: t.TempDir(), Shard: Shard{1, 2}})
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
		dir := filepath.Join(options.Out, c.dir)
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
		writer, err := results.Create(dir, results.Campaign{
			Target: c.subject.label, Profile: c.Profile, Nodes: 5, Seed: c.seed(0), Labels: results.Labels{Plan: "quick"},
		}, nil)
		for number := 1; err == nil && number <= test.rounds; number++ {
			record := results.Record{Round: results.Round{Round: int64(number), Verdict: test.verdict}}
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
			writer.MarkUntested("no fault fired")
			err = writer.Close(1, 0, true)
		}
		if err != nil || schedule(t, "quick", options).Finished == 1 {
			t.Errorf("%s: a campaign that could not test counts as finished: %v", test.name, err)
		}
	}
}

func TestATimingOfAnotherTargetIsRefused(t *testing.T) {
	plan, err := loadText(t, threeTimings)
	must(t, err)
	out := t.TempDir()
	dir := filepath.Join(out, "overhead/etcd/1")
	must(t, os.MkdirAll(dir, 0o755))
	must(t, results.Overheads.Write(dir, []results.Overhead{{Target: "etcd@v3.5.4"}}))
	if _, err := plan.Schedule(t.Context(), Options{Out: out}); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "v3.5.4") {
		t.Errorf("got %v", err)
	}
}

func TestAPlanThatSkipsEveryPieceIsUntested(t *testing.T) {
	plan, err := loadText(t, "experiments: [{kind: coverage, targets: [rqlite], rounds: 1}]")
	must(t, err)
	if _, err := schedule(t, plan.file, Options{Out: t.TempDir()}).Run(t.Context()); exit.Code(err) != exit.Untested {
		t.Errorf("got %v", err)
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
	plan, err := loadText(t, "experiments: [{kind: bugs, bugs: [real, seeded, tuning], strategies: [paper-algorithm], time: 1m}]")
	if err != nil {
		t.Fatal(err)
	}
	all, err := bugs.All()
	if err != nil {
		t.Fatal(err)
	}
	s := schedule(t, plan.file, Options{Out: t.TempDir()})
	if want := len(slices.DeleteFunc(all, (*bugs.Bug).NeedsClone)); s.Pieces != want {
		t.Errorf("%d pieces for %d bugs", s.Pieces, want)
	}
}

func TestACheckoutDoesNotStandForABugsRelease(t *testing.T) {
	plan, err := loadText(t, "experiments:\n- {kind: coverage, targets: [etcd@v3.5.4], rounds: 1}\n- {kind: bugs, bugs: [etcd-14370], rounds: 1}")
	must(t, err)
	checkout := t.TempDir()
	const description = "version: 1\nname: kv\ntiming: {election: 100ms}\nnode: {command: [server]}\nworkload: {http: {put: {path: '/{{key}}', body: '{{value}}'}}}\n"
	must(t, os.WriteFile(filepath.Join(checkout, "conan.yaml"), []byte(description), 0o600))
	s := schedule(t, plan.file, Options{Out: t.TempDir(), Checkouts: map[string]string{"etcd@v3.5.4": checkout}})
	if own, bug := s.todo[0].subject.label, s.todo[1].subject.label; !strings.HasPrefix(own, "kv") || bug != "etcd@v3.5.4" {
		t.Errorf("the checkout is called %s, and the bug's build %s", own, bug)
	}
}

// FuzzLoad checks that a plan is either refused as bad input, or gives each piece a folder of its own.
func FuzzLoad(f *testing.F) {
	f.Setenv("CONAN_CACHE", f.TempDir())
	for _, name := range BuiltIn() {
		text, _ := embedded.ReadFile("plans/" + name + ".yaml")
		f.Add(string(text))
	}
	f.Add("version: 1\nseed: 7\nstrategies: {mine: sh './a b.sh'}\nexperiments: [{kind: points, bugs: [real], strategies: [mine, Random], points: [static], time: 1m}]")
	f.Add("version: 1\nexperiments:\n- {kind: delays, name: a.b, targets: [ETCD], cap: 8s, bisections: 11}")
	f.Fuzz(func(t *testing.T, text string) {
		var file planFile
		_, _ = yamlfile.Decode("plan", []byte(text), &file)
		for _, e := range file.Experiments {
			if slices.ContainsFunc(slices.Concat(e.Targets, e.Points), func(entry string) bool { return !filepath.IsLocal(entry) }) {
				t.Skip("it would read outside the test's folder")
			}
		}
		path := filepath.Join(t.TempDir(), "plan.yaml")
		must(t, os.WriteFile(path, []byte(text), 0o600))
		plan, err := Load(path)
		if exit.Code(err) == exit.BadInput {
			return
		}
		must(t, err)
		taken := map[string]bool{}
		for _, c := range plan.pieces() {
			if taken[c.dir] || !filepath.IsLocal(c.dir) {
				t.Fatalf("a piece has the folder %s", c.dir)
			}
			taken[c.dir] = true
		}
	})
}

func FuzzParseShard(f *testing.F) {
	for _, seed := range []string{"1/4", " 8 / 8 ", "0/1", "2/1", "1/2/3", "1/9223372036854775807", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if shard, err := ParseShard(text); err == nil && (shard.Index < 1 || !shard.has(shard.Index-1)) {
			t.Fatalf("%q gave %+v", text, shard)
		}
	})
}
