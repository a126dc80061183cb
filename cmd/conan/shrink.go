package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newShrink) }

func newShrink(out *console) *cobra.Command {
	var options campaign.ShrinkOptions
	cmd := &cobra.Command{
		Use:     "shrink FILE",
		Short:   "Cut a failing sequence down",
		Long:    "Make a failure likelier, and drop steps and simplify arguments and settings while it stays.",
		Example: "  conan shrink sequence.yaml --replace go.etcd.io/raft/v3=./raft --out small.yaml",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "time", "jobs"); err != nil {
				return err
			}
			options.File, options.Progress = args[0], cmd.ErrOrStderr()
			s, err := campaign.Shrink(cmd.Context(), options)
			if s == nil {
				return err
			}
			text := fmt.Sprintf("Faults: %d, from %d; nodes: %d; reproduced in %d of %d runs\n", s.FaultsAfter, s.FaultsBefore, s.Nodes, s.Reproduced, s.Runs)
			for _, step := range s.Sequence {
				text += fmt.Sprintf("  - %s\n", step)
			}
			return errors.Join(err, out.print(s, text+s.Out+"\n"))
		},
	}
	addSourceFlags(cmd, &options.Source)
	flags := cmd.Flags()
	flags.StringVar(&options.Target, "target", "", "run against `TARGET`, not the one that the file names")
	flags.StringVar(&options.Out, "out", "", "write the result to `FILE` (default: beside the input, as NAME.shrunk.yaml)")
	flags.DurationVar(&options.Time, "time", 0, "keep the best sequence found in this long (default 5m)")
	flags.IntVar(&options.Jobs, "jobs", 0, "runs side by side "+jobsDefault)
	addEngineFlags(cmd, &options.Engine, &options.Network)
	return cmd
}
