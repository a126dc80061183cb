package main

import (
	"github.com/spf13/cobra"

	"conan.example/conan/campaign"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/experiments/bugs"
	"conan.example/conan/internal/check"
)

// completeChoices lets shells complete the flags that take one of a few words, on each command that has them.
func completeChoices(cmd *cobra.Command) {
	faults := []string{"none"}
	for _, kind := range fault.Kinds() {
		faults = append(faults, string(kind))
	}
	for flag, choices := range map[string][]string{
		"baseline": campaign.Baselines(), "oracle": {check.TimedOutWrites}, "faults": faults,
		"engine": {"auto", "sim", "live"}, "network": {"auto", "packet", "proxy"}, "profile": {"default", "paper"},
	} {
		// It fails only where the command has no such flag.
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp))
	}
}

func completeBugs(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	all, err := bugs.All()
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	for _, bug := range all {
		names = append(names, cobra.CompletionWithDesc(bug.ID, bug.Description))
	}
	return append(names, bugs.Groups()...), cobra.ShellCompDirectiveNoFileComp
}
