package finding

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"conan.example/conan/internal/check"
)

func writeTestFile(t rapid.TB, path, text string) string {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAddKnownKeepsWhatWasThere(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SampledFrom([]string{
			"version: 1 # ours\nfindings: []",
			"# ours\r\nversion: 1\r\nfindings:\r\n",
			"version: 1\nfindings:\n- signature: 'cluster-status: no leader' # ours\n",
			"\ufeffversion: 1\nfindings:\n    # ours\n    - {signature: \"cluster-status: no leader\"}\n\n",
		}).Draw(t, "file")
		signature := "inconsistency: own oracle: " + rapid.StringMatching(`[ -~é\t]{0,20}[!-~]`).Draw(t, "cause")
		note := rapid.StringMatching(`[!-~]([ -~é\n]{0,20}[!-~])?`).Draw(t, "note")
		path := writeTestFile(t, filepath.Join(dir, "known.yaml"), before)
		sequence := writeTestFile(t, filepath.Join(dir, "sequence.yaml"), "version: 1\nsequence: []\nsignature: "+strconv.Quote(signature))
		signature = "inconsistency: " + strings.TrimSpace(strings.TrimPrefix(signature, "inconsistency:"))
		for _, want := range []int{1, 0} {
			if added, err := AddKnown(path, []string{sequence}, note); err != nil || len(added) != want {
				t.Fatalf("added %q: %v", added, err)
			}
		}
		list, err := ReadKnown(path)
		text, _ := os.ReadFile(path)
		if err != nil || list.note(check.CauseOfVersion1(signature), false) != note || !strings.Contains(string(text), "# ours") ||
			list.covers(check.CauseOfVersion1("cluster-status: no leader"), false) != strings.Contains(before, "no leader") {
			t.Fatalf("%v:\n%s", err, text)
		}
	})
}

func TestAddKnownLeavesAFileThatItCannotExtend(t *testing.T) {
	const before = "findings: [{signature: \"cluster-status: no leader\"}]\nversion: 1\n"
	path := writeTestFile(t, filepath.Join(t.TempDir(), "known.yaml"), before)
	sequence := writeTestFile(t, filepath.Join(t.TempDir(), "s.yaml"), "version: 1\nsequence: []\nsignature: \"inconsistency: replicas differ\"")
	_, err := AddKnown(path, []string{sequence}, "")
	if text, _ := os.ReadFile(path); string(text) != before || err == nil || !strings.Contains(err.Error(), "replicas differ") {
		t.Errorf("%v:\n%s", err, text)
	}
}

func TestAddKnownReadsAFindingsFolder(t *testing.T) {
	for signature, want := range map[string]int{"inconsistency: replicas differ": 1, "garbage": 0} {
		dir, path := t.TempDir(), filepath.Join(t.TempDir(), "known.yaml")
		writeTestFile(t, filepath.Join(dir, sequenceName), "version: 1\nsequence: []\nsignature: "+strconv.Quote(signature))
		added, err := AddKnown(path, []string{dir}, "")
		if list, _ := ReadKnown(path); len(added) != want || len(list) != want || (err == nil) != (want == 1) {
			t.Errorf("%s: added %q, read %v: %v", signature, added, list, err)
		}
	}
}

func TestAddKnownFollowsALink(t *testing.T) {
	dir := t.TempDir()
	shared, link := writeTestFile(t, filepath.Join(dir, "shared.yaml"), "version: 1\nfindings: []"), filepath.Join(dir, "known.yaml")
	sequence := writeTestFile(t, filepath.Join(dir, sequenceName), "version: 1\nsequence: []\nsignature: \"inconsistency: replicas differ\"")
	if err := os.Symlink(shared, link); err != nil {
		t.Fatal(err)
	}
	_, err := AddKnown(link, []string{sequence}, "")
	if list, _ := ReadKnown(shared); err != nil || len(list) != 1 {
		t.Errorf("read %v: %v", list, err)
	}
}

func FuzzAddKnown(f *testing.F) {
	f.Add("version: 1\nfindings: []", "reported")
	f.Add("version: 1\r\nfindings:\r\n  - signature: 'cluster-status: no leader'\r\n    note: |\r\n      ours\r\n", "")
	dir := f.TempDir()
	sequence := writeTestFile(f, filepath.Join(dir, sequenceName), "version: 1\nsequence: []\nsignature: \"inconsistency: replicas differ\"")
	f.Fuzz(func(t *testing.T, text, note string) {
		path := writeTestFile(t, filepath.Join(dir, "known.yaml"), text)
		before, _ := ReadKnown(path)
		_, err := AddKnown(path, []string{sequence}, note)
		if now, _ := os.ReadFile(path); err != nil {
			if string(now) != text {
				t.Fatalf("%v, and yet the file became %q", err, now)
			}
			return
		}
		after, err := ReadKnown(path)
		if err != nil || !after.covers(check.CauseOfVersion1("inconsistency: replicas differ"), false) {
			t.Fatalf("read %v: %v", after, err)
		}
		for _, e := range before {
			if after.note(check.CauseOfVersion1(e.Signature), e.Byzantine) != before.note(check.CauseOfVersion1(e.Signature), e.Byzantine) || !after.covers(check.CauseOfVersion1(e.Signature), e.Byzantine) {
				t.Fatalf("%v became %v", before, after)
			}
		}
	})
}
