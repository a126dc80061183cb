package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newMonitor) }

func newMonitor(out *console) *cobra.Command {
	var options campaign.MonitorOptions
	cmd := &cobra.Command{
		Use:   "monitor DIR",
		Short: "Count state change points while another tool, such as Jepsen, drives the nodes",
		Long: `Listen for the nodes of the build in DIR, which "conan instrument --out" wrote, and save what they
report as a campaign with one round for each interval, until Ctrl-C. No fault is injected and nothing is judged.`,
		Example: `  conan instrument etcd --out instrumented
  conan monitor instrumented --strategy-name "Jepsen 0.3" --target etcd --out results/jepsen`,
		Args: cobra.ExactArgs(1),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.StrategyName, "strategy-name", "", "what the results call the tool that drives the nodes (required)")
	flags.StringVar(&options.Listen, "listen", "127.0.0.1:7420", "listen on `ADDRESS`, which is HOST:PORT or unix:PATH")
	flags.IntVar(&options.Nodes, "nodes", 5, "nodes in the cluster")
	flags.DurationVar(&options.Interval, "interval", 10*time.Second, "the length of a round")
	flags.IntVar(&options.Rounds, "rounds", 0, "stop after this many rounds (default: at Ctrl-C)")
	flags.StringVar(&options.Target, "target", "", "the `TARGET` that was instrumented, to share a panel with its campaigns")
	flags.StringVar(&options.Profile, "profile", "", `"paper" to share a panel with campaigns of that profile`)
	flags.StringVar(&options.Out, "out", "", "write results to `DIR` (default: a new folder in ./conan-out)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseZero(cmd, "rounds"); err != nil {
			return err
		}
		options.Build, options.Progress = args[0], cmd.ErrOrStderr()
		s, err := campaign.Monitor(cmd.Context(), options)
		if s == nil {
			return err
		}
		return errors.Join(err, out.print(s, fmt.Sprintf("%d rounds in %.0f s; %d of %d points reached\nResults: %s\n", s.Rounds, s.Seconds, s.PointsReached, s.PointsTotal, s.Out)))
	}
	_ = cmd.MarkFlagRequired("strategy-name")
	return cmd
}
