package rows

import (
	"strings"
	"testing"

	"conan.example/conan/internal/artifact"
)

func TestAModelKeepsItsNameBesideStaticPoints(t *testing.T) {
	for each, want := range map[string]string{
		"": "", "static static": "static", "llm:m": "llm:m", "static llm:m static+llm:m": "static+llm:m", "static+llm:m": "static+llm:m",
		"static user": "mixed", "llm:m static+llm:other": "mixed",
	} {
		var points []artifact.Point
		for proposer := range strings.FieldsSeq(each) {
			points = append(points, artifact.Point{Proposer: proposer})
		}
		if got := proposers(points); got != want {
			t.Errorf("%q gave %q", each, got)
		}
	}
}
