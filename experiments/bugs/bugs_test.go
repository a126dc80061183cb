package bugs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"conan.example/conan/results"
)

func TestEverySeedApplies(t *testing.T) {
	t.Setenv("CONAN_CACHE", t.TempDir())
	for _, name := range Names() {
		bug, err := Load(name)
		if err != nil {
			t.Fatal(err)
		}
		source, err := bug.Build(t.Context())
		if err != nil || bug.SequenceLength == 0 || bug.Seeded != (len(source.Replace) == 1) {
			t.Fatalf("%+v builds as %+v: %v", bug.Bug, source, err)
		}
		for _, dir := range source.Replace {
			if text, _ := os.ReadFile(filepath.Join(dir, bug.seed.File)); strings.Contains(string(text), bug.seed.Old) || !strings.Contains(string(text), bug.seed.New) {
				t.Errorf("%s was not seeded", name)
			}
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
	const text = "version: 1\ndescription: d\nsource: s\ntarget: etcd@v3.5.2\nsignatures: [replicas differ]\n"
	folders := fstest.MapFS{
		"real/bug.yaml":      {Data: []byte(text)},
		"real/sequence.yaml": {Data: []byte("version: 1\nsequence: [restart: {node: n1}, wait: {time: 1s}, restart: {node: n2}]")},
	}
	if _, err := load(folders, "real"); err == nil {
		t.Error("a real bug was taken without the release that fixed it")
	}
	folders["real/bug.yaml"].Data = []byte(text + "fixed: etcd@v3.5.3")
	bug, err := load(folders, "real")
	if err != nil {
		t.Fatal(err)
	}
	if bug.Seeded || bug.Fixed != "etcd@v3.5.3" || bug.SequenceLength != 2 || bug.Faults != "restart" {
		t.Errorf("got %+v", bug)
	}
	if found := (results.Finding{Signature: "replicas differ"}); !bug.Shows(found) {
		t.Error("its signature does not show it")
	} else if found.Byzantine = true; bug.Shows(found) {
		t.Error("a forged term shows it")
	}
}

func TestCheckTellsTheBuildsApart(t *testing.T) {
	bug, err := Load("conflict-kept")
	if err != nil {
		t.Fatal(err)
	}
	proof, err := bug.Check(t.Context(), 1, nil)
	if err != nil || proof.Signature == "" || proof.CleanRuns != 1 {
		t.Errorf("got %+v, %v", proof, err)
	}
}
