package campaign

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/round"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/version"
	"conan.example/conan/targets"
)

// explain writes a finding as Markdown that could be pasted into a bug report.
func explain(violation check.Violation, result *round.Result, file sequenceFile, build *instrument.Build, path string) string {
	var text strings.Builder
	// A title can quote a log line, which must not become markup.
	fmt.Fprintf(&text, "# %s\n\n", strings.NewReplacer("<", `\<`, "[", `\[`, "*", `\*`, "`", "\\`").Replace(violation.Title))
	if result.Byzantine() {
		text.WriteString("This finding is **byzantine**: a message's term was forged, which is outside Raft's fault model.\n\n")
	}
	fmt.Fprintf(&text, "## Expected\n\n%s\n\n## What happened\n\n%s", violation.Expected, codeBlock(violation.Evidence))
	fmt.Fprintf(&text, "## Faults and elections\n\nTimes count from the start of the workload.\n\n%s", codeBlock(timeline(result)))
	fmt.Fprintf(&text, "## Versions\n\n%s", codeBlock(fmt.Sprintf("target     %s, %d nodes, election timeout %s\nlibrary    %s\nbuilt with %s\nConan      %s\nsignature  %s",
		file.Target, file.Nodes, file.Timing.Election, build.Library, build.GoVersion, version.String(), violation.Signature)))
	command := []string{"conan", "replay", path}
	if !targets.IsBuiltIn(file.Target) {
		command = append(command, "--target", file.Target)
	}
	for _, replace := range file.Replace {
		command = append(command, "--replace", replace)
	}
	fmt.Fprintf(&text, "## Replay\n\n%s", codeBlock(shellquote.Join(command...)))
	text.WriteString("Beside this file are the sequence, the clients' history and each node's log.\n")
	return text.String()
}

// codeBlock indents, because text could close a fence.
func codeBlock(text string) string {
	return "    " + strings.ReplaceAll(strings.ReplaceAll(text, "\r", ""), "\n", "\n    ") + "\n\n"
}

func timeline(result *round.Result) string {
	type event struct {
		at   time.Time
		text string
	}
	var events []event
	for _, fired := range result.Fired {
		events = append(events, event{fired.Start, fmt.Sprintf("n%d  step %d, %s", fired.Node, fired.Step+1, describeFired(result, fired))})
	}
	for _, change := range result.Roles {
		if change.Role == fault.Leader {
			events = append(events, event{change.Time, fmt.Sprintf("n%d  becomes leader in term %d", change.Node, change.Term)})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return a.at.Compare(b.at) })
	const most = 40
	var lines []string
	for _, e := range events[:min(most, len(events))] {
		lines = append(lines, fmt.Sprintf("%7.3fs  %s", e.at.Sub(result.Start).Seconds(), e.text))
	}
	if len(events) > most {
		lines = append(lines, fmt.Sprintf("and %d more", len(events)-most))
	}
	switch {
	case !result.Booted:
		lines = append(lines, "This happened while the cluster booted, before any fault.")
	case len(result.Fired) == 0:
		lines = append(lines, "No fault fired.")
	case result.StepsReached < len(result.Sequence):
		lines = append(lines, fmt.Sprintf("The sequence got no further than step %d of %d.", result.StepsReached, len(result.Sequence)))
	}
	return strings.Join(lines, "\n")
}
