package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"conan.example/conan/analyze"
	"conan.example/conan/campaign"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/results"
)

func init() { commands = append(commands, newCampaign) }

const junitUsage = "write the findings to `FILE` as JUnit XML"

func newCampaign(out *console) *cobra.Command {
	var options campaign.Options
	var seed int64
	var stopOnFinding bool
	cmd := &cobra.Command{
		Use:   "campaign [TARGET]",
		Short: "Fuzz a system with sequences of faults, or run a baseline",
		Long: `Build an instrumented TARGET, and run fault sequences against real clusters of it.

TARGET is a built-in name with an optional version, a source folder or a conan.yaml.
With none, Conan uses ./conan.yaml, or else built-in etcd.`,
		Example: `  conan campaign
  conan campaign etcd@v3.5.4 --time 10m --stop-on-finding
  conan campaign --time 1h --known known.yaml --junit conan.xml
  conan campaign --replace go.etcd.io/raft/v3=./raft --baseline random`,
		Args: cobra.MaximumNArgs(1),
	}
	flags := cmd.Flags()
	addSourceFlags(cmd, &options.Source)
	flags.StringVar(&options.Baseline, "baseline", "", "run a baseline: "+strings.Join(campaign.Baselines(), ", ")+"; jepsen is Jepsen-style, and those named without- are the default search less one part")
	flags.StringVar(&options.Profile, "profile", "", `"paper" for the paper's method and nothing more`)
	flags.Func("strategy-command", "take sequences from the program `CMD`, which speaks JSON lines", func(value string) (err error) {
		if options.StrategyCommand, err = shellquote.Split(value); err == nil && len(options.StrategyCommand) == 0 {
			err = errors.New("the command is empty")
		}
		return err
	})
	flags.StringVar(&options.StrategyName, "strategy-name", "", `what the results call that strategy (default "custom")`)
	flags.Func("faults", "allow only the faults in the comma-separated `LIST`, or \"none\"", func(value string) (err error) {
		options.Faults, err = campaign.ParseFaults(value)
		return err
	})
	flags.IntVar(&options.Rounds, "rounds", 0, fmt.Sprintf("stop after this many rounds (default %d, without --time)", campaign.DefaultRounds))
	flags.DurationVar(&options.Time, "time", 0, "start no round after this long, building aside")
	flags.Int64Var(&seed, "seed", 0, "seed the search and the workload (default: a random one)")
	flags.IntVar(&options.Nodes, "nodes", 0, "nodes in a cluster (default: the target's, and in some rounds fewer)")
	flags.IntVar(&options.Jobs, "jobs", 0, "clusters side by side "+jobsDefault)
	addEngineFlags(cmd, &options.Engine, &options.Network)
	flags.BoolVar(&stopOnFinding, "stop-on-finding", false, "stop at the first new finding")
	flags.StringVar(&options.Known, "known", "", "list the findings in `FILE` apart; they neither stop the campaign nor set its exit code")
	flags.StringVar(&options.JUnit, "junit", "", junitUsage)
	flags.BoolVar(&options.NoShrink, "no-shrink", false, "leave new findings as they were found")
	flags.DurationVar(&options.ShrinkTime, "shrink-time", 0, "after the rounds, shrink new findings for this long in all (default: to the end under sim without --time, and else at most 1m30s)")
	cmd.MarkFlagsMutuallyExclusive("no-shrink", "shrink-time")
	flags.StringSliceVar(&options.Oracles, "oracle", nil, "also run the opt-in oracle `NAME`: "+check.TimedOutWrites+" (repeatable)")
	flags.StringArrayVar(&options.Corpus, "corpus", nil, "start from the seeds of the earlier campaign in `DIR` (repeatable)")
	flags.BoolVar(&options.Strict, "strict", false, "let byzantine findings stop the campaign and set its exit code")
	flags.BoolVar(&options.Resume, "resume", false, "go on with the campaign in --out")
	flags.StringVar(&options.Out, "out", "", "write results to `DIR` (default: a new folder in ./conan-out)")
	flags.Float64Var(&options.Search.Threshold, "threshold", 0, "in the paper's algorithm, the fitness that earns a place in the seed bank (default: the recent upper quartile)")
	defaults := options.Search.WithDefaults()
	flags.IntVar(&options.Search.InitialSeeds, "initial-seeds", 0, fmt.Sprintf("in the paper's algorithm, random sequences that start the seed bank (default %d)", defaults.InitialSeeds))
	flags.IntVar(&options.Search.BankSize, "bank-size", 0, fmt.Sprintf("in the paper's algorithm, seeds in the bank at most (default %d)", defaults.BankSize))
	flags.IntVar(&options.Search.Tournament, "tournament", 0, fmt.Sprintf("in the paper's algorithm, seeds that compete to be mutated (default %d)", defaults.Tournament))
	flags.IntVar(&options.Search.SeedUses, "seed-uses", 0, fmt.Sprintf("in the paper's algorithm, mutations before a seed retires (default %d)", defaults.SeedUses))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := refuseZero(cmd, "rounds", "time", "nodes", "jobs", "shrink-time"); err != nil {
			return err
		}
		if len(args) > 0 {
			options.Target = args[0]
		}
		if flags.Changed("seed") {
			options.Seed = &seed
		}
		if stopOnFinding {
			options.StopAt = func(f results.Finding) bool { return options.Strict || !f.Byzantine }
		}
		options.Progress = cmd.ErrOrStderr()
		summary, err := campaign.Run(cmd.Context(), options)
		if summary == nil {
			return err
		}
		out.found = slices.ContainsFunc(summary.Findings, func(f campaign.Finding) bool { return options.Strict || !f.Byzantine })
		if _, err := analyze.Report(summary.Out); err != nil {
			out.progress.Logf("The results are saved, but their report could not be drawn: %v", err)
		}
		printErr := out.print(summary, describeCampaign(summary))
		return errors.Join(out.outrank(err), printErr)
	}
	return cmd
}

func addEngineFlags(cmd *cobra.Command, engine, network *string) {
	cmd.Flags().StringVar(engine, "engine", "", "run rounds on `ENGINE`: auto, sim or live (default auto: as recorded, or else sim where the target allows it)")
	cmd.Flags().StringVar(network, "network", "", "run live, and make network faults with `BACKEND`: packet or proxy (default auto: as recorded, or else packet where the kernel allows it)")
}

// refuseZero keeps a zero that the user typed from passing for "use the default".
func refuseZero(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return exit.Inputf("--%s must be above 0", name)
		}
	}
	return nil
}

func describeCampaign(s *campaign.Summary) string {
	if s.Rounds == 0 {
		return "No round finished, so nothing was tested.\n"
	}
	return fmt.Sprintf("%s in %.0f s, %d inconclusive; %d operations ok; %d of %d points reached\nFaults fired: %s\n%sResults and report.html: %s\n%s",
		progress.Count(s.Rounds, "round"), s.Seconds, s.Inconclusive, s.Operations, s.PointsReached, s.PointsTotal, describeFired(s.FaultsFired),
		describeChecks(s.Checks, s.ChecksOff), s.Out, describeFindings(s.Findings)+describeKnown(s))
}
