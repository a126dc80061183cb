package main

import (
	"testing"

	"conan.example/conan/campaign"
	"conan.example/conan/internal/results"
)

func TestClimbsOnRealRounds(t *testing.T) {
	options := withHillClimb(campaign.Options{Rounds: 2, Nodes: 3, Jobs: 1, Out: t.TempDir()}, 1)
	if _, err := campaign.Run(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	row, _, records, err := results.Read(options.Out)
	if err != nil {
		t.Fatal(err)
	}
	if row.Strategy != "hill-climb" || len(records) != 2 {
		t.Fatalf("strategy %q ran %d rounds", row.Strategy, len(records))
	}
	if first, second := records[0].Round, records[1].Round; !first.Kept || second.Threshold != first.Fitness {
		t.Errorf("the second round does not climb from the first:\n%+v\n%+v", first, second)
	}
}
