package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/exit"
	"conan.example/conan/results"
)

func init() { commands = append(commands, newBugs) }

type listedBug struct {
	results.Bug
	Target string      `json:"target"`
	Fixed  string      `json:"fixed"`
	Proof  *bugs.Proof `json:"proof,omitempty"`
}

func newBugs(out *console) *cobra.Command {
	var check bool
	var times int
	cmd := &cobra.Command{
		Use:   "bugs [NAME...]",
		Short: "List the benchmark's bugs, or check that they replay",
		Example: `  conan bugs
  conan bugs --check conflict-kept`,
	}
	cmd.Flags().BoolVar(&check, "check", false, "replay each sequence on the build that has its bug, and on one that does not")
	cmd.Flags().IntVar(&times, "times", 10, "runs on the build without the bug")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if times < 1 {
			return exit.Inputf("--times must be above 0")
		}
		if len(names) == 0 {
			names = bugs.Names()
		}
		var chosen []*bugs.Bug
		for _, name := range names {
			bug, err := bugs.Load(name)
			if err != nil {
				return exit.Inputf("%w", err)
			}
			chosen = append(chosen, bug)
		}
		var listed []listedBug
		var text strings.Builder
		var failures error
		for _, bug := range chosen {
			entry := listedBug{Bug: bug.Bug, Target: bug.Target, Fixed: bug.Fixed}
			if check && cmd.Context().Err() == nil {
				out.progress.Logf("Checking %s", bug.ID)
				proof, err := bug.Check(cmd.Context(), times, cmd.ErrOrStderr())
				if failures = errors.Join(failures, err); err == nil {
					entry.Proof = &proof
				}
			}
			listed = append(listed, entry)
			text.WriteString(entry.String())
		}
		return errors.Join(failures, out.print(map[string]any{"bugs": listed}, text.String()))
	}
	return cmd
}

func (b listedBug) String() string {
	origin := "real"
	if b.Seeded {
		origin = "seeded"
	}
	text := fmt.Sprintf("%s (%s, %s)\n    %s\n    %s\n", b.ID, origin, b.Target, b.Description, b.Source)
	if p := b.Proof; p != nil {
		text += fmt.Sprintf("    Shown in run %d (%s), and in none of %d runs without the bug.\n", p.Tries, p.Signature, p.CleanRuns)
	}
	return text
}
