package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"conan.example/conan/discover"
	"conan.example/conan/internal/artifact"
	"conan.example/conan/internal/exit"
)

func (d *discoverCommand) modelFlags() *pflag.FlagSet {
	flags, m := pflag.NewFlagSet("model", pflag.ContinueOnError), &d.model
	flags.StringVar(&m.Name, "model", m.Name, "the model's name")
	flags.StringVar(&m.BaseURL, "base-url", "", "an OpenAI-compatible server (default $OPENAI_BASE_URL, else OpenAI)")
	flags.StringVar(&m.Prompts, "prompts", "", "a folder whose system.txt, question.txt or examples/ replace the built-in ones")
	flags.BoolVar(&m.Alone, "model-only", false, "leave the static discoverer's points out")
	flags.BoolVar(&m.EveryFunction, "every-function", false, "ask about functions with no sign of consensus too")
	flags.StringVar(&m.BatchOut, "batch-out", "", "write the requests to this file, in the format of OpenAI's Batch API, and send nothing")
	flags.StringVar(&m.BatchIn, "batch-in", "", "take the answers from this output file of a batch, and send nothing")
	flags.StringVar(&d.price, "price", "", "the price of a million input tokens and of a million output tokens, as in 0.40,1.60")
	flags.IntVar(&m.Budget, "budget", 0, "the most tokens to spend, likeliest functions first (default no cap)")
	flags.IntVar(&m.MaxRequests, "max-requests", 0, "the most requests to pay for (default no cap)")
	flags.IntVar(&m.Concurrency, "concurrency", m.Concurrency, "requests in flight at once")
	flags.IntVar(&m.Context, "context", m.Context, "the model's context in tokens, which a request is filled up to")
	flags.IntVar(&m.AnswerTokens, "answer-tokens", 0, "the limit on one answer (default a quarter of --context, from 1024 to 4096)")
	flags.DurationVar(&m.Timeout, "timeout", m.Timeout, "the limit on one request")
	return flags
}

func (d *discoverCommand) findsNoPoints() bool { return d.model.DryRun || d.model.BatchOut != "" }

func (d *discoverCommand) search(cmd *cobra.Command) (discover.Result, error) {
	if !d.llm {
		return discover.Static(cmd.Context(), d.request)
	}
	// An unset shell variable must not turn a run that sends nothing into one that sends the source.
	for _, name := range []string{"batch-out", "batch-in"} {
		if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
			return discover.Result{}, exit.Inputf("--%s needs the name of a file", name)
		}
	}
	if d.price != "" {
		var err error
		if d.model.Price, err = discover.ParsePrice(d.price); err != nil {
			return discover.Result{}, exit.Inputf("--price %s: %w", d.price, err)
		}
	}
	d.model.Key = os.Getenv("OPENAI_API_KEY")
	d.model.BaseURL = cmp.Or(d.model.BaseURL, os.Getenv("OPENAI_BASE_URL"), discover.DefaultModel().BaseURL)
	d.model.Progress = func(done, total int) {
		d.console.progress.Update(done, total, fmt.Sprintf("asked %d of %d", done, total))
	}
	return discover.WithModel(cmd.Context(), d.request, d.model)
}

// unanswered is the error of a run that saved its points, but lacks some of the model's answers.
func (d *discoverCommand) unanswered(result discover.Result) error {
	usage := result.Usage
	switch {
	case usage == nil || usage.Unanswered == 0:
		return nil
	case d.model.BatchIn != "":
		return fmt.Errorf("%s leaves %d of %d requests unanswered, so points may be missing; --batch-out now writes only those",
			d.model.BatchIn, usage.Unanswered, usage.Requests)
	}
	return fmt.Errorf("the model server did not answer %d of %d requests, so points may be missing; the same command asks for those again", usage.Unanswered, usage.Requests)
}

func (d *discoverCommand) describeUsage(result discover.Result) string {
	var text strings.Builder
	usage := result.Usage
	fmt.Fprintf(&text, "Functions for the model: %d (%d answers are cached)\n", usage.Functions, usage.Cached)
	fmt.Fprintf(&text, "Requests: %d (%d more over the budget)\n", usage.Requests, usage.OverBudget)
	fmt.Fprintf(&text, "Tokens: about %d in, at most %d out%s\n", usage.InputTokens, usage.MaxOutputTokens, d.describeCost(usage.MaxCost))
	switch {
	case d.model.DryRun:
		text.WriteString("Dry run: nothing was sent.\n")
	case d.model.BatchOut != "" && usage.Requests == 0:
		fmt.Fprintf(&text, "Nothing is left to ask, so %s is empty.\n", d.model.BatchOut)
	case d.model.BatchOut != "":
		fmt.Fprintf(&text, "Wrote %s. When the batch is done, run this again with --batch-in and its output file in place of --batch-out.\n", d.model.BatchOut)
	default:
		if usage.ReportedTokens > 0 {
			fmt.Fprintf(&text, "The server counted %d tokens, %d of them from its cache%s\n",
				usage.ReportedTokens, usage.ReportedCachedTokens, d.describeCost(usage.ReportedCost))
		}
		fmt.Fprintf(&text, "Claims moved to a statement: %d; refused: %d\n", usage.Moved, usage.Refused)
	}
	return text.String()
}

func (d *discoverCommand) describeCost(cost float64) string {
	if d.price == "" {
		return ""
	}
	return fmt.Sprintf(", which cost at most %.4f", cost)
}

func describeProposers(points []artifact.Point) string {
	counts := map[string]int{}
	for _, point := range points {
		proposer, _, _ := strings.Cut(point.Proposer, ":")
		counts[proposer]++
	}
	return fmt.Sprintf("Proposed by the model and the static rules: %d; by the model alone: %d; by the rules alone: %d\n",
		counts["static+llm"], counts["llm"], counts["static"])
}
