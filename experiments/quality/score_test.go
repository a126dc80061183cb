package main

import (
	"os"
	"path/filepath"
	"testing"

	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
)

func TestOnlyTheExactLineMatchesAndOnlyOnce(t *testing.T) {
	labels := labelSet{Module: "m", Files: []string{"a.go"}, Points: []label{{File: "a.go", Line: 5}, {File: "a.go", Line: 20}}}
	points := []artifact.Point{{File: "m/a.go", Line: 5}, {File: "a.go", Line: 5}, {File: "a.go", Line: 21}, {File: "a.go", Line: 30}, {File: "b.go", Line: 20}}
	if s := labels.score(points); s.precision() != 0.25 || s.recall() != 0.5 {
		t.Errorf("got %+v", s)
	}
	labels.asked = []discover.Span{{File: "m/a.go", Line: 1, EndLine: 9}}
	if s := labels.score(points); s.precision() != 0.5 || s.recall() != 1 {
		t.Errorf("over the functions asked: got %+v", s)
	}
}

func TestRandomPointsAreWrittenWithTheirStatements(t *testing.T) {
	opts := options{source: t.TempDir(), random: 2, write: filepath.Join(t.TempDir(), "points.yaml")}
	if err := os.WriteFile(filepath.Join(opts.source, "a.go"), []byte("package a\nfunc f() {\ng()\ng()\ng()\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := choosePoints(t.Context(), &labelSet{Module: "m", Files: []string{"a.go"}}, opts); err != nil {
		t.Fatal(err)
	}
	points, err := discover.ReadPoints(opts.write)
	if err != nil || len(points) != 2 || points[0].Line == points[1].Line || points[0].File != "m/a.go" || points[0].Source != "g()" {
		t.Errorf("got %+v, %v", points, err)
	}
}

func TestTheStaticDiscovererKeepsItsScores(t *testing.T) {
	if testing.Short() {
		t.Skip("downloads both libraries")
	}
	for _, path := range []string{"labels/etcd-raft.yaml", "labels/hashicorp-raft.yaml"} {
		labels, err := readLabels(path)
		if err != nil {
			t.Fatal(err)
		}
		points, err := choosePoints(t.Context(), labels, options{})
		if err != nil {
			t.Fatal(err)
		}
		if s := labels.score(points); s.recall() < 0.9 || s.precision() < 0.7 {
			t.Errorf("%s: precision %.3f, recall %.3f", path, s.precision(), s.recall())
		}
	}
}
