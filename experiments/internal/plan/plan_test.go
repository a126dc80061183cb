package plan

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/yamlfile"
)

var builtIn = os.DirFS("../..")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writePlan(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "plan.yaml")
	must(t, os.WriteFile(path, []byte("version: 1\n"+text), 0o600))
	return path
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
		if _, err := Load(builtIn, writePlan(t, text)); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
}

func TestEachPieceIsInOneShard(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count, position := rapid.IntRange(1, 50).Draw(t, "count"), rapid.IntRange(0, 5000).Draw(t, "position")
		owners := 0
		for index := 1; index <= count; index++ {
			if (Shard{index, count}).Has(position) {
				owners++
			}
		}
		if owners != 1 {
			t.Fatalf("%d shards have it", owners)
		}
	})
}

// FuzzLoad checks that a plan is either refused as bad input, or gives each piece a folder of its own.
func FuzzLoad(f *testing.F) {
	f.Setenv("CONAN_CACHE", f.TempDir())
	for _, name := range BuiltIn(builtIn) {
		text, _ := fs.ReadFile(builtIn, "plans/"+name+".yaml")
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
		plan, err := Load(builtIn, path)
		if exit.Code(err) == exit.BadInput {
			return
		}
		must(t, err)
		taken := map[string]bool{}
		for _, c := range plan.Pieces() {
			if taken[c.Dir] || !filepath.IsLocal(c.Dir) {
				t.Fatalf("a piece has the folder %s", c.Dir)
			}
			taken[c.Dir] = true
		}
	})
}

func FuzzShard(f *testing.F) {
	for _, seed := range []string{"1/4", " 8 / 8 ", "0/1", "2/1", "1/2/3", "1/9223372036854775807", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var shard Shard
		if err := shard.Set(text); err == nil && (shard.Index < 1 || !shard.Has(shard.Index-1)) {
			t.Fatalf("%q gave %+v", text, shard)
		}
	})
}
