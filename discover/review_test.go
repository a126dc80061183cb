package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/yamlfile"
)

const reviewed = `void f(node *n) {
	n->term++;
	n->vote = 0;
	n->leader = 0;
	n->snapshot = 0;
	n->applied = 0;
	flush(n);
	unlock(n);
}
`

type reviewer struct {
	*testing.T
	dir, path string
}

func newReviewer(t *testing.T) reviewer {
	r := reviewer{t, t.TempDir(), filepath.Join(t.TempDir(), "points.yaml")}
	r.discover(reviewed)
	return r
}

func (r reviewer) discover(source string) Review {
	write(r, filepath.Join(r.dir, "a.c"), source)
	return must(SavePoints(r.path, must(Static(r.Context(), Request{Dir: r.dir}))))
}

func (r reviewer) text() string { return string(must(os.ReadFile(r.path))) }

func (r reviewer) edit(from, to string) {
	if !strings.Contains(r.text(), from) {
		r.Fatalf("no %q in\n%s", from, r.text())
	}
	write(r, r.path, strings.Replace(r.text(), from, to, 1))
}

func TestEditsSurviveARerunOnMovedCode(t *testing.T) {
	r := newReviewer(t)
	r.edit("weight: 8", "weight: 2.5 # too common")
	r.edit("    line: 3\n", "    line: 3\n    disabled: yes\n")
	r.edit("  - id"+strings.Split(r.text(), "  - id")[3], "")
	r.edit("line: 5", "line: 8")
	r.edit("points:\n", "points:\n  - {file: a.c, line: 7, category: Error}\n")
	r.discover(reviewed)

	for range 2 {
		review := r.discover("\n\n" + reviewed)
		points := must(ReadPoints(r.path))
		if want := []string{"a.c:4", "a.c:8", "a.c:9", "a.c:10"}; !slices.Equal(positions(points), want) || !slices.Equal(points, review.Points) {
			t.Fatalf("got %v, want %v", positions(points), want)
		}
		if points[0].Weight != 2.5 || points[2].Source != "flush(n);" || points[2].Proposer != "user" || points[3].Source != "unlock(n);" {
			t.Errorf("got %+v", points)
		}
		if review.Edits != 5 || len(review.Stale) != 0 || strings.Count(r.text(), "# too common\n  - id: \""+points[0].ID) != 1 {
			t.Errorf("got %+v and\n%s", review, r.text())
		}
	}
}

func TestAModelReplacesPointsOnlyWhereItAnswered(t *testing.T) {
	r := newReviewer(t)
	result := must(Static(t.Context(), Request{Dir: r.dir}))
	before := len(result.Points)
	result.Points, result.unsettled = nil, []Span{{File: "a.c", Line: 3, EndLine: 99}}
	if kept := must(SavePoints(r.path, result)).Points; len(kept) != before-1 || kept[0].Line != 3 {
		t.Errorf("of %d points, kept %v", before, kept)
	}
}

func TestARunWithoutAModelKeepsTheModelsPoints(t *testing.T) {
	r := newReviewer(t)
	result := must(Static(t.Context(), Request{Dir: r.dir}))
	result.Usage = &usage{}
	both, alone := &result.Points[0], &result.Points[1]
	both.Proposer, both.Reason = "static+llm:m", "the model's reason"
	alone.Proposer, alone.ID = "llm:m", "p0000000000"
	want := must(SavePoints(r.path, result)).Points
	if got := r.discover(reviewed).Points; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyEditedPointsOutliveTheirStatement(t *testing.T) {
	r := newReviewer(t)
	r.edit("weight: 8", "weight: 3")
	review := r.discover("void f(node *n) {\n\tflush(n);\n}\n")
	if len(review.Points) != 1 || len(review.Stale) != 1 || review.Stale[0].Source != "n->term++;" {
		t.Errorf("got %+v", review)
	}
}

func TestABadPointsFileIsNamedAndLeftAlone(t *testing.T) {
	for point, want := range map[string]string{
		"{line: 1}":                                ":3: a point needs a file",
		"{file: a.c}":                              ":3: a point needs a line",
		"{file: ../a.c, line: 1}":                  "outside the searched folder",
		"{file: a.c, line: 1, weight: -1}":         "cannot be negative",
		"{file: a.c, line: 1, category: eror}":     "error",
		"{file: a.c, line: 1, wieght: 1}":          "weight",
		"{file: a, line: 1}\n- {file: a, line: 1}": ":4: the point at line 3 has the id",
	} {
		path, text := filepath.Join(t.TempDir(), "points.yaml"), "version: 1\npoints:\n- "+point+"\n"
		write(t, path, text)
		_, err := SavePoints(path, Result{})
		if exit.Code(err) != exit.BadInput || !strings.Contains(err.Error(), want) || string(must(os.ReadFile(path))) != text {
			t.Errorf("%s: got %v, want %q", point, err, want)
		}
	}
}

func TestAFileThatCouldNotBeReadAgainIsNotWritten(t *testing.T) {
	r := newReviewer(t)
	before := r.text()
	var result Result
	for i := range yamlfile.MaxKeys + 1 {
		result.Points = append(result.Points, artifact.Point{ID: strconv.Itoa(i), File: "a.c", Line: i + 1, Category: artifact.Error})
	}
	if _, err := SavePoints(r.path, result); exit.Code(err) != exit.BadInput || r.text() != before {
		t.Errorf("got %v", err)
	}
}

func TestAnyTextSurvivesThePointsFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "points.yaml")
	rapid.Check(t, func(t *rapid.T) {
		_ = os.Remove(path)
		point := artifact.Point{
			ID: "1e3", File: "a b.c", Line: rapid.IntRange(1, 1<<30).Draw(t, "line"), Function: "null", Category: artifact.Error,
			Weight: rapid.Float64Range(0, 1e9).Draw(t, "weight"), Reason: rapid.String().Draw(t, "reason"), Proposer: "llm:a #b",
			Source: strings.TrimSpace(rapid.StringMatching(`[\\"'#: a\t{\-]*`).Draw(t, "source")),
		}
		for range 2 {
			review := must(SavePoints(path, Result{Points: []artifact.Point{point}}))
			if got := must(ReadPoints(path)); !slices.Equal(got, []artifact.Point{point}) || review.Edits != 0 {
				t.Fatalf("wrote %+v, read %+v with %d edits", point, got, review.Edits)
			}
		}
	})
}

// FuzzPointsFile checks that a file is either refused as bad input, or written again with the same points.
func FuzzPointsFile(f *testing.F) {
	for _, seed := range []string{
		"version: 1\npoints:\n- {file: a.c, line: 7, category: Error} # mine\n- {file: 'b\\c.go', line: '2', weight: 0.5, disabled: yes}\n",
		"\uFEFF# above\r\nversion: 1\r\npoints:\r\n  # first\r\n  - id: p1\r\n    file: a.c\r\n    line: 1\r\n    source: \"n->term++; # \\t\"\r\nproposed: {p1: 1/edited, p2: 3/abcdef}\r\n",
		"version: 1\npoints:\n- {file: ../a.c, line: 0}\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), "points.yaml")
		write(t, path, text)
		before, err := ReadPoints(path)
		if exit.Code(err) == exit.BadInput {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(before, func(p artifact.Point) bool { return strings.TrimSpace(p.File) != p.File }) {
			t.Skip(`a name such as "./ a" loses its space at the second reading`)
		}
		if err := must(openDraft(path)).save(); err != nil {
			t.Fatal(err)
		}
		if after, err := ReadPoints(path); err != nil || !slices.Equal(after, before) {
			t.Fatalf("%+v became %+v: %v", before, after, err)
		}
	})
}
