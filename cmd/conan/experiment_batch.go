package main

import (
	"context"
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"conan.example/conan/experiments"
	"conan.example/conan/internal/exit"
)

// Slurm's default limit on an array's indexes.
const maxShards = 1000

// batchFlags hand a plan's shards to a scheduler.
type batchFlags struct {
	slurm experiments.Slurm
	job   experiments.IndexedJob
}

func (b *batchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&b.slurm.Shards, "slurm", 0, "submit the plan as a Slurm job array of `N` shards; with --dry-run, print the command")
	flags.Func("sbatch", "pass `ARGS` on to sbatch", func(value string) error {
		args, err := shellquote.Split(value)
		b.slurm.Args = append(b.slurm.Args, args...)
		return err
	})
	flags.IntVar(&b.job.Shards, "kubernetes", 0, "print a Kubernetes Indexed Job of `N` shards")
	flags.StringVar(&b.job.Image, "image", "", "the job's container `IMAGE`, which has conan, go and sh")
	flags.StringVar(&b.job.Claim, "claim", "", "the `NAME` of the PersistentVolumeClaim that takes the job's results")
}

func (b *batchFlags) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	slurm, kubernetes := given("slurm"), given("kubernetes")
	switch shards := max(b.slurm.Shards, b.job.Shards); {
	case slurm && kubernetes || (slurm || kubernetes) && given("shard"):
		return exit.Inputf("give only one of --shard, --slurm and --kubernetes")
	case (slurm || kubernetes) && (shards < 1 || shards > maxShards):
		return exit.Inputf("the number of shards must be from 1 to %d", maxShards)
	case given("sbatch") && !slurm:
		return exit.Inputf("--sbatch needs --slurm")
	case kubernetes != (b.job.Image != "") || kubernetes != (b.job.Claim != ""):
		return exit.Inputf("--kubernetes, --image and --claim go together")
	}
	return nil
}

func (b *batchFlags) submit(ctx context.Context, out *console, schedule *experiments.Schedule, dryRun bool) error {
	out.progress.Logf("%s", strings.TrimSpace(schedule.String()))
	array, err := schedule.Submit(ctx, b.slurm, dryRun)
	if array == nil {
		return err
	}
	return errors.Join(err, out.print(array, array.String()))
}

func (b *batchFlags) printManifest(out *console, plan string, options experiments.Options) error {
	manifest, err := experiments.Manifest(plan, b.job, options)
	if err != nil {
		return err
	}
	var document map[string]any
	if err := yaml.Unmarshal([]byte(manifest), &document); err != nil {
		return err
	}
	return out.print(document, manifest)
}
