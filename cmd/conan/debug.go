package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newDebug) }

func newDebug(out *console) *cobra.Command {
	var options campaign.DebugOptions
	cmd := &cobra.Command{
		Use:   "debug FILE",
		Short: "Run a finding with Delve attached to one node, while the cluster waits",
		Long: `Run a sequence in the simulation, and stop one node in Delve, the Go debugger. The cluster's clock stands still
while the node is stopped, so no timeout fires and the run stays the same.

With neither --at nor --break, a node that crashes stops at its crash, and any other where the faults begin.`,
		Example: `  conan debug sequence.yaml
  conan debug sequence.yaml --node n2 --at 1.5s --break 'raft.(*raft).becomeLeader if r.Term > 2'
  conan debug sequence.yaml --break raft.go:812 --listen :4040`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.File, options.Progress, options.Input, options.Output = args[0], cmd.ErrOrStderr(), cmd.InOrStdin(), cmd.OutOrStdout()
			if out.json {
				options.Output = cmd.ErrOrStderr()
			}
			var prompting atomic.Bool
			options.Prompting = prompting.Store
			ctx, stop := spareThePrompt(cmd.Context(), &prompting)
			defer stop()
			s, err := campaign.Debug(ctx, options)
			if s == nil {
				return err
			}
			out.found = len(s.Findings) > 0 && s.Stops > 0
			text := "The run was the same as without the debugger.\n"
			if !s.Exact {
				text = "The run differed from the one without the debugger, as it does if you change a variable, call a function or kill the node.\n"
			}
			if len(s.Findings) == 0 {
				text += "No findings.\n"
			} else {
				text += "Findings:\n  " + strings.Join(s.Findings, "\n  ") + "\n"
			}
			return errors.Join(err, out.print(s, text))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Node, "node", "", "stop the node `N`, such as n2 (default: the one at which the finding shows)")
	flags.Func("at", "stop at this `TIME` of the workload, as the report gives it; with --break, at the first breakpoint after it", func(value string) error {
		if _, err := strconv.ParseFloat(value, 64); err == nil {
			value += "s"
		}
		at, err := time.ParseDuration(value)
		if err != nil {
			return fmt.Errorf("write a time such as 1.5s: %w", err)
		}
		options.At = &at
		return nil
	})
	flags.StringArrayVar(&options.Breaks, "break", nil, "stop at `LOCATION`, which is FILE:LINE or a function, and may end in \" if CONDITION\" (repeatable)")
	flags.StringVar(&options.Listen, "listen", "", "wait at `ADDRESS` for an editor to attach, in the place of a prompt; :PORT is on loopback")
	flags.StringVar(&options.Target, "target", "", "run against `TARGET`, not the one that the file names")
	addPointsFlag(cmd, &options.Source)
	addReplaceFlag(cmd, &options.Source)
	return cmd
}

// spareThePrompt returns a context that a signal ends, but for a Ctrl-C at Delve's prompt, which is meant to halt the node.
func spareThePrompt(parent context.Context, prompting *atomic.Bool) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for received := range signals {
			if received != os.Interrupt || !prompting.Load() {
				cancel()
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		cancel()
	}
}
