package results

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPack(t *testing.T) {
	root := t.TempDir()
	start := func(folder, id string) *Writer {
		dir := filepath.Join(root, folder)
		if err := errors.Join(os.Mkdir(dir, 0o755), Systems.Write(dir, []System{{System: "etcd"}})); err != nil {
			t.Fatal(err)
		}
		w, err := Create(dir, Campaign{ID: id}, nil)
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	finish := func(w *Writer) {
		if err := errors.Join(w.Add(Rows{Round: Round{Round: 1}, Hits: []Hit{{Count: 7}}}), w.Close(1, 0, true)); err != nil {
			t.Fatal(err)
		}
	}
	wantRefused := func(to, why string) {
		t.Helper()
		if err := Pack([]string{root}, to); !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("got %v, want %q", err, why)
		}
	}
	finish(start("1", "a"))
	finish(start("2", "b"))
	to := t.TempDir()
	err := Pack([]string{root}, to)
	hits, hitsErr := Hits.Read(to)
	systems, systemsErr := Systems.Read(to)
	if err = errors.Join(err, hitsErr, systemsErr); err != nil || len(systems) != 1 || !slices.Equal(hits, []Hit{{"a", 1, 0, 7}, {"b", 1, 0, 7}}) {
		t.Errorf("packed %v and %v: %v", hits, systems, err)
	}
	if _, _, _, _, err := Resume(to); !strings.Contains(fmt.Sprint(err), "packed") {
		t.Errorf("resuming a packed folder gave %v", err)
	}
	wantRefused(to, "not empty")
	again := start("3", "a")
	wantRefused(t.TempDir(), "still running")
	finish(again)
	wantRefused(t.TempDir(), "is in both")
}
