package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/analyze"
)

func init() { commands = append(commands, newAnalyze) }

func newAnalyze(out *console) *cobra.Command {
	var outDir string
	cmd := &cobra.Command{
		Use:   "analyze DIR...",
		Short: "Draw tables, figures and reports from results",
		Long: "Draw the tables and figures of the paper's evaluation, and a report for each campaign,\n" +
			"from the Parquet files in and below each DIR.",
		Example: "  conan analyze results",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			summary, err := analyze.Run(cmd.Context(), dirs, outDir)
			if err != nil {
				return err
			}
			for _, warning := range summary.Warnings {
				out.progress.Logf("%s", warning)
			}
			return out.print(summary, fmt.Sprintf("Analysed %s. Open %s\n", summary, summary.Index))
		},
	}
	cmd.Flags().StringVar(&outDir, "out", "conan-analysis", "the `folder` to write to")
	return cmd
}
