package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"conan.example/conan/experiments"
	"conan.example/conan/internal/exit"
)

func init() { commands = append(commands, newExperiment) }

func newExperiment(out *console) *cobra.Command {
	options := experiments.Options{Checkouts: map[string]string{}}
	var dryRun bool
	var batch batchFlags
	cmd := &cobra.Command{
		Use:   "experiment PLAN",
		Short: "Run a plan of campaigns and timings",
		Long: `Run each piece of PLAN into a folder of its own, for "conan analyze".

PLAN is a file, or one of the built-in plans: ` + strings.Join(experiments.BuiltIn(), ", ") + `.
The same command goes on where an interrupted run stopped.`,
		Example: `  conan experiment quick --out quick && conan analyze quick
  conan experiment paper --dry-run
  conan experiment paper --out paper --shard 2/8 --target rqlite=../rqlite
  conan experiment paper --out /shared/paper --slurm 8 --sbatch "--partition=batch --time=4:00:00"
  conan experiment paper --kubernetes 8 --image IMAGE --claim results > job.yaml`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(experiments.BuiltIn(), cobra.ShellCompDirectiveDefault),
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Out, "out", "", "write results to `DIR` (default: ./conan-out/PLAN)")
	flags.Func("shard", "run only part `I/N` of the plan, from 1/N to N/N", options.Shard.Set)
	flags.StringSliceVar(&options.Only, "only", nil, "run only the experiments in the comma-separated `LIST`")
	addCheckoutFlag(cmd, options.Checkouts, "build one of the plan's targets from a checkout, and its bugs from that checkout's tags")
	flags.IntVar(&options.Jobs, "jobs", 0, "clusters side by side in a campaign "+jobsDefault)
	flags.BoolVar(&dryRun, "dry-run", false, "only say how long it would take")
	batch.add(cmd)

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if flags.Changed("jobs") && options.Jobs < 1 {
			return exit.Inputf("--jobs must be above 0")
		}
		if err := batch.check(cmd); err != nil {
			return err
		}
		if batch.job.Shards > 0 {
			return batch.printManifest(out, args[0], options)
		}
		options.Progress = cmd.ErrOrStderr()
		schedule, err := experiments.Prepare(cmd.Context(), args[0], options)
		if err != nil {
			return err
		}
		if batch.slurm.Shards > 0 {
			return batch.submit(cmd.Context(), out, schedule, dryRun)
		}
		if dryRun {
			return out.print(schedule, schedule.String())
		}
		out.progress.Logf("%s", strings.TrimSpace(schedule.String()))
		outcomes, err := schedule.Run(cmd.Context())
		document := struct {
			*experiments.Schedule
			Ran []experiments.Outcome `json:"ran"`
		}{schedule, outcomes}
		return errors.Join(err, out.print(document, describeOutcomes(schedule, outcomes)))
	}
	return cmd
}

func addCheckoutFlag(cmd *cobra.Command, checkouts map[string]string, usage string) {
	cmd.Flags().Func("target", usage+", as `NAME=DIR` (repeatable)", func(value string) (err error) {
		name, dir, _ := strings.Cut(value, "=")
		if name == "" || dir == "" {
			return errors.New("write it as NAME=DIR, such as rqlite=../rqlite")
		}
		checkouts[name], err = filepath.Abs(dir)
		return err
	})
}

func describeOutcomes(schedule *experiments.Schedule, outcomes []experiments.Outcome) string {
	var text strings.Builder
	finished := schedule.Finished
	for _, outcome := range outcomes {
		if outcome.Failed {
			fmt.Fprintf(&text, "Failed: %s: %s\n", outcome.Dir, outcome.Summary)
		} else {
			finished++
		}
		for _, finding := range outcome.Findings {
			if !finding.Byzantine {
				fmt.Fprintf(&text, "Finding: %s\n    %s\n", finding.Title, finding.File)
			}
		}
	}
	for _, name := range schedule.Skipped {
		fmt.Fprintf(&text, "Not run: the pieces of %s, which need --target %s=DIR\n", name, name)
	}
	return text.String() + fmt.Sprintf("%d of %d pieces are finished. \"conan analyze %s\" draws them.\n", finished, schedule.Pieces, shellquote.Join(schedule.Out))
}
