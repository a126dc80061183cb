// Package explain writes a round that failed as a report for people. It imports seqfile, lab, fault, targets and the ground floor.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/version"
	"conan.example/conan/targets"
)

// A document is Markdown whose quoted text cannot become markup.
type document struct{ strings.Builder }

var markup = strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "_", `\_`, "`", "\\`", "@", `\@`, "&", `\&`, "\n", " ")

func (d *document) heading(level int, text string) {
	fmt.Fprintf(d, "%s %s\n\n", strings.Repeat("#", level), markup.Replace(Printable(text)))
}

func (d *document) say(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// quote indents, because text could close a fence.
func (d *document) quote(lines ...string) {
	for line := range strings.SplitSeq(Printable(strings.TrimRight(strings.Join(lines, "\n"), "\n")), "\n") {
		d.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	d.WriteString("\n")
}

// Printable takes out what would act on a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, colourCode.ReplaceAllString(text, ""))
}

// Round writes the round as a report of the file's signature, which could be pasted into a bug tracker.
func Round(result *lab.Result, file seqfile.File, path string) string {
	violation, _ := result.Violation(file.Signature)
	var d document
	d.heading(1, violation.Title)
	if result.Byzantine() {
		d.say("This finding is **byzantine**: a message's term was forged or a stored file was corrupted, which is outside Raft's fault model.")
	}
	d.heading(2, "Expected")
	d.say("%s", violation.Expected)
	d.heading(2, "What happened")
	d.quote(violation.Evidence)
	for _, other := range result.Violations {
		switch {
		case violation.Explains(other.Cause):
			d.heading(3, "Symptom: "+other.Title)
		case other.Explains(violation.Cause):
			d.heading(3, "Likely cause: "+other.Title)
		default:
			continue
		}
		d.quote(other.Evidence)
	}
	d.heading(2, "Faults and elections")
	d.say("Times count from the start of the workload.")
	d.quote(timeline(result)...)

	around := surroundingsOf(result, violation)
	if operations := around.operations(); len(operations) > 0 {
		d.heading(2, "Client calls around it")
		d.quote(operations...)
	}
	if lines := around.logLines(); len(lines) > 0 {
		d.heading(2, "Log lines around it")
		d.quote(lines...)
	}
	d.heading(2, "Versions")
	build := result.Lab.Build
	d.quote("target     "+file.Target, "library    "+cmp.Or(build.Library, "none that Conan hooks"),
		"built with "+cmp.Or(build.GoVersion, "the target's own build"), "Conan      "+version.String())
	d.heading(2, "Replay")
	d.quote(replayCommand(file, path))
	d.say("%s The file has every setting of the round:", describeRate(file))
	d.quote(file.String())
	d.WriteString("Beside it are the clients' whole history and each node's log.\n")
	return d.String()
}

func describeRate(file seqfile.File) string {
	if file.Digest != "" {
		return "The run was simulated, so on the same build this repeats it exactly."
	}
	if file.Replays.Runs == 0 {
		return "How often it reproduces has not been measured; `--times 10` tells."
	}
	return fmt.Sprintf("It reproduced in %d of %d fresh runs.", file.Replays.Reproduced, file.Replays.Runs)
}

func replayCommand(file seqfile.File, path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	command := []string{"conan", "replay", path}
	if !targets.IsBuiltIn(file.Target) {
		command = append(command, "--target", file.Target)
	}
	for _, replace := range file.Replace {
		command = append(command, "--replace", replace)
	}
	if file.Points != "" {
		command = append(command, "--points", file.Points)
	}
	return shellquote.Join(command...)
}

const maxEvents = 40

func timeline(result *lab.Result) []string {
	type event struct {
		at   time.Duration
		text string
	}
	var events []event
	for _, fired := range result.Fired {
		text := fmt.Sprintf("n%d  step %d, %s", fired.Node, fired.Step+1, result.Describe(fired))
		if fired.End-fired.Start >= time.Millisecond {
			text += fmt.Sprintf(", until %.3fs", fired.End.Seconds())
		}
		if trigger := triggerOf(result, fired.Step); trigger != "" {
			text += "\n                on " + trigger
		}
		text += describeDamage(result.Sequence[fired.Step].Kind, fired.Damage)
		events = append(events, event{fired.Start, text})
	}
	// Elections give way to faults, if there are too many.
	leaders, leftOut := 0, 0
	for _, change := range result.Roles {
		if change.Role != record.Leader {
			continue
		}
		if leaders++; leaders+len(result.Fired) > maxEvents {
			leftOut++
		} else {
			events = append(events, event{change.Time, fmt.Sprintf("n%d  becomes leader in term %d", change.Node, change.Term)})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.at, b.at) })
	var lines []string
	for _, e := range events {
		lines = append(lines, fmt.Sprintf("%7.3fs  %s", e.at.Seconds(), e.text))
	}
	if leftOut > 0 {
		lines = append(lines, fmt.Sprintf("and %d more elections", leftOut))
	}
	switch {
	case !result.Booted:
		lines = append(lines, "This happened while the cluster booted, before any fault.")
	case len(result.Fired) == 0:
		lines = append(lines, "No fault fired.")
	case result.StepsReached < len(result.Sequence):
		lines = append(lines, fmt.Sprintf("The sequence got no further than step %d of %d.", result.StepsReached, len(result.Sequence)))
	}
	return lines
}

// describeDamage lists what a fault did to the nodes' files, a line each.
func describeDamage(kind fault.Kind, damage []string) (text string) {
	const indent, most = "\n                ", 30
	switch {
	case kind == fault.PowerLoss && len(damage) == 0:
		return indent + "No unsynced change was lost."
	case kind == fault.PowerLoss:
		text = indent + "These unsynced changes were lost:"
	}
	for _, line := range damage[:min(len(damage), most)] {
		text += indent + "  " + line
	}
	if len(damage) > most {
		text += fmt.Sprintf("%s  and %d more", indent, len(damage)-most)
	}
	return text
}

// triggerOf describes the trigger that let a step run, with the place of its point in the source.
func triggerOf(result *lab.Result, step int) string {
	for _, earlier := range slices.Backward(result.Sequence[:step]) {
		switch earlier.Kind {
		case fault.Wait:
			return ""
		case fault.OnTrigger:
			for _, point := range result.Lab.Build.Points {
				if strings.EqualFold(point.ID, earlier.Trigger.Point) {
					return fmt.Sprintf("%s, which is in %s at %s:%d", earlier, point.Function, point.File, point.Line)
				}
			}
			return earlier.String()
		default:
		}
	}
	return ""
}
