package check

import (
	"testing"
	"time"

	"conan.example/conan/internal/history"
)

func TestOneLog(t *testing.T) {
	call := func(kind history.Kind, start time.Duration, outcome history.Outcome) history.Operation {
		return history.Operation{Call: history.Call{Kind: kind}, Reply: history.Reply{Outcome: outcome}, Start: start, End: start + 5}
	}
	// b and c overlap. Nobody knows what became of u, and f was refused.
	var appends history.History
	for value, op := range map[string]history.Operation{
		"a": call(history.Append, 0, history.OK), "b": call(history.Append, 10, history.OK), "c": call(history.Append, 12, history.OK),
		"u": call(history.Append, 1, history.Unknown), "f": call(history.Append, 2, history.Failed),
	} {
		op.Value = value
		appends = append(appends, op)
	}
	for name, c := range map[string]struct {
		reads   []string
		final   bool
		promise history.Consistency
		want    string
	}{
		"copies that are behind":          {reads: []string{"a b c", "", "a"}},
		"either order of two at once":     {reads: []string{"a c", "a c b"}, final: true},
		"an unknown append, late":         {reads: []string{"a b c u"}, final: true},
		"a record twice":                  {reads: []string{"a b a"}, want: "a record is stored more than once"},
		"an invented record":              {reads: []string{"a x"}, want: "a record that nobody appended"},
		"a refused record":                {reads: []string{"a f"}, want: "a failed append is stored"},
		"two orders":                      {reads: []string{"a b c", "a c"}, want: "two reads show different logs"},
		"a later record first":            {reads: []string{"b a"}, want: "records are out of order"},
		"a gap":                           {reads: []string{"b c"}, want: "an acknowledged record is lost"},
		"a lost end":                      {reads: []string{"a b"}, final: true, want: "an acknowledged record is lost"},
		"a lost end, if that is allowed":  {reads: []string{"b"}, final: true, promise: history.Eventual},
		"a record twice, which never is":  {reads: []string{"b b"}, promise: history.Eventual, want: "a record is stored more than once"},
		"stale reads promise a whole log": {reads: []string{"b"}, promise: history.StaleReads, want: "an acknowledged record is lost"},
	} {
		h := append(history.History{}, appends...)
		for i, records := range c.reads {
			read := call(history.Records, 100, history.OK)
			read.Read, read.Final = records, c.final && i == len(c.reads)-1
			h = append(h, read)
		}
		var got string
		for _, v := range OneLog(h, c.promise) {
			got += v.Name
		}
		if got != c.want {
			t.Errorf("%s: found %q, want %q", name, got, c.want)
		}
	}
}
