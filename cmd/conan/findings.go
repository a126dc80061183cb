package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"conan.example/conan/campaign"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/internal/exit"
	"conan.example/conan/internal/results"
)

func describeFindings(findings []campaign.Finding) string {
	if len(findings) == 0 {
		return "No findings.\n"
	}
	byzantine := func(is bool) []campaign.Finding {
		return slices.DeleteFunc(slices.Clone(findings), func(f campaign.Finding) bool { return f.Byzantine != is })
	}
	return listFindings("Findings:", byzantine(false)) +
		listFindings("Byzantine findings, seen only with a forged term or a corrupt file, which are outside Raft's fault model:", byzantine(true)) +
		"\nBeside each sequence are an explanation.md and a report.html. \"conan replay FILE\" runs one again.\n"
}

func describeKnown(s *campaign.Summary) string {
	text := listFindings("Known findings, which do not count:", s.KnownFindings)
	if len(s.KnownNotSeen) > 0 {
		text += "\nKnown, but not seen in this campaign, and so perhaps fixed:\n  " + strings.Join(s.KnownNotSeen, "\n  ") + "\n"
	}
	return text
}

func listFindings(heading string, findings []campaign.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\n%s\n", heading)
	for _, f := range findings {
		fmt.Fprintf(&text, "  %s\n    %s, first in round %d, count %d\n", f.Title, f.Oracle, f.Round, f.Count)
		for _, symptom := range f.Symptoms {
			fmt.Fprintf(&text, "    symptom: %s, count %d\n", symptom.Title, symptom.Count)
			if symptom.Alone > 0 {
				fmt.Fprintf(&text, "      %d of those in rounds that did not show the finding above, as in %s\n", symptom.Alone, symptom.File)
			}
		}
		if s := f.Shrunk; s != nil {
			fmt.Fprintf(&text, "    faults: %d, from %d; reproduced in %d of %d runs\n", s.FaultsAfter, s.FaultsBefore, s.Reproduced, s.Runs)
		}
		if f.Note != "" {
			fmt.Fprintf(&text, "    note: %s\n", f.Note)
		}
		fmt.Fprintf(&text, "    %s\n", f.File)
	}
	return text.String()
}

func describeChecks(ran []string, off []results.Check) string {
	text := "Checked: " + cmp.Or(strings.Join(ran, ", "), "nothing") + "\n"
	for _, check := range off {
		reason, _, _ := strings.Cut(check.Why, "\n")
		text += fmt.Sprintf("Not checked: %s, because %s\n", check.Name, reason)
	}
	return text
}

// outrank lets a finding set the exit code, whatever could not be tested or saved beside it.
func (c *console) outrank(err error) error {
	if c.found && exit.Code(err) == exit.Untested {
		c.progress.Logf("conan: %v", err)
		return nil
	}
	return err
}

func describeFired(fired map[fault.Kind]int) string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(fired)) {
		if fired[kind] > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", kind, fired[kind]))
		}
	}
	if len(parts) == 0 {
		return "none"
	}
	return strings.Join(parts, ", ")
}
