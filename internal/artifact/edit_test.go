package artifact

import (
	"strings"
	"testing"
)

func TestAnEditKeepsEveryLineAtItsNumber(t *testing.T) {
	const source = "a := 1\nb := 2\nc := 3\n"
	for _, c := range []struct{ from, to, want string }{
		{"b := 2", "b := 5", "a := 1\nb := 5\nc := 3\n"},
		{"b := 2", "b := 5\n", "a := 1\nb := 5\nc := 3\n"},
		{"b := 2\n", "b := 5\n", "a := 1\nb := 5\nc := 3\n"},
		{"a := 1\nb := 2\n", "b := 5", "b := 5\n\nc := 3\n"},
	} {
		if got, err := (Edit{From: c.from, To: c.to}).Apply([]byte(source)); err != nil || string(got) != c.want {
			t.Errorf("%q to %q: got %q, %v", c.from, c.to, got, err)
		}
	}
	if _, err := (Edit{From: "b := 2", To: "b := 2\nb++\n"}).Apply([]byte(source)); err == nil || !strings.Contains(err.Error(), "more lines") {
		t.Errorf("want a refusal of the added line, got %v", err)
	}
}
