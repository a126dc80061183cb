package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newKnown) }

func newKnown(out *console) *cobra.Command {
	var file, note string
	cmd := &cobra.Command{
		Use:   "known DIR|FILE...",
		Short: "Add findings to a known-findings file",
		Long: `Add every finding of the campaign in DIR, or the one whose sequence is FILE, to a known-findings file.
A campaign with --known then fails only on what is new.`,
		Example: `  conan known conan-out/nightly --note "reported upstream"
  conan campaign --known known.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			added, err := campaign.AddKnown(file, args, note)
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Added to %s: %d\n", file, len(added))
			for _, signature := range added {
				text += "  " + signature + "\n"
			}
			return out.print(map[string]any{"added": added, "out": file}, text)
		},
	}
	cmd.Flags().StringVar(&file, "out", "known.yaml", "the `FILE` to create or add to")
	cmd.Flags().StringVar(&note, "note", "", "say why these are accepted, such as a report's address")
	return cmd
}
