package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/results"
	"conan.example/conan/targets/folder"
)

func init() { commands = append(commands, newInstrument) }

type instrumented struct {
	Points  int    `json:"points"`
	Library string `json:"library"`
	Binary  string `json:"binary"`
	Out     string `json:"out"`
	Diff    string `json:"diff,omitempty"`
}

func newInstrument(out *console) *cobra.Command {
	var source campaign.Source
	var showDiff bool
	var outDir string
	cmd := &cobra.Command{
		Use:   "instrument DIR",
		Short: "Build an instrumented copy of a system",
		Long: `Add a call at each state change point and hook the consensus library, in a copy. DIR is never written.
DIR may also be any other target, such as etcd@v3.5.4. For C, C++, Java and Rust, the conan.yaml
gives the hook rule and the build command; without one, the copy gets points and is not built.`,
		Example: `  conan instrument ./etcd --diff
  conan instrument ./etcd --points points.yaml --out ./instrumented`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := results.CheckUnused(outDir); err != nil {
				return err
			}
			options, err := source.BuildOptions()
			if err != nil {
				return err
			}
			options.Progress = out.progress
			recipe, err := folder.Recipe(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			var build *artifact.Build
			var diff string
			if showDiff {
				diff, build, err = instrument.Diff(cmd.Context(), recipe, options)
			}
			if err == nil && (!showDiff || outDir != "") {
				build, err = instrument.Compile(cmd.Context(), recipe, options)
			}
			if err == nil && outDir != "" {
				build, err = build.CopyTo(outDir)
			}
			if err != nil {
				return err
			}
			text := fmt.Sprintf("Instrumented %d points; hooked library: %s", len(build.Points), cmp.Or(build.Library, "none"))
			if build.Dir != "" {
				text += "\n" + cmp.Or(build.Binary, build.Dir)
			}
			if text += "\n"; showDiff {
				out.progress.Logf("%s", text[:len(text)-1])
				text = diff
			}
			return out.print(instrumented{len(build.Points), build.Library, build.Binary, build.Dir, diff}, text)
		},
	}
	addSourceFlags(cmd, &source)
	cmd.Flags().BoolVar(&showDiff, "diff", false, "print the changes as a unified diff; without --out, build nothing")
	cmd.Flags().StringVar(&outDir, "out", "", "copy the binary, the rewritten files and their diff to `DIR`")
	return cmd
}
