package bugs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"conan.example/conan/campaign"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

func TestEveryEditApplies(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	all, err := All()
	if err != nil {
		t.Fatal(err)
	}
	for _, bug := range all {
		if bug.SequenceLength > 4 {
			t.Errorf("the sequence of %s has %d faults", bug.ID, bug.SequenceLength)
		}
		if bug.NeedsClone() {
			continue
		}
		source, err := bug.Build(t.Context(), nil)
		if err != nil || (bug.Seeded || bug.PutBack) != (len(source.Replace) == 1) {
			t.Fatalf("%+v builds as %+v: %v", bug.Bug, source, err)
		}
		for _, dir := range source.Replace {
			for _, e := range bug.patch.edits {
				text, _ := os.ReadFile(filepath.Join(dir, e.File))
				if !strings.Contains(string(text), e.New) || strings.Count(string(text), e.Old) != strings.Count(e.New, e.Old) {
					t.Errorf("%s lacks the edit of %q", bug.ID, e.Old)
				}
			}
		}
	}
}

func TestAReleaseIsATagOfTheClone(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	clone := t.TempDir()
	write := func(text string) {
		if err := os.WriteFile(filepath.Join(clone, "f"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("tagged")
	for _, args := range []string{"init", "add f", "-c user.name=n -c user.email=n@example.com commit -m m", "tag v1"} {
		if _, err := git(t.Context(), clone, strings.Fields(args)...); err != nil {
			t.Fatal(err)
		}
	}
	write("edited")
	dir, err := Clones{"db": clone}.Release(t.Context(), "db@v1")
	exported, _ := os.ReadFile(filepath.Join(dir, "f"))
	kept, _ := os.ReadFile(filepath.Join(clone, "f"))
	if err != nil || string(exported) != "tagged" || string(kept) != "edited" {
		t.Errorf("the release has %q and the clone %q: %v", exported, kept, err)
	}
	for release, want := range map[string]string{"db@v2": "with the tag v2", "other@v1": "--target other=DIR"} {
		if _, err := (Clones{"db": clone}).Release(t.Context(), release); exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", release, err)
		}
	}
}

func TestAnEditMustMatchOnce(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f.go"), []byte("a a"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, old := range []string{"a", "b"} {
		if err := (edit{File: "f.go", Old: old}).apply(dir); err == nil {
			t.Errorf("an edit of %q was applied", old)
		}
	}
}

func TestARealBugIsTwoReleases(t *testing.T) {
	const text = "version: 1\ndescription: d\nsource: s\ndepth: 2\nhalf: held-out\ntarget: etcd@v3.5.2\nsignatures: [replicas differ]\n"
	folders := fstest.MapFS{
		"real/bug.yaml":      {Data: []byte(text)},
		"real/sequence.yaml": {Data: []byte("version: 1\noracles: [o]\nsequence: [restart: {node: n1}, wait: {time: 1s}, restart: {node: n2}]")},
	}
	if _, err := load(folders, "real"); err == nil {
		t.Error("a real bug was taken without the release that fixed it")
	}
	folders["real/bug.yaml"].Data = []byte(text + "unfixed: open")
	if bug, err := load(folders, "real"); err != nil || bug.Fixed != "" {
		t.Errorf("an open bug loads as %+v: %v", bug, err)
	}
	folders["real/bug.yaml"].Data = []byte(text + "module: m@v1\nedits: [{file: f, old: a, new: b}]")
	if bug, err := load(folders, "real"); err != nil || bug.Seeded || !bug.PutBack || bug.Fixed != bug.Target {
		t.Errorf("a bug that is put back loads as %+v: %v", bug, err)
	}
	folders["real/bug.yaml"].Data = []byte(text + "fixed: etcd@v3.5.3")
	bug, err := load(folders, "real")
	if err != nil {
		t.Fatal(err)
	}
	if bug.Seeded || bug.Fixed != "etcd@v3.5.3" || bug.SequenceLength != 2 || bug.Faults != "restart" || !bug.HeldOut || bug.Oracles != "o" {
		t.Errorf("got %+v", bug)
	}
	if found := (results.Finding{Signature: "replicas differ"}); !bug.Shows(found) {
		t.Error("its signature does not show it")
	} else if found.Byzantine = true; bug.Shows(found) {
		t.Error("a forged term shows it")
	}
}

func TestAKnobCanRuleARoundOut(t *testing.T) {
	bug, err := load(files, "hashicorp-697")
	if err != nil || !slices.Contains(bug.words, "max-pending=1024") {
		t.Fatalf("got %+v, %v; want its sequence's knob among its words", bug, err)
	}
	for circumstances, want := range map[string]bool{"nodes=3 trailing-logs=10240": true, "nodes=3 trailing-logs=1": false} {
		if bug.Shows(results.Finding{Signature: "inconsistency: replicas differ", Circumstances: circumstances}) != want {
			t.Errorf("with %q, want %t", circumstances, want)
		}
	}
}

func TestCircumstancesTellBugsOfOneSignatureApart(t *testing.T) {
	bug, err := load(files, "etcd-14370")
	if err != nil {
		t.Fatal(err)
	}
	for circumstances, want := range map[string]bool{
		"nodes=1 put restart": true, "": false, "nodes=3 put restart": false, "nodes=1 pause put": false, "defragment nodes=1 restart": false,
	} {
		if bug.Shows(results.Finding{Signature: "inconsistency: history is not linearizable", Circumstances: circumstances}) != want {
			t.Errorf("with %q, want %t", circumstances, want)
		}
	}
}

func TestCheckHeedsWithAndWithout(t *testing.T) {
	const signature = "inconsistency: history is not linearizable"
	found := []campaign.Finding{{Signature: signature}}
	asSymptom := []campaign.Finding{{Signature: "another"}}
	// The type of a symptom is internal to campaign.
	if err := json.Unmarshal([]byte(`[{"signature": "`+signature+`", "count": 1}]`), &asSymptom[0].Symptoms); err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		rule     string
		restarts int
		findings []campaign.Finding
		want     bool
	}{
		{"with: [restart, nodes=1]", 1, found, true},
		{"with: [restart]", 0, found, false},
		{"with: [nodes=3]", 1, found, false},
		{"without: [defragment]", 1, found, false},
		{"with: [restart]", 1, asSymptom, true},
		{"without: [symptom]", 1, asSymptom, false},
	} {
		bug, err := load(fstest.MapFS{
			"b/bug.yaml":      {Data: []byte("version: 1\ndescription: d\nsource: s\ndepth: 1\nhalf: tuning\ntarget: etcd@v3.5.2\nunfixed: open\nsignatures: [linearizable]\n" + test.rule)},
			"b/sequence.yaml": {Data: []byte("version: 1\nnodes: 1\nworkload: {mix: {put: 9, defragment: 1}}\nsequence: [restart: {node: n1}]")},
		}, "b")
		if err != nil {
			t.Fatal(err)
		}
		replay := &campaign.ReplaySummary{FaultsFired: map[fault.Kind]int{fault.Restart: test.restarts}, Findings: test.findings}
		if shown := bug.shownBy(replay, bug.nodes).signature != ""; shown != test.want {
			t.Errorf("%+v: shown is %t", test, shown)
		}
	}
}

func TestInconclusiveRunsDoNotClearTheFixedBuild(t *testing.T) {
	bug, err := load(files, "etcd-14370")
	if err != nil {
		t.Fatal(err)
	}
	for inconclusive, cleared := range map[int]bool{2: true, 3: false} {
		replay := &campaign.ReplaySummary{Runs: 10, Inconclusive: inconclusive, FaultsFired: map[fault.Kind]int{fault.Restart: 1}}
		if err := bug.checkAbsent(replay, 1); (err == nil) != cleared {
			t.Errorf("%d inconclusive runs gave %v", inconclusive, err)
		}
	}
}

func TestCheckTellsTheBuildsApart(t *testing.T) {
	bug, err := load(files, "conflict-kept")
	if err != nil {
		t.Fatal(err)
	}
	proof, err := bug.Check(t.Context(), CheckOptions{Times: 1})
	if err != nil || proof.Signature == "" || proof.CleanRuns != proof.Tries || proof.Exact != 1 {
		t.Errorf("got %+v, %v", proof, err)
	}
}

// FuzzLoad checks that a bug's two files are either refused as bad input, or give a bug that can be hunted.
func FuzzLoad(f *testing.F) {
	for _, name := range bugNames() {
		description, _ := files.ReadFile(name + "/bug.yaml")
		sequence, _ := files.ReadFile(name + "/sequence.yaml")
		f.Add(description, sequence)
	}
	f.Fuzz(func(t *testing.T, description, sequence []byte) {
		bug, err := load(fstest.MapFS{"b/bug.yaml": {Data: description}, "b/sequence.yaml": {Data: sequence}}, "b")
		if exit.Code(err) == exit.BadInput {
			return
		}
		if err != nil || (bug.Seeded || bug.PutBack) != bug.edited() || bug.Fixed == "" && bug.Unfixed == "" {
			t.Fatalf("got %+v, %v", bug, err)
		}
		if bug.IgnoreByzantine && bug.Shows(results.Finding{Signature: bug.Signatures, Byzantine: true}) {
			t.Fatal("a forged term shows it")
		}
	})
}
