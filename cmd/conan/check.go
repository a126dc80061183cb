package main

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"conan.example/conan/internal/check"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/history"
)

func init() { commands = append(commands, newCheck) }

type checkDocument struct {
	Valid      bool `json:"valid"`
	Operations int  `json:"operations"`
	// These four are of the first violation.
	Key           string           `json:"key,omitempty"`
	Anomaly       check.Anomaly    `json:"anomaly,omitempty"`
	Explanation   string           `json:"explanation,omitempty"`
	Witness       history.History  `json:"witness,omitempty"`
	Violations    []checkViolation `json:"violations,omitempty"`
	UndecidedKeys []string         `json:"undecided_keys,omitempty"`
}

type checkViolation struct {
	Signature   string `json:"signature"`
	Explanation string `json:"explanation"`
}

// checkMemory makes the garbage collector work harder near this size, where it would else let the heap double.
const checkMemory = 1500 << 20

func newCheck(out *console) *cobra.Command {
	var timeout time.Duration
	var initial string
	cmd := &cobra.Command{
		Use:   "check HISTORY",
		Short: "Judge whether a recorded client history is linearizable",
		Long: "Judge whether a recorded client history is linearizable, with one register for each key.\n" +
			"HISTORY is one that Conan saved, or a register history of Jepsen's as EDN, JSON or log lines. It may be gzipped.\n" +
			"Any transactions, watches, leases and changes of members in it are judged too.",
		Example: "  conan check DIR/findings/ID/history.jsonl\n  conan check store/latest/history.edn   # from Jepsen",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return exit.Inputf("--timeout is %s; it must be positive, or 0 for no limit", timeout)
			}
			defer debug.SetMemoryLimit(debug.SetMemoryLimit(checkMemory))
			limit := cmp.Or(timeout, 100*365*24*time.Hour)
			// The search stops a little early, so that what it has found is still reported.
			searchUntil := time.Now().Add(limit - limit/10)
			var document checkDocument
			var text string
			judged := make(chan error, 1)
			go func() {
				var err error
				document, text, err = judgeHistory(args[0], initial, searchUntil)
				judged <- err
			}()
			select {
			case err := <-judged:
				if err != nil {
					return err
				}
			case <-time.After(limit):
				return fmt.Errorf("%s was not judged within %s; try a longer --timeout", args[0], timeout)
			case <-cmd.Context().Done():
				return cmd.Context().Err()
			}
			out.found = !document.Valid
			return out.print(document, text)
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 50*time.Second, "give up on the whole check after this long (0 for never)")
	cmd.Flags().StringVar(&initial, "initial", "", "the `value` that every register holds at the start (default nothing)")
	return cmd
}

// judgeHistory returns an error unless the history is valid or has a violation.
func judgeHistory(path, initial string, searchUntil time.Time) (document checkDocument, text string, err error) {
	h, err := history.Read(path)
	if err != nil {
		return document, "", err
	}
	if !slices.ContainsFunc(h, func(op history.Operation) bool { return op.Outcome == history.OK }) {
		return document, "", fmt.Errorf("%s tests nothing: none of its %d operations succeeded", path, len(h))
	}
	rows, features := append(check.ExactlyOnce(h, history.Linearizable), check.OneLog(h, history.Linearizable)...), check.Features(h)
	result := check.Linearizable(h.StartingFrom(initial), max(1, time.Until(searchUntil)))
	registers, undecided := result.Violations()

	document = checkDocument{Operations: len(h), Key: result.Key, Anomaly: result.Anomaly, Witness: result.Witness, UndecidedKeys: result.UndecidedKeys}
	violations := slices.Concat(registers, rows, features)
	for _, found := range violations {
		document.Violations = append(document.Violations, checkViolation{found.Signature(), found.Evidence})
	}
	verdict := "linearizable"
	switch {
	case len(registers)+len(rows) > 0:
		verdict = "not linearizable"
	case len(features) > 0:
		verdict = "not valid"
	case !slices.ContainsFunc(h, tellsWhatIsStored):
		return document, "", fmt.Errorf("%s tests nothing: no read succeeded, so its writes could have had any effect", path)
	case undecided != "":
		return document, "", fmt.Errorf("%s is undecided: %s; try a longer --timeout, or a history with fewer overlapping calls and unknown outcomes", path, undecided)
	}
	parts := []string{fmt.Sprintf("%s: %s (%d operations)", path, verdict, len(h))}
	for _, found := range violations {
		document.Explanation = cmp.Or(document.Explanation, found.Evidence)
		parts = append(parts, found.Title+"\n"+found.Signature()+"\n"+found.Evidence)
	}
	if undecided != "" {
		parts = append(parts, "There may be more: "+undecided+".")
	}
	document.Valid = len(document.Violations) == 0
	return document, strings.Join(parts, "\n\n") + "\n", nil
}

// tellsWhatIsStored is false for a call that failed, and for a write whose reply is a bare acknowledgement.
func tellsWhatIsStored(op history.Operation) bool {
	onlyWrites := slices.Contains([]history.Kind{history.Put, history.Delete, history.Insert, history.Append}, op.Kind)
	return op.Outcome == history.OK && (!onlyWrites || op.Detail != nil)
}
