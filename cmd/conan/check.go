package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/exit"
)

func init() { commands = append(commands, newCheck) }

type checkDocument struct {
	Valid       bool            `json:"valid"`
	Operations  int             `json:"operations"`
	Key         string          `json:"key,omitempty"`
	Anomaly     check.Anomaly   `json:"anomaly,omitempty"`
	Explanation string          `json:"explanation,omitempty"`
	Witness     history.History `json:"witness,omitempty"`
}

func newCheck(out *console) *cobra.Command {
	var timeout time.Duration
	var initial string
	cmd := &cobra.Command{
		Use:   "check HISTORY",
		Short: "Judge whether a recorded client history is linearizable",
		Long: "Judge whether a recorded client history is linearizable, with one register for each key.\n" +
			"HISTORY is one that Conan saved, or a register history of Jepsen's as EDN or as log lines.\n" +
			"Any transactions, watches, leases and changes of members in it are judged too.",
		Example: "  conan check DIR/findings/ID/history.jsonl\n  conan check store/latest/history.edn   # from Jepsen",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if timeout < 0 {
				return exit.Inputf("--timeout is %s; it must be positive, or 0 for no limit", timeout)
			}
			h, err := history.Read(args[0])
			if err != nil {
				return err
			}
			judged := make(chan check.Linearizability, 1)
			go func() { judged <- check.Linearizable(h.StartingFrom(initial), timeout) }()
			var result check.Linearizability
			select {
			case result = <-judged:
			case <-cmd.Context().Done():
				return cmd.Context().Err()
			}
			text := fmt.Sprintf("%s: linearizable (%d operations)\n", args[0], len(h))
			switch rows, features := check.ExactlyOnce(h, history.Linearizable), check.Features(h); {
			case len(rows) > 0:
				out.found, result = true, check.Linearizability{Explanation: rows[0].Title + ".\n" + rows[0].Evidence}
				text = fmt.Sprintf("%s: not linearizable (%d operations)\n%s\n", args[0], len(h), result.Explanation)
			case len(features) > 0 && result.Verdict != check.Illegal:
				out.found, result = true, check.Linearizability{Explanation: features[0].Title + ".\n" + features[0].Evidence}
				text = fmt.Sprintf("%s: not valid (%d operations)\n%s\n", args[0], len(h), result.Explanation)
			case result.Verdict == check.Undecided:
				return fmt.Errorf("%s: key %q was not judged within %s; try a longer --timeout", args[0], result.Key, timeout)
			case result.Verdict == check.Illegal:
				out.found = true
				text = fmt.Sprintf("%s: not linearizable (%d operations)\n%s\n", args[0], len(h), result.Explanation)
			case len(h) == 0:
				out.progress.Logf("%s holds no operations, so this verdict says nothing about the system", args[0])
			}
			return out.print(checkDocument{!out.found, len(h), result.Key, result.Anomaly, result.Explanation, result.Witness}, text)
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", time.Minute, "give up on a key after this long (0 for never)")
	cmd.Flags().StringVar(&initial, "initial", "", "the `value` that every register holds at the start (default nothing)")
	return cmd
}
