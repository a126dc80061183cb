package results

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"conan.example/conan/internal/exit"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func sampleRecord(round int64) Rows {
	return Rows{
		Round:      Round{Round: round, Elapsed: float64(round), Verdict: "finding", Sequence: "[drop]", Kept: round%2 == 0, Setting: "{}", Features: [][]uint64{nil, {math.MaxUint64, 0xff}}[round%2]},
		Hits:       []Hit{{Point: 0, Count: round}, {Point: 1, Count: 7}},
		Faults:     []Fault{{Step: 1, Kind: "drop", Start: 0.25}},
		Findings:   []Finding{{ID: "f", Evidence: "línea 1\nline 2"}},
		Roles:      []RoleChange{{Node: 1, Role: "leader", Term: math.MaxUint64}},
		Operations: []Operation{{Kind: "cas", Swapped: true, EndNS: 9}},
	}
}

func started(t *testing.T, rounds int64) (*Writer, string) {
	t.Helper()
	dir := t.TempDir()
	w, err := Create(dir, Campaign{ID: "c", Seed: -3, Labels: Labels{Bug: "b"}}, []Point{{ID: "p0"}, {Point: 1, ID: "p1"}})
	must(t, err)
	for round := range rounds {
		must(t, w.Add(sampleRecord(round+1)))
	}
	return w, dir
}

// kill leaves the folder as a dead process would.
func kill(t *testing.T, w *Writer) {
	t.Helper()
	must(t, errors.Join(w.journal.Close(), w.lock.Unlock()))
}

func wantRounds(t *testing.T, records []Rows, rounds int64) {
	t.Helper()
	var want []Rows
	for round := range rounds {
		record := sampleRecord(round + 1)
		record.label("c")
		want = append(want, record)
	}
	if !reflect.DeepEqual(records, want) {
		t.Fatalf("got %+v\nwant %+v", records, want)
	}
}

func TestResumeKeepsEveryFinishedRound(t *testing.T) {
	stops := map[string]func(*testing.T, *Writer, string){
		"closed": func(t *testing.T, w *Writer, _ string) { must(t, w.Close(2, 5, false)) },
		"killed": func(t *testing.T, w *Writer, _ string) { kill(t, w) },
		"killed in the middle of a line": func(t *testing.T, w *Writer, _ string) {
			_, err := w.journal.WriteString(`{"Round":{"rou`)
			must(t, err)
			kill(t, w)
		},
		"killed while closing": func(t *testing.T, w *Writer, dir string) {
			must(t, Rounds.Write(dir, nil))
			must(t, os.WriteFile(filepath.Join(dir, "hits.parquet.tmp"), []byte("PAR1"), 0o600))
			kill(t, w)
		},
	}
	for name, stop := range stops {
		t.Run(name, func(t *testing.T) {
			w, dir := started(t, 2)
			stop(t, w, dir)
			w, c, points, records, err := Resume(dir)
			must(t, err)
			if c.Bug != "b" || c.Seed != -3 || c.Seconds != 2 || c.Finished || len(points) != 2 || points[1].Campaign != "c" {
				t.Errorf("resumed %+v with %+v", c, points)
			}
			wantRounds(t, records, 2)
			must(t, w.Add(sampleRecord(3)))
			must(t, w.Close(3, 5, true))

			c, _, records, err = Read(dir)
			must(t, err)
			wantRounds(t, records, 3)
			if files, _ := os.ReadDir(dir); len(files) != 8 || !c.Finished || c.BuildSeconds != 5 {
				t.Errorf("closed as %+v with files %v", c, files)
			}
		})
	}
}

func TestAFolderHoldsOneCampaign(t *testing.T) {
	w, dir := started(t, 0)
	if _, _, _, _, err := Resume(dir); err == nil || !strings.Contains(err.Error(), "another campaign is running") {
		t.Errorf("resuming a running campaign: %v", err)
	}
	must(t, w.Close(0, 0, true))
	if _, err := Create(dir, Campaign{}, nil); !errors.Is(err, fs.ErrExist) {
		t.Errorf("creating over a campaign: %v", err)
	}
	must(t, os.Remove(filepath.Join(dir, Hits.File())))
	if _, _, _, _, err := Resume(dir); err == nil || errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a lost table must be an error, but not the one for no campaign: %v", err)
	}
	for _, empty := range []string{t.TempDir(), filepath.Join(dir, "absent")} {
		if _, _, _, _, err := Resume(empty); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("resuming nothing: %v", err)
		}
	}
}

func TestLargeTablesSurvive(t *testing.T) {
	dir := t.TempDir()
	want := make([]Round, 70_000) // several row groups, pages and batches
	for i := range want {
		want[i] = Round{Round: int64(i), Sequence: strings.Repeat(fmt.Sprint(i), 12), Kept: i%3 == 0, Fitness: float64(i) / 7}
	}
	must(t, Rounds.Write(dir, want))
	got, err := Rounds.Read(dir)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Error("the rows changed")
	}
}

func TestBadFilesAreNamed(t *testing.T) {
	w, dir := started(t, 3)
	must(t, w.Close(0, 0, true))
	path := filepath.Join(dir, Rounds.File())
	good, err := os.ReadFile(path)
	must(t, err)
	other, err := os.ReadFile(filepath.Join(dir, Hits.File()))
	must(t, err)
	for cause, content := range map[string]string{
		"is empty":             "",
		"cut short":            string(good[:len(good)/2]),
		"not Parquet":          "round,fitness\n1,2\n",
		"damaged":              string(good[:4]) + strings.Repeat("\xff", 200) + string(good[204:]),
		"holds the hits table": string(other),
		"not one of Conan's":   strings.Replace(string(good), "conan.table", "other.table", 1),
		"schema version 7":     strings.Replace(string(good), "conan.version\x18\x011", "conan.version\x18\x017", 1),
	} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := Rounds.Read(dir)
		if exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), cause) {
			t.Errorf("want %q and the path, got %v", cause, err)
		}
	}
}
