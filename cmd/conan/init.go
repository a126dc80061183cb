package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"conan.example/conan/targets/folder"
)

func init() { commands = append(commands, newInit) }

func newInit(out *console) *cobra.Command {
	var path string
	var schema bool
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Write a conan.yaml for a new system",
		Long: "Find the main package, its flags and its Raft in DIR, and write a commented conan.yaml to finish by hand.\n" +
			"No file is overwritten.",
		Example: "  conan init ./myserver\n  conan init ./theirserver --out conan.yaml   # leaves the checkout as it is",
		Args: func(cmd *cobra.Command, args []string) error {
			if schema {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if schema {
				text, err := json.MarshalIndent(folder.Schema(), "", "  ")
				if err != nil {
					return err
				}
				return out.print(folder.Schema(), string(text)+"\n")
			}
			draft, err := folder.Init(cmd.Context(), args[0], path)
			if err != nil {
				return err
			}
			return out.print(draft, describeDraft(draft, args[0]))
		},
	}
	cmd.Flags().StringVar(&path, "out", "", "write to `FILE` (default DIR/conan.yaml)")
	cmd.Flags().BoolVar(&schema, "schema", false, "print the JSON Schema of a conan.yaml, for editors")
	cmd.MarkFlagsMutuallyExclusive("out", "schema")
	return cmd
}

func describeDraft(draft *folder.Draft, dir string) string {
	main := filepath.Join(dir, draft.Main)
	found := fmt.Sprintf("The program in %q uses %s.", main, draft.Library)
	if draft.Main == "" {
		found = "Found no Go program, so Conan will run a binary that you build."
	} else if len(draft.Hooks) > 0 {
		found = fmt.Sprintf("The program in %q has a Raft that Conan has no hook rule for. For message faults, finish the build.rule in the file's comments.", main)
	} else if draft.Library == "" {
		found = fmt.Sprintf("The program in %q uses no Raft library that Conan hooks, so it will get no message faults.", main)
	}
	if draft.Advice != "" {
		found += "\n" + draft.Advice
	}
	next := "Edit the lines marked TODO, then run"
	if draft.Complete {
		next = "Conan knows this system, so the file is complete. Try it with"
	}
	return fmt.Sprintf("%s\nWrote %s. %s:\n  conan doctor %s\n", found, draft.File, next, shellquote.Join(draft.File))
}
