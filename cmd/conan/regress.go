package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newRegress) }

func newRegress(out *console) *cobra.Command {
	var options campaign.RegressOptions
	cmd := &cobra.Command{
		Use:   "regress PATH...",
		Short: "Replay a folder of saved findings, and fail if one is back",
		Long: `Replay each saved finding until it shows, at most 30 times. PATH is a sequence file, a finding's folder, a campaign's,
or any folder with those. The exit code is 1 if any replay has a finding, and else 3 if any file could not be tested.`,
		Example: `  conan regress testdata/findings --target . --junit regress.xml`,
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "times", "jobs"); err != nil {
				return err
			}
			options.Paths, options.Progress = args, cmd.ErrOrStderr()
			regression, err := campaign.Regress(cmd.Context(), options)
			if regression == nil {
				return err
			}
			var text strings.Builder
			for _, retest := range regression.Files {
				fmt.Fprintf(&text, "%-8s  %s (%d runs)\n", retest.Outcome, retest.File, retest.Runs)
				for _, f := range retest.Findings {
					fmt.Fprintf(&text, "          %s\n          %s\n", f.Title, f.File)
					out.found = true
				}
				if retest.Error != "" {
					fmt.Fprintf(&text, "          %s\n", retest.Error)
				}
			}
			return errors.Join(out.outrank(err), out.print(regression, text.String()))
		},
	}
	addSourceFlags(cmd, &options.Source)
	cmd.Flags().StringVar(&options.Target, "target", "", "run against `TARGET`, not the one that each file names")
	cmd.Flags().IntVar(&options.Times, "times", 0, "run each file this many times (default: until it shows, at most 30)")
	addEngineFlags(cmd, &options.Engine, &options.Network)
	cmd.Flags().IntVar(&options.Jobs, "jobs", 0, "runs side by side "+jobsDefault)
	cmd.Flags().StringVar(&options.Out, "out", "", "write what is found to `DIR` (default: a new folder in ./conan-out)")
	cmd.Flags().StringVar(&options.JUnit, "junit", "", "write a test for each file to `FILE` as JUnit XML")
	return cmd
}
