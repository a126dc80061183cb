package discover

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// functionsOf writes a function for each length, and returns the positions of the lines that call mark.
func functionsOf(lengths []int) (source string, marked []string) {
	var lines []string
	for n, length := range lengths {
		lines = append(lines, fmt.Sprintf("void f%d(void) {", n))
		for statement := range length {
			if statement%7 == n%7 || statement == length-1 {
				lines = append(lines, fmt.Sprintf("mark(%d);", statement))
				marked = append(marked, fmt.Sprintf("a.c:%d", len(lines)))
			} else {
				lines = append(lines, "other();")
			}
		}
		lines = append(lines, "}")
	}
	return strings.Join(lines, "\n") + "\n", marked
}

func newMarkingModel(t *testing.T, source string) *fakeModel {
	fake := newFakeModel(t, source, func(question string) any { return marking(question, "mark") })
	fake.AnswerTokens = 0
	return fake
}

func TestEachClaimComesBackToItsOwnFunction(t *testing.T) {
	fake := newMarkingModel(t, "")
	rapid.Check(t, func(r *rapid.T) {
		// The cache is kept from case to case, so requests hold every mixture of old and new functions.
		source, marked := functionsOf(rapid.SliceOfN(rapid.IntRange(1, 2*maxPieceLines), 1, 6).Draw(r, "lengths"))
		write(t, filepath.Join(fake.request.Dir, "a.c"), source)
		fake.Context = rapid.IntRange(3000, 9000).Draw(r, "context")
		result := must(fake.run(t))
		usage := result.Usage
		if got := positions(result.Points); !slices.Equal(got, marked) || usage.InputTokens+usage.MaxOutputTokens > usage.Requests*fake.Context {
			r.Fatalf("got %v, want %v, with %+v", got, marked, usage)
		}
	})
}

func TestFunctionsShareARequestAndAreCachedApart(t *testing.T) {
	source, _ := functionsOf([]int{3, 4, 5})
	fake := newMarkingModel(t, source)
	if must(fake.run(t)); len(fake.questions) != 1 {
		t.Fatalf("asked %q", fake.questions)
	}
	source, marked := functionsOf([]int{3, 9, 5})
	write(t, filepath.Join(fake.request.Dir, "a.c"), source)
	result := must(fake.run(t))
	if len(fake.questions) != 1 || strings.Count(fake.questions[0], "void f") != 1 || !slices.Equal(positions(result.Points), marked) {
		t.Errorf("asked %q, and got %v", fake.questions, positions(result.Points))
	}
}

func TestPlumbingIsAskedAboutOnlyIfNoProtocolIsRecognised(t *testing.T) {
	fake := newMarkingModel(t, "int add(int a, int b) {\nreturn a + b;\n}\nvoid serve(void) {\nwait_for_leader();\n}\n")
	asksAbout := func() (names []string) {
		for _, span := range must(fake.run(t)).Asked {
			names = append(names, span.Function)
		}
		return slices.Sorted(slices.Values(names))
	}
	if got := asksAbout(); !slices.Equal(got, []string{"add", "serve"}) {
		t.Errorf("with no protocol, asked about %v", got)
	}
	write(t, filepath.Join(fake.request.Dir, "raft.c"), "void step(node *n) {\nn->term++;\n}\nvoid helper(void) {\nother();\n}\n")
	t.Setenv("CONAN_CACHE", t.TempDir())
	if got := asksAbout(); !slices.Equal(got, []string{"helper", "serve", "step"}) {
		t.Errorf("beside a protocol, asked about %v", got)
	}
	fake.EveryFunction = true
	if got := asksAbout(); len(got) != 4 {
		t.Errorf("of every function, asked about %v", got)
	}
	fake.EveryFunction = false
	if got := asksAbout(); len(got) != 4 {
		t.Errorf("of the answers that were paid for, used %v", got)
	}
}

func TestStaticPointsAreKeptAndMarked(t *testing.T) {
	fake := newMarkingModel(t, "void step(node *n) {\nn->term = mark();\nn->voted_for = 0;\nmark();\n}\n")
	fake.Alone = false
	var got []string
	for _, point := range must(fake.run(t)).Points {
		got = append(got, fmt.Sprint(point.Line, " ", point.Proposer, " ", point.Weight))
	}
	if want := []string{"2 static+llm:fake 3", "3 static 7", "4 llm:fake 3"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOneRefusedFunctionCostsOnlyItself(t *testing.T) {
	source, marked := functionsOf([]int{1, 1, 1, 1, 1})
	fake := newFakeModel(t, source, func(question string) any {
		if strings.Contains(question, "f0") {
			return http.StatusRequestEntityTooLarge
		}
		return marking(question, "mark")
	})
	fake.AnswerTokens = 0
	if result := must(fake.run(t)); !slices.Equal(positions(result.Points), marked[1:]) || len(result.Skipped) != 1 {
		t.Errorf("got %v, and skipped %v", positions(result.Points), result.Skipped)
	}
}

func TestWhatAModelSaidStaysUntilItAnswersAgain(t *testing.T) {
	fake := newMarkingModel(t, "void plumbing(void) {\nmark();\n}\n")
	write(t, filepath.Join(fake.request.Dir, "raft.c"), "void a(node *n) {\nn->term = 1;\nn->voted_for = 0;\n}\nvoid b(node *n) {\nn->term = mark();\n}\n")
	fake.Alone, fake.EveryFunction, fake.AnswerTokens = false, true, answerTokensPerPoint
	path := filepath.Join(t.TempDir(), "points.yaml")
	first := must(SavePoints(path, must(fake.run(t)))).Points
	// With an empty cache, plumbing is left out and b is over the budget.
	t.Setenv("CONAN_CACHE", t.TempDir())
	fake.EveryFunction, fake.MaxRequests = false, 1
	if second := must(SavePoints(path, must(fake.run(t)))).Points; len(first) != 4 || !slices.Equal(first, second) {
		t.Errorf("had %+v, and then %+v", first, second)
	}
}
