// Package explain writes a round up for people: as text, and as a page. It imports
// trace, seqfile, lab, round, fault, targets and the packages under internal.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/campaign/internal/seqfile"
	"conan.example/conan/campaign/internal/trace"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/history"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/version"
	"conan.example/conan/targets"
)

// A document is Markdown whose quoted text cannot become markup.
type document struct{ strings.Builder }

var markup = strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "*", `\*`, "_", `\_`, "`", "\\`", "@", `\@`, "&", `\&`, "\n", " ")

func (d *document) heading(level int, text string) {
	fmt.Fprintf(d, "%s %s\n\n", strings.Repeat("#", level), markup.Replace(trace.Printable(text)))
}

func (d *document) say(format string, args ...any) { fmt.Fprintf(d, format+"\n\n", args...) }

// quote indents, because text could close a fence.
func (d *document) quote(lines ...string) {
	for line := range strings.SplitSeq(trace.Printable(strings.TrimRight(strings.Join(lines, "\n"), "\n")), "\n") {
		d.WriteString(strings.TrimRight("    "+line, " ") + "\n")
	}
	d.WriteString("\n")
}

// An Account is one run, with what is known of why it failed.
type Account struct {
	*lab.Result
	// File replays it, and lies at Path.
	File seqfile.File
	Path string
	// Violation is the one that the file names. It is empty if the run passed.
	Violation   check.Violation
	Trace       *trace.Trace
	Differences []trace.Difference
	focus       []*trace.Event
}

// New looks into a run.
func New(result *lab.Result, file seqfile.File, path string) *Account {
	a := &Account{Result: result, File: file, Path: path, Trace: trace.Of(result)}
	if file.Signature != "" {
		a.Violation, _ = result.Violation(file.Signature)
	}
	return a
}

// CompareWithoutEachFault runs a simulated round that failed again, once for each of its faults.
func (a *Account) CompareWithoutEachFault(ctx context.Context) {
	if a.Violation.Kind != "" {
		a.Differences = trace.Differences(ctx, a.Result, a.Trace, a.File.Signature)
	}
}

// Focus returns the few events that led to the failure, and marks them in the trace.
func (a *Account) Focus() []*trace.Event {
	if a.focus == nil {
		a.focus = a.Trace.Focus(a.Violation, a.Differences)
	}
	return a.focus
}

// Markdown returns a report of a run that failed, which could be pasted into a bug tracker.
func (a *Account) Markdown() string {
	result, file, violation := a.Result, a.File, a.Violation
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
			d.heading(3, "Possible cause: "+other.Title)
		default:
			continue
		}
		d.quote(other.Evidence)
	}
	d.heading(2, "Faults and elections")
	d.say("Times count from the start of the workload.")
	d.quote(timeline(result, violation.Group)...)

	if len(result.RawTrace) > 0 {
		d.heading(2, "The events that led to it")
		d.quote(lines(a.Focus())...)
	}
	if len(a.Differences) > 0 {
		d.heading(2, "What made the difference")
	} else if trace.Comparable(result) {
		d.say("A replay also says what each fault did, in the report of the run that it keeps.")
	}
	for _, difference := range a.Differences {
		verdict, details := a.describe(difference)
		d.say("%s", markup.Replace(verdict))
		d.quote(details...)
	}

	around := surroundingsOf(result, violation)
	if operations := around.operations(); len(operations) > 0 {
		d.heading(2, "Client calls around it")
		d.quote(operations...)
	}
	if lines := a.logLines(around); len(lines) > 0 {
		d.heading(2, "Log lines around it")
		d.quote(lines...)
	}
	d.listLongDamage(result.Fired)
	d.heading(2, "Versions")
	build := result.Lab.Build
	d.quote("target     "+file.Target, "library    "+cmp.Or(build.Library, "none that Conan hooks"),
		"built with "+cmp.Or(build.GoVersion, "the target's own build"), "Conan      "+version.String())
	d.heading(2, "Replay")
	d.quote(Command("replay", file, a.Path))
	d.say("%s The file has every setting of the round, and a knob that it does not name has its default:", describeRate(file))
	d.quote(file.String())
	d.WriteString("Beside it are report.html, which draws the whole run, its trace, the clients' history and each node's log.\n")
	return d.String()
}

const eventRunes = 240

func lines(events []*trace.Event) (lines []string) {
	for _, e := range events {
		first, more, _ := strings.Cut(e.String(), "\n")
		if e.Kind == trace.Reply && more != "" {
			first += ": " + strings.Join(strings.Fields(more), " ") // the call's error
		}
		lines = append(lines, fmt.Sprintf("%.*s", eventRunes, first))
	}
	return lines
}

func (a *Account) describe(d trace.Difference) (verdict string, details []string) {
	verdict = fmt.Sprintf("Without step %d, %s, the finding does not show.", d.Step+1, a.Sequence[d.Step])
	if d.StillShows {
		verdict = fmt.Sprintf("Without step %d, %s, the finding shows all the same.", d.Step+1, a.Sequence[d.Step])
	}
	section := func(title string, events ...*trace.Event) {
		if len(events) > 0 && events[0] != nil {
			details = slices.Concat(details, []string{title}, lines(events))
		}
	}
	section("The runs part here. With it:", d.With)
	section("Without it:", d.Without)
	section("Only with it, the first of their sort:", d.OnlyWith...)
	section("Only without it:", d.OnlyWithout...)
	if len(details) == 0 {
		details = []string{"The nodes do the same in both runs."}
	}
	return verdict, details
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

// Command returns the line that runs one of Conan's commands on a sequence file.
func Command(name string, file seqfile.File, path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	command := []string{"conan", name, path}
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

// timeline has the elections of the group of that name, or else of all.
func timeline(result *lab.Result, groupName string) []string {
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
		if trigger := result.TriggerOf(fired.Step); trigger != "" {
			text += "\n                on " + trigger
		}
		if result.Sequence[fired.Step].Kind == fault.Stall {
			text += "\n                Only the thread that got there waits; the rest of the node runs on."
		}
		text += describeDamage(result.Sequence[fired.Step].Kind, fired.Damage)
		events = append(events, event{fired.Start, text})
	}
	// Elections give way to faults, if there are too many.
	leaders, leftOut := 0, 0
	for _, group := range result.Groups() {
		var inGroup string
		if group.GroupName != "" {
			inGroup = " (group " + group.GroupName + ")"
		}
		for _, change := range group.Roles {
			if change.Role != record.Leader || groupName != "" && group.GroupName != groupName {
				continue
			}
			if leaders++; leaders+len(result.Fired) > maxEvents {
				leftOut++
			} else {
				events = append(events, event{change.Time, fmt.Sprintf("n%d  %s%s", change.Node, change, inGroup)})
			}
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
		if elected := len(events) > 0 && events[len(events)-1].at > 0; elected && slices.ContainsFunc(result.History, mayMoveLeader) {
			lines = append(lines, "But the clients asked for chores or transfers of leadership, which can cause elections.")
		}
	case result.StepsReached < len(result.Sequence):
		lines = append(lines, fmt.Sprintf("The sequence got no further than step %d of %d.", result.StepsReached, len(result.Sequence)))
	}
	return lines
}

func mayMoveLeader(op history.Operation) bool {
	return op.Kind == history.Chore || op.Kind == history.Transfer
}

// A longer list of losses would bury the faults and elections. It is never cut short, because any one loss may be the cause.
const mostDamageInline = 8

func (d *document) listLongDamage(all []record.Fired) {
	for _, fired := range all {
		if len(fired.Damage) > mostDamageInline {
			d.heading(2, fmt.Sprintf("What the power cut of step %d lost", fired.Step+1))
			d.quote(fired.Damage...)
		}
	}
}

// describeDamage lists what a fault did to the nodes' files, a line each.
func describeDamage(kind fault.Kind, damage []string) string {
	const indent = "\n                "
	var heading string
	switch {
	case kind == fault.PowerLoss && len(damage) == 0:
		return indent + "No unsynced change was lost."
	case len(damage) > mostDamageInline:
		return fmt.Sprintf("%s%d unsynced changes were lost, which are listed further down.", indent, len(damage))
	case kind == fault.PowerLoss:
		heading = indent + "These unsynced changes were lost:"
	}
	return strings.Join(append([]string{heading}, damage...), indent+"  ")
}
