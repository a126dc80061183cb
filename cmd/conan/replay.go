package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newReplay) }

func newReplay(out *console) *cobra.Command {
	var options campaign.ReplayOptions
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Run one fault sequence again",
		Example: `  conan replay sequence.yaml
  conan replay sequence.yaml --target etcd@v3.6.9 --times 20`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := refuseZero(cmd, "times", "jobs"); err != nil {
				return err
			}
			options.File, options.Progress = args[0], cmd.ErrOrStderr()
			s, err := campaign.Replay(cmd.Context(), options)
			if s == nil {
				return err
			}
			out.found = len(s.Findings) > 0
			text := fmt.Sprintf("Reproduced in %d of %d runs, %d inconclusive", s.Reproduced, s.Runs, s.Inconclusive)
			if s.Steps > 0 {
				text += fmt.Sprintf("; %d got to the faults, and the furthest reached step %d of %d\nFaults fired in all: %s", s.Reached, s.StepsReached, s.Steps, describeFired(s.FaultsFired))
			}
			text += "\n" + describeChecks(s.Checks, s.ChecksOff) + describeKept(s) + describeFindings(s.Findings)
			return errors.Join(out.outrank(err), out.print(s, text))
		},
	}
	addSourceFlags(cmd, &options.Source)
	cmd.Flags().StringVar(&options.Target, "target", "", "run against `TARGET`, not the one that the file names")
	cmd.Flags().IntVar(&options.Times, "times", 0, "run this many times; under sim, each on another schedule (default: a saved finding until it shows, at most 30; any other file once)")
	addEngineFlags(cmd, &options.Engine, &options.Network)
	cmd.Flags().BoolVar(&options.Stock, "stock", false, "use the timers that the target ships with, without its timing patch, and stretch the sequence to match")
	cmd.Flags().IntVar(&options.Jobs, "jobs", 0, "runs side by side "+jobsDefault)
	cmd.Flags().StringVar(&options.Out, "out", "", "keep a run's logs, trace, data and report.html in `DIR`, with any findings (default: a new folder in ./conan-out)")
	cmd.Flags().StringVar(&options.JUnit, "junit", "", junitUsage)
	return cmd
}

func describeKept(s *campaign.ReplaySummary) string {
	if s.Kept == 0 {
		return ""
	}
	return fmt.Sprintf("The logs, trace, data and report.html of run %d: %s\n", s.Kept, s.Out)
}
