package campaign

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conan.example/conan/campaign/internal/search"

	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

func TestResumeGoesOnWithItsCorpus(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := filepath.Join(t.TempDir(), "earlier")
	must(os.Mkdir(dir, 0o750))
	writer, err := results.Create(dir, results.Campaign{ID: "earlier"}, nil)
	must(err)
	for i, row := range []results.Round{
		{Sequence: "[drop]", Kept: true, Features: []uint64{1}},
		{Sequence: "[drop]"},
		{Sequence: "[drop, drop]", Kept: true, Features: []uint64{2, 3}},
	} {
		row.Round, row.Setting = int64(i+1), `{"nodes":3}`
		must(writer.Add(results.Rows{Round: row}))
	}
	must(writer.Close(1, 1, true))

	t.Chdir(filepath.Dir(dir))
	stored, err := json.Marshal(settings{Corpus: (&runner{Options: Options{Corpus: []string{"earlier"}}}).corpusDirs()})
	must(err)
	t.Chdir(t.TempDir())
	resume := func() (search.Corpus, string) {
		var log strings.Builder
		r := &runner{display: progress.New(&log)}
		must(r.inherit(results.Campaign{Settings: string(stored), Faults: "drop"}))
		return r.corpus, log.String()
	}
	if seeds, log := resume(); len(seeds) != 2 || len(seeds[0].Sequence) != 2 || log != "" {
		t.Errorf("got seeds %v and log %q; want the two kept ones, the more novel first", seeds, log)
	}
	must(os.RemoveAll(dir))
	if seeds, log := resume(); len(seeds) != 0 || !strings.Contains(log, "without the earlier corpus") {
		t.Errorf("with the folder gone, got seeds %v and log %q", seeds, log)
	}
}
