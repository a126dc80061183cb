package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conan.example/conan/campaign"
	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
	"conan.example/conan/targets/folder"
)

func init() { commands = append(commands, newDiscover) }

type discoverCommand struct {
	console *console
	request discover.Request
	model   discover.Model
	llm     bool
	price   string
	out     string
	source  campaign.Source
}

func newDiscover(out *console) *cobra.Command {
	d := &discoverCommand{console: out, model: discover.DefaultModel()}
	modelFlags := d.modelFlags()
	cmd := &cobra.Command{
		Use:   "discover DIR",
		Short: "Find the state change points in a system's source",
		Long: "Find the statements in Go, C, C++, Java or Rust source where consensus state changes or the protocol\n" +
			"meets a failure, and write them to a points file. Your edits to that file survive a later run.\n" +
			"If DIR has, or is, a conan.yaml with build.sources, those are searched too.\n" +
			"For a Go program with a Raft of its own, also suggest the functions for a hook rule.",
		Example: "  conan discover ./etcd\n" +
			"  conan discover ./etcd --llm --dry-run --price 0.40,1.60\n" +
			"  conan discover ./etcd --llm --batch-out requests.jsonl\n" +
			"  conan discover ./etcd --llm --base-url http://127.0.0.1:8080/v1 --model local --max-requests 200",
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			modelFlags.VisitAll(func(flag *pflag.Flag) {
				if flag.Changed && !d.llm {
					err = exit.Inputf("--%s needs --llm", flag.Name)
				}
			})
			if err != nil {
				return err
			}
			if err := d.locate(cmd, args[0]); err != nil {
				return err
			}
			return d.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&d.out, "out", "", "the points file to write or update (default points.yaml, unless that is inside DIR)")
	flags.StringVar(&d.request.Main, "main", "", "search only what this Go package imports")
	flags.StringArrayVar(&d.request.Modules, "module", nil, "search this Go dependency too (repeatable)")
	flags.BoolVar(&d.request.All, "all", false, "search tests, generated files and vendored code too")
	flags.BoolVar(&d.llm, "llm", false, "ask a language model too; the key comes from OPENAI_API_KEY")
	flags.BoolVar(&d.model.DryRun, "dry-run", false, "send and write nothing; with --llm, print the requests and tokens that a run would take")
	flags.AddFlagSet(modelFlags)
	addReplaceFlag(cmd, &d.source)
	return cmd
}

// locate finds what to search: the sources that a conan.yaml names, or else the folder.
func (d *discoverCommand) locate(cmd *cobra.Command, target string) error {
	options, err := d.source.BuildOptions()
	if err != nil {
		return err
	}
	options.Progress, d.request.Dir = d.console.progress, target
	if d.request.Trees, err = folder.Trees(cmd.Context(), target, options); err != nil {
		return err
	}
	if d.request.Trees != nil && (cmd.Flags().Changed("main") || cmd.Flags().Changed("module")) {
		return exit.Inputf("--main and --module choose Go packages, but %s names the sources to search", target)
	} else if d.request.Trees != nil {
		d.request.Dir = d.request.Trees[0].Dir
	} else if len(options.Replace) > 0 {
		return exit.Inputf("--replace swaps one of a conan.yaml's build.sources, and %s has none", target)
	}
	return nil
}

func (d *discoverCommand) run(cmd *cobra.Command) error {
	if d.findsNoPoints() {
		d.out = ""
	} else if d.out == "" && !workingInside(d.request.Dir) &&
		!slices.ContainsFunc(d.request.Trees, func(tree artifact.Tree) bool { return workingInside(tree.Dir) }) {
		d.out = "points.yaml"
	}
	if d.out != "" {
		if err := discover.CheckPointsFile(d.out); err != nil {
			return err
		}
	}
	result, err := d.search(cmd)
	if err != nil {
		return err
	}
	d.logSkipped(result.Skipped)
	if result.Files == 0 {
		return exit.Inputf("%s holds no Go, C, C++, Java or Rust source to search (--all adds tests, generated files and vendored code)", d.request.Dir)
	}
	var review discover.Review
	if d.out != "" {
		if review, err = discover.SavePoints(d.out, result); err != nil {
			return err
		}
		result.Points = review.Points
	}
	for _, point := range review.Stale {
		d.console.progress.Logf("%s: your point %s is stale: %s:%d has no statement %q; correct or delete it", d.out, point.ID, point.File, point.Line, point.Source)
	}
	hooks := folder.Hooks(result)
	return errors.Join(d.unanswered(result), d.console.print(struct {
		discover.Result
		Hooks []discover.Hook `json:"hooks"`
		Out   string          `json:"out"`
	}{result, hooks, d.out}, d.summary(result, review)+describeHooks(hooks)))
}

func describeHooks(hooks []discover.Hook) string {
	if len(hooks) == 0 {
		return ""
	}
	var text strings.Builder
	text.WriteString("\nConan has no hook rule for this Raft, and message faults need one. The likeliest places, best first:\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, hook := range hooks {
		fmt.Fprintf(table, "  %s\t%s\t%s:%d\t%s\n", hook.Kind, hook.Function, hook.File, hook.Line, hook.Why)
	}
	_ = table.Flush() // a strings.Builder takes every write
	return text.String() + "\"conan init\" drafts a build.rule from them; see docs/hook-rules.md.\n"
}

// workingInside reports whether the working folder is dir or lies under it.
func workingInside(dir string) bool {
	searched, err := os.Stat(dir)
	if err != nil {
		return false
	}
	here, _ := os.Getwd()
	here, _ = filepath.EvalSymlinks(here)
	for ; here != filepath.Dir(here); here = filepath.Dir(here) {
		if info, err := os.Stat(here); err == nil && os.SameFile(info, searched) {
			return true
		}
	}
	return false
}

func (d *discoverCommand) logSkipped(skipped []discover.Skip) {
	const shown = 20
	routine, losses := map[string]int{}, 0
	for _, skip := range skipped {
		if skip.Routine() {
			routine[skip.Reason]++
		} else if losses++; losses <= shown {
			d.console.progress.Logf("skipped %s: %s", strings.TrimSuffix(fmt.Sprintf("%s:%d", skip.File, skip.Line), ":0"), skip.Reason)
		}
	}
	if losses > shown {
		d.console.progress.Logf("skipped %d more; --json names them all", losses-shown)
	}
	var counts []string
	for _, reason := range slices.Sorted(maps.Keys(routine)) {
		counts = append(counts, fmt.Sprintf("%d %s", routine[reason], reason))
	}
	if len(counts) > 0 {
		d.console.progress.Logf("files and folders left out: %s (--json names them, --all searches them)", strings.Join(counts, ", "))
	}
}

func (d *discoverCommand) summary(result discover.Result, review discover.Review) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Files: %d  Functions: %d\n", result.Files, result.Functions)
	if result.Usage != nil {
		text.WriteString(d.describeUsage(result))
		if d.findsNoPoints() {
			return text.String()
		}
	}
	categories := map[artifact.Category]int{}
	for _, point := range result.Points {
		categories[point.Category]++
	}
	fmt.Fprintf(&text, "Points: %d (%d property, %d error)\n", len(result.Points), categories[artifact.Property], categories[artifact.Error])
	if result.Usage != nil && !d.model.Alone {
		text.WriteString(describeProposers(result.Points))
	}
	if len(result.Points) == 0 && result.Advice != "" {
		fmt.Fprintln(&text, result.Advice)
	}
	switch {
	case d.model.DryRun:
		text.WriteString("Dry run: nothing was written.\n")
	case d.out == "":
		text.WriteString("Not saved, so as to leave the searched folder unchanged. Name a file with --out.\n")
	case review.Edits > 0:
		fmt.Fprintf(&text, "Wrote %s, keeping %d of your edits.\n", d.out, review.Edits)
	default:
		fmt.Fprintf(&text, "Wrote %s.\n", d.out)
	}
	return text.String()
}
