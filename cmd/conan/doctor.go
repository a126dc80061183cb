package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
)

func init() { commands = append(commands, newDoctor) }

func newDoctor(out *console) *cobra.Command {
	var options campaign.DoctorOptions
	cmd := &cobra.Command{
		Use:   "doctor [TARGET]",
		Short: "Say what can and cannot run here",
		Long: "Check this machine, build the target and boot it once. Then try each operation, the hooks, a partition\n" +
			"and a restart, and say what is wrong. With no TARGET it takes ./conan.yaml, or else built-in etcd.",
		Example: "  conan doctor ./myserver",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				options.Target = args[0]
			}
			options.Progress = cmd.ErrOrStderr()
			diagnosis, err := campaign.Doctor(cmd.Context(), options)
			if diagnosis == nil {
				return err
			}
			var text strings.Builder
			for _, check := range diagnosis.Checks {
				detail := strings.ReplaceAll(strings.TrimSpace(check.Detail), "\n", "\n"+strings.Repeat(" ", 21))
				fmt.Fprintf(&text, "%-8s %-11s %s\n", check.Status, check.Name, detail)
			}
			if diagnosis.Ready {
				text.WriteString("\n" + describeChecks(diagnosis.Judged, diagnosis.ChecksOff) + "\nReady for a campaign.\n")
			}
			if printErr := out.print(diagnosis, text.String()); err == nil {
				err = printErr
			}
			return err
		},
	}
	addSourceFlags(cmd, &options.Source)
	cmd.Flags().IntVar(&options.Nodes, "nodes", 0, "the size of the cluster (default: the target's)")
	addEngineFlags(cmd, &options.Engine, &options.Network)
	return cmd
}
