package discover

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestHooksNameTheFunctionsThatARuleNeeds(t *testing.T) {
	root := unpack(t, string(must(os.ReadFile("testdata/hooks.txtar"))))
	for _, design := range []string{"bus", "rpc", "step"} {
		var got []string
		for _, h := range must(Static(t.Context(), Request{Dir: filepath.Join(root, design)})).Hooks() {
			line := fmt.Sprintf("%s %s %s | %s | %s%s", h.Kind, h.Function, h.Message, h.Leader, h.Term, h.Drop)
			if h.Alternative {
				line = "or " + h.Kind + " " + h.Function
			}
			got = append(got, strings.Join(strings.Fields(line), " "))
		}
		want := strings.Split(strings.TrimSpace(string(must(os.ReadFile(filepath.Join(root, design, "want"))))), "\n")
		if !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s\nwant\n%s", design, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
	}
}
