package check

import (
	"testing"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
)

func TestTimedOutWritesAreJudgedOnlyOnRequest(t *testing.T) {
	write := history.Operation{
		Call: history.Call{Kind: history.Put, Key: "k", Value: "a"}, Reply: history.Reply{Outcome: history.Unknown, Error: "timeout"}, Start: 1, End: 2,
	}
	for _, c := range []struct {
		read  string
		asked bool
		want  int
	}{{"a", true, 1}, {"a", false, 0}, {"", true, 0}} {
		read := history.Operation{Call: history.Call{Kind: history.Get, Key: "k"}, Reply: history.Reply{Outcome: history.OK, Read: c.read}, Start: 3, End: 4}
		round := Round{Contract: Contract{TimedOutWrites: c.asked}, Round: &record.Round{
			Booted: true, History: history.History{write, read},
			Recovery: record.Recovery{Nodes: []record.NodeState{{Leader: true, Served: true}}},
		}}
		if got := Judge(round).Violations; len(got) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
