package analyze

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

// analysed returns every file of an analysis by its name.
func analysed(t *testing.T, dirs ...string) (analysis, map[string]string) {
	t.Helper()
	out := t.TempDir()
	summary, err := Run(t.Context(), dirs, out)
	must(t, err)
	return summary, filesIn(t, out)
}

func filesIn(t *testing.T, out string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(out), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(out, path))
		files[path] = string(content)
		return err
	}))
	return files
}

func wantIn(t *testing.T, files map[string]string, name string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(files[name], part) {
			t.Errorf("%s lacks %q", name, part)
		}
	}
}

func TestOwnStrategyIsNotPooledWithItsNamesake(t *testing.T) {
	root := t.TempDir()
	madeUp{Campaign: results.Campaign{ID: "built-in", Strategy: "random"}, rounds: 1, reach: 1}.save(t, root)
	madeUp{Campaign: results.Campaign{ID: "own", Strategy: "Random"}, rounds: 1, reach: 1}.save(t, root)
	_, files := analysed(t, root)
	wantIn(t, files, "figure7-statistics.csv", ",Random,1,", ",Random (own),1,")
}

func TestARunThatCouldNotTestIsNotCompared(t *testing.T) {
	root := t.TempDir()
	madeUp{Campaign: results.Campaign{ID: "good"}, rounds: 5, reach: 5}.save(t, root)
	madeUp{Campaign: results.Campaign{ID: "broken", Strategy: "random"}, rounds: 5, verdict: "inconclusive"}.save(t, root)
	summary, files := analysed(t, root)
	wantIn(t, files, "campaigns.csv", "could not test")
	if strings.Contains(files["figure7-statistics.csv"], "Random") || !strings.Contains(strings.Join(summary.Warnings, ""), "5 of its 5 rounds") {
		t.Errorf("warned of %q, and compared\n%s", summary.Warnings, files["figure7-statistics.csv"])
	}
}

func TestBaselinesAreComparedWithinTheirPlan(t *testing.T) {
	root := t.TempDir()
	for id, run := range map[string]struct {
		plan, strategy, bug string
		rounds              int64
	}{"a": {"alone", "conan", "stale", 1}, "b": {"alone", "conan", "lost", 1}, "c": {"both", "conan", "stale", 2}, "d": {"both", "random", "stale", 6}} {
		labels := results.Labels{Plan: run.plan, Experiment: "bugs", Bug: run.bug}
		madeUp{Campaign: results.Campaign{ID: id, Strategy: run.strategy, Labels: labels}, rounds: run.rounds, finding: showing("x", false)}.save(t, root)
	}
	must(t, results.Bugs.Write(root, []results.Bug{{ID: "stale", Signatures: "x"}, {ID: "lost", Signatures: "x"}}))
	_, files := analysed(t, root)
	wantIn(t, files, "figure10-summary.csv", "Random,default,real,tuning,1,3.00×")
	if wantIn(t, files, "table4.csv", "lost"); strings.Contains(files["figure10-statistics.csv"], "lost") {
		t.Error("Figure 10 has a bug with nothing to compare")
	}
}

func TestHeldOutHalfIsSummedApart(t *testing.T) {
	root := t.TempDir()
	for bug, rounds := range map[string]int64{"tuned": 1, "real": 2, "seeded": 8} {
		labels := results.Labels{Experiment: "bugs", Bug: bug}
		for strategy, rounds := range map[string]int64{"conan": 1, "random": rounds} {
			madeUp{Campaign: results.Campaign{ID: bug + strategy, Strategy: strategy, Labels: labels}, rounds: rounds, finding: showing("x", false)}.save(t, root)
		}
	}
	must(t, results.Bugs.Write(root, []results.Bug{
		{ID: "tuned", Signatures: "x"}, {ID: "real", Signatures: "x", HeldOut: true}, {ID: "seeded", Signatures: "x", HeldOut: true, Seeded: true},
	}))
	_, files := analysed(t, root)
	wantIn(t, files, "figure10-summary.csv", "Random,default,both,held-out,2,4.00×", "Random,default,both,both,3,2.52×")
	if strings.Contains(files["figure10-summary.csv"], "both,tuning") {
		t.Error("a half with one origin has two rows")
	}
}

// Refresh testdata/tables.md with UPDATE=1.
func TestStudy(t *testing.T) {
	golden, err := filepath.Abs("testdata/tables.md")
	must(t, err)
	t.Chdir(madeUpStudy(t))
	const root = "."
	summary, files := analysed(t, root)
	if summary.Campaigns != 22 || summary.Unfinished != 1 || len(summary.Warnings) != 0 {
		t.Errorf("got %+v", summary)
	}
	tables := "Made-up data, to test the tables. Nothing here was measured.\n"
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, ".md") {
			tables += "\n" + files[name]
		}
	}
	if os.Getenv("UPDATE") != "" {
		must(t, os.WriteFile(golden, []byte(tables), 0o666))
	}
	want, err := os.ReadFile(golden)
	must(t, err)
	if tables != string(want) {
		t.Errorf("%s", diff.Diff("want", want, "got", []byte(tables)))
	}
	wantIn(t, files, "figure7.svg", "Jepsen-style (3 runs)", "Conan, without 1 unfinished (3 runs)", "paper profile")
	wantIn(t, files, "figure10.svg", "stale (seeded, tuning)", "1 of 3", "algorithm")
	wantIn(t, files, "table4.csv", ",'=mine_1,")
	wantIn(t, files, "table4.tex", `=mine\_1`)
	wantIn(t, files, "reports/cut.html", "The campaign is unfinished.", "Points never reached: 9 of 10")
	wantIn(t, files, "reports/bb2.html", "No finding in 20 judged rounds. 1 byzantine finding")

	// Everything found twice counts once, and nothing depends on the clock or on the order of a map.
	_, again := analysed(t, root, root, filepath.Join(root, "c1"))
	for name, content := range files {
		if again[name] != content {
			t.Errorf("%s differs the second time", name)
		}
	}
}

func TestCampaignsRunByHand(t *testing.T) {
	root := t.TempDir()
	madeUp{Campaign: results.Campaign{ID: "one"}, rounds: 1, reach: 1}.save(t, root)
	madeUp{Campaign: results.Campaign{ID: "no rounds"}, unfinished: true}.save(t, root)
	madeUp{Campaign: results.Campaign{ID: "lost", Labels: results.Labels{Bug: "b"}}, rounds: 1}.save(t, root)
	madeUp{Campaign: results.Campaign{ID: "one"}, unfinished: true}.save(t, filepath.Join(root, "an earlier copy"))
	open := filepath.Join(root, "open")
	must(t, os.Mkdir(open, 0o777))
	w, err := results.Create(open, results.Campaign{ID: "open"}, nil)
	must(t, err)
	defer func() { must(t, w.Close(0, 0, false)) }()

	summary, files := analysed(t, root)
	if summary.String() != "3 campaigns (1 unfinished), 2 rounds" {
		t.Errorf("got %s", summary)
	}
	wantIn(t, files, "index.html", "open is left out", "Rounds to bug b are not shown")
	wantIn(t, files, "figure7.svg", "Conan (1 run)")
	wantIn(t, files, "figure10.svg", "Not measured")
	wantIn(t, files, "table6.md", "| Plain write (ms) | not measured | 33.2 |")
	wantIn(t, files, "reports/"+fileName("no rounds")+".html", "Nothing was tested")
}

func TestAPieceThatRanTwiceCountsOnce(t *testing.T) {
	root := t.TempDir()
	for i, id := range []string{"killed", "first", "again", "other"} {
		c := results.Campaign{ID: id, Started: fmt.Sprint(i), Seed: int64(i / 3), Labels: results.Labels{Plan: "p", Repetition: 1}}
		madeUp{Campaign: c, rounds: int64(1) << i, unfinished: id == "killed"}.save(t, root)
	}
	must(t, results.Delays.Write(root, []results.Delay{{Run: "p/1 late", DelayMS: 1}, {Run: "p/1 early", DelayMS: 2}, {Run: "p/2 late", DelayMS: 3}}))
	summary, files := analysed(t, root)
	if summary.String() != "2 campaigns, 10 rounds" || len(summary.Warnings) != 3 {
		t.Errorf("got %s, with %q", summary, summary.Warnings)
	}
	wantIn(t, files, "table6.md", "2 runs, 2 trials")
}

func TestEveryTableIsChecked(t *testing.T) {
	dir := madeUp{Campaign: results.Campaign{ID: "a"}, rounds: 2, reach: 2}.save(t, t.TempDir())
	other := madeUp{Campaign: results.Campaign{ID: "b"}, rounds: 3, reach: 2}.save(t, t.TempDir())
	wantNamed := func(path string, content []byte) {
		good, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, content, 0o666))
		if _, err := Run(t.Context(), []string{dir}, t.TempDir()); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), path) {
			t.Errorf("with a bad %s: %v", path, err)
		}
		must(t, os.WriteFile(path, good, 0o666))
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.parquet"))
	if err != nil || len(paths) != 8 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		wantNamed(path, []byte("PAR1 and no more"))
	}
	for _, name := range []string{results.Rounds.File(), results.Hits.File()} {
		stray, err := os.ReadFile(filepath.Join(other, name))
		must(t, err)
		wantNamed(filepath.Join(dir, name), stray)
	}
}

func TestAnotherIndexIsNotOverwritten(t *testing.T) {
	dir, out := madeUp{Campaign: results.Campaign{ID: "a"}}.save(t, t.TempDir()), t.TempDir()
	for range 2 {
		_, err := Run(t.Context(), []string{dir}, out)
		must(t, err)
	}
	must(t, os.WriteFile(filepath.Join(out, "index.html"), []byte("my site"), 0o666))
	if _, err := Run(t.Context(), []string{dir}, out); exit.Code(err) != exit.BadInput {
		t.Errorf("got %v", err)
	}
}

func TestAReusedFolderKeepsNothingOfTheEarlierAnalysis(t *testing.T) {
	out := t.TempDir()
	_, err := Run(t.Context(), []string{madeUpStudy(t)}, out)
	must(t, err)
	// As if the earlier analysis had drawn a figure and a table that the next does not.
	for name, content := range filesIn(t, out) {
		if name == "index.html" || strings.HasPrefix(name, "figure7") {
			rename := strings.NewReplacer("figure7", "figure8").Replace
			must(t, os.WriteFile(filepath.Join(out, rename(name)), []byte(rename(content)), 0o666))
		}
	}
	dir := madeUp{Campaign: results.Campaign{ID: "a"}, rounds: 1, reach: 1}.save(t, t.TempDir())
	_, want := analysed(t, dir)
	for _, name := range []string{"figure99.svg", "notes.md", "reports/mine.html"} {
		want[name] = "the user's"
		must(t, os.WriteFile(filepath.Join(out, name), []byte(want[name]), 0o666))
	}
	_, err = Run(t.Context(), []string{dir}, out)
	must(t, err)
	if got := filesIn(t, out); !maps.Equal(got, want) {
		t.Errorf("got %q\nwant %q", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	}
}

func TestPackedResultsGiveTheSameAnalysis(t *testing.T) {
	root, packed := madeUpStudy(t), filepath.Join(t.TempDir(), "packed")
	for i, id := range []string{"first", "repeat"} {
		c := results.Campaign{ID: id, Started: fmt.Sprint(i), Labels: results.Labels{Plan: "p", Repetition: 1}}
		madeUp{Campaign: c, rounds: int64(i + 1), reach: 2, finding: showing(id, false)}.save(t, root)
	}
	must(t, results.Pack([]string{root}, packed))
	_, want := analysed(t, root)
	summary, got := analysed(t, packed)
	if len(got) != len(want) || len(summary.Warnings) != 1 || !strings.HasPrefix(summary.Warnings[0], "repeat in "+packed) {
		t.Errorf("%d files for %d, with the warnings %q", len(got), len(want), summary.Warnings)
	}
	for name := range want {
		namesFolders := name == "index.html" || strings.HasPrefix(name, "campaigns.")
		if !namesFolders && got[name] != want[name] {
			t.Errorf("%s differs", name)
		}
	}
	must(t, results.Hits.Write(packed, []results.Hit{{Campaign: "stray"}}))
	if _, err := Run(t.Context(), []string{packed}, t.TempDir()); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), "stray") {
		t.Errorf("another campaign's hits gave %v", err)
	}
}

func TestProcessorTimeIsComparedWithinEachHalf(t *testing.T) {
	root := t.TempDir()
	for id, run := range map[string]struct {
		bug, strategy string
		cpu           float64
		finding       *results.Rows
	}{
		"a": {"tuned", "conan", 1, showing("x", false)}, "b": {"tuned", "random", 3, showing("x", false)},
		"c": {"held", "conan", 1, showing("x", false)}, "d": {"held", "random", 5, nil},
		"e": {"missed", "conan", 1, nil}, "f": {"missed", "random", 1, nil},
	} {
		labels := results.Labels{Plan: "p", Experiment: "bugs", Bug: run.bug}
		madeUp{Campaign: results.Campaign{ID: id, Strategy: run.strategy, Labels: labels}, rounds: 10, cpu: run.cpu, finding: run.finding}.save(t, root)
	}
	must(t, results.Bugs.Write(root, []results.Bug{{ID: "tuned", Signatures: "x"}, {ID: "held", Signatures: "x", HeldOut: true}, {ID: "missed", Signatures: "x"}}))
	// The folder of a finding has a table of its own.
	finding := filepath.Join(root, "a", "findings", "x")
	must(t, os.MkdirAll(finding, 0o700))
	must(t, results.Trace.Write(finding, nil))
	_, files := analysed(t, root)
	wantIn(t, files, "cpu-to-bug.csv", "Random,30,1,30", "Random,50,0,> 50")
	wantIn(t, files, "cpu-summary.csv", "Random,p,default,tuning,1,1,1,3.00×,0.09 to 104.96", "Random,p,default,held-out,1,0,1,> 5.00×,0.14 to unknown")
}
