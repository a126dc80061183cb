package finding

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"conan.example/conan/campaign/internal/seqfile"

	"conan.example/conan/campaign/fault"
)

func TestATermFaultThatDidNotFireIsNotSaved(t *testing.T) {
	write := func(withTerm bool) string {
		result, dir := lostWrite(t), t.TempDir()
		if withTerm {
			result.Sequence = slices.Insert(result.Sequence, 2, fault.Step{Kind: fault.Term, By: 1})
			result.StepsReached++
			result.Fired[1].Step++
		}
		if err := writeFolder(dir, seqfile.Of(result, signatureOf["commits"]), result); err != nil {
			t.Fatal(err)
		}
		sequence, _ := os.ReadFile(filepath.Join(dir, sequenceName))
		explanation, _ := os.ReadFile(filepath.Join(dir, explanationName))
		return strings.ReplaceAll(string(sequence)+string(explanation), dir, "DIR")
	}
	if got, want := write(true), write(false); got != want || !strings.Contains(got, "step 4, restart") {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
