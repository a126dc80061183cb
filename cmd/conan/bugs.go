package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

func init() { commands = append(commands, newBugs) }

type listedBug struct {
	results.Bug
	Target  string `json:"target"`
	Fixed   string `json:"fixed"`
	Unfixed string `json:"unfixed,omitempty"`
	// Skipped says why the bug was not checked.
	Skipped string      `json:"skipped,omitempty"`
	Proof   *bugs.Proof `json:"proof,omitempty"`
}

func newBugs(out *console) *cobra.Command {
	var check bool
	options := bugs.CheckOptions{Clones: bugs.Clones{}}
	cmd := &cobra.Command{
		Use:   "bugs [NAME...]",
		Short: "List the benchmark's bugs, or check that they replay",
		Long:  "List the benchmark's bugs, or check that they replay.\n\nNAME is a bug, or a group: all, real, seeded, tuning or held-out.",
		Example: `  conan bugs
  conan bugs --check conflict-kept
  conan bugs --check --target rqlite=../rqlite`,
		ValidArgsFunction: completeBugs,
	}
	cmd.Flags().BoolVar(&check, "check", false, "replay each sequence on the build that has its bug, and on one that does not")
	cmd.Flags().IntVar(&options.Times, "times", 10, "runs on each build")
	cmd.Flags().StringVar(&options.Engine, "engine", "", "run on `ENGINE`: auto, sim or live (default auto)")
	addCheckoutFlag(cmd, options.Clones, "take a system's releases from the tags of a git clone")
	cmd.RunE = func(cmd *cobra.Command, names []string) error {
		if options.Times < 1 {
			return exit.Inputf("--times must be above 0")
		}
		chosen, err := chooseBugs(names, options.Clones)
		if err != nil {
			return exit.Inputf("%w", err)
		}
		options.Progress = cmd.ErrOrStderr()
		var listed []listedBug
		var text strings.Builder
		var failures error
		skipped := 0
		for _, bug := range chosen {
			entry := listedBug{Bug: bug.Bug, Target: bug.Target, Fixed: bug.Fixed, Unfixed: bug.Unfixed}
			if check && bug.NeedsClone() && options.Clones[bug.System] == "" {
				entry.Skipped = fmt.Sprintf("it needs a git clone of %s: pass --target %s=DIR", bug.System, bug.System)
				skipped++
			} else if check && cmd.Context().Err() == nil {
				out.progress.Logf("Checking %s", bug.ID)
				proof, err := bug.Check(cmd.Context(), options)
				if failures = errors.Join(failures, err); err == nil {
					entry.Proof = &proof
				}
			}
			listed = append(listed, entry)
			text.WriteString(entry.String())
		}
		if skipped > 0 {
			failures = errors.Join(failures, fmt.Errorf("could not test %d of %d bugs, for want of a clone; pass it with --target, or name the other bugs", skipped, len(chosen)))
		}
		return errors.Join(cmd.Context().Err(), failures, out.print(map[string]any{"bugs": listed}, text.String()))
	}
	return cmd
}

// chooseBugs loads the named bugs, or all, and refuses a clone that no bug of the benchmark takes.
func chooseBugs(names []string, clones bugs.Clones) ([]*bugs.Bug, error) {
	all, err := bugs.All()
	if err != nil {
		return nil, err
	}
	for system := range clones {
		if !slices.ContainsFunc(all, func(bug *bugs.Bug) bool { return bug.NeedsClone() && bug.System == system }) {
			return nil, fmt.Errorf("--target: no bug is built from a clone of %q", system)
		}
	}
	if len(names) == 0 {
		return all, nil
	}
	var chosen []*bugs.Bug
	for _, name := range names {
		selected, err := bugs.Select(name)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, selected...)
	}
	return chosen, nil
}

func (b listedBug) String() string {
	origin := "real"
	if b.Seeded {
		origin = "seeded"
	} else if b.PutBack {
		origin = "real, put back"
	}
	text := fmt.Sprintf("%s (%s, %s)\n    %s\n    %s\n", b.ID, origin, b.Target, b.Description, b.Source)
	switch p := b.Proof; {
	case b.Skipped != "":
		text += fmt.Sprintf("    Skipped: %s\n", b.Skipped)
	case p != nil && b.Fixed == "":
		text += fmt.Sprintf("    Shown in %d of %d runs (%s). No release fixes it: %s.\n", p.Shown, p.Tries, p.Signature, b.Unfixed)
	case p != nil:
		text += fmt.Sprintf("    Shown in %d of %d runs (%s), and in none of %d runs without the bug, on %s.\n", p.Shown, p.Tries, p.Signature, p.CleanRuns, b.Fixed)
	}
	if b.Proof != nil && b.Proof.Exact > 0 {
		text += fmt.Sprintf("    A simulated run that showed it repeated exactly in %[1]d of %[1]d replays.\n", b.Proof.Exact)
	}
	return text
}
