// Command conan finds consensus bugs in distributed databases. This package holds flags and printing only.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/progress"
	"conan.example/conan/internal/version"
)

// commands holds a constructor for each subcommand. Each file adds its own.
var commands []func(*console) *cobra.Command

// A console is where a command's answer and progress go.
type console struct {
	stdout   io.Writer
	progress *progress.Display
	json     bool
	printed  bool
	found    bool // sets exit code 1
}

// print writes a command's answer: document with --json, else text.
func (c *console) print(document any, text string) error {
	c.progress.Done()
	c.printed = true
	if !c.json {
		_, err := io.WriteString(c.stdout, text)
		return err
	}
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func main() {
	// Go ends a panic or a fatal error with exit code 2, which here means bad usage. This ends them with SIGABRT.
	debug.SetTraceback("crash")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second Ctrl-C ends Conan at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	out := &console{stdout: stdout, progress: progress.New(stderr)}
	started := false
	root := &cobra.Command{
		Use:           "conan",
		Short:         "Find consensus bugs in distributed databases",
		Example:       "  conan campaign etcd --rounds 100",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if out.json && !cmd.HasParent() {
				return errors.New("--json needs a command")
			}
			err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			started = err == nil
			return err
		},
	}
	root.PersistentFlags().BoolVar(&out.json, "json", false, "print one JSON document on standard output")
	for _, command := range commands {
		cmd := command(out)
		completeChoices(cmd)
		root.AddCommand(cmd)
	}
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil && out.found:
		return exit.Found
	case err == nil:
		return exit.Clean
	case ctx.Err() != nil:
		err = interruption{}
	case !started:
		out.json = slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
		err = exit.Inputf("%w (see \"%s --help\")", err, cmd.CommandPath())
	}
	out.progress.Logf("conan: %v", err)
	if out.json && !out.printed {
		if err := out.print(map[string]any{"error": err.Error(), "exit_code": exit.Code(err)}, ""); err != nil {
			_, _ = fmt.Fprintln(stderr, "conan:", err)
		}
	}
	return exit.Code(err)
}

type interruption struct{}

func (interruption) Error() string { return "interrupted" }
func (interruption) Unwrap() error { return context.Canceled }
