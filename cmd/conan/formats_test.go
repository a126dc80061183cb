package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"conan.example/conan/campaign"
	"conan.example/conan/discover"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/results"
	"conan.example/conan/targets"
)

// These are files as users have stored them. They never change: a new version of a format gets a new folder.
const version1 = "testdata/formats/v1/"

func TestVersion1SequenceAndKnownFindings(t *testing.T) {
	known := filepath.Join(t.TempDir(), "known.yaml")
	if added, err := campaign.AddKnown(known, []string{version1 + "sequence.yaml"}, ""); err != nil || len(added) != 1 {
		t.Fatalf("the sequence gave the signatures %q, %v", added, err)
	}
	stored, err := os.ReadFile(version1 + "known.yaml")
	if err == nil {
		err = os.WriteFile(known, stored, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	if added, err := campaign.AddKnown(known, []string{version1 + "sequence.yaml"}, ""); err != nil || len(added) != 0 {
		t.Errorf("the stored file lists this signature, but gained %q, %v", added, err)
	}
}

func TestVersion1Points(t *testing.T) {
	points, err := discover.ReadPoints(version1 + "points.yaml")
	if err != nil || len(points) != 1 || points[0].ID != "p0fe1ffef34" || points[0].Line != 180 || points[0].Function != "makeVoter" {
		t.Errorf("got %+v, %v; want the first point, and not the disabled one", points, err)
	}
}

func TestVersion1Description(t *testing.T) {
	system, err := targets.Resolve(version1 + "conan.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if system.Name != "kv" || system.Nodes != 5 || len(system.Knobs) != 6 {
		t.Errorf("got %s, with %d nodes and the knobs %v", system.Name, system.Nodes, system.Knobs)
	}
}

func TestVersion1History(t *testing.T) {
	if calls, err := history.Read(version1 + "history.jsonl"); err != nil || len(calls) != 314 {
		t.Errorf("got %d calls, %v", len(calls), err)
	}
}

func TestVersion1Results(t *testing.T) {
	row, points, records, err := results.Read(version1 + "campaign")
	if err != nil {
		t.Fatal(err)
	}
	if row.System != "etcd" || len(points) != 589 || len(records) != 6 {
		t.Fatalf("got %s, with %d points and %d rounds", row.System, len(points), len(records))
	}
	if last := records[5]; len(last.Findings) == 0 || len(last.Hits) == 0 || len(last.Faults) == 0 || len(last.Operations) == 0 {
		t.Errorf("the last round has lost rows: %+v", last.Round)
	}
}

func TestVersion1Plan(t *testing.T) {
	// The plan's strategy names python3. A dry run looks it up and never starts it, so an empty file will do.
	programs := t.TempDir()
	if err := os.WriteFile(filepath.Join(programs, "python3"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", programs)

	var output strings.Builder
	code := run(t.Context(), []string{"experiment", version1 + "plan.yaml", "--dry-run", "--out", t.TempDir()}, &output, &output)
	if code != 0 || !strings.Contains(output.String(), "9 of 9 pieces") {
		t.Errorf("exit code %d: %s", code, &output)
	}
}
