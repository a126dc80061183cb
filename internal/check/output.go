package check

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/record"
)

const (
	maxEvidenceLines = 30
	maxLineBytes     = 400
	maxCauseRunes    = 80
	lastWordsLines   = 4
	// A log with more causes than this has messages that generalise cannot make alike.
	maxCausesInLog = 20
)

const survivesFaults = "A node survives any fault that a network or a machine can cause."

// crashes finds every crash report and fatal log line, and the exits that neither explains. Before the
// cluster has served, only a crash counts: the rest is how a node refuses its flags.
func crashes(round Round) (found []Violation) {
	add := func(node int, cause Cause, evidence string) {
		title := "A node crashed: " + strings.TrimPrefix(cause.Signature(), string(UnexpectedOutput)+": ")
		found = append(found, Violation{Cause: cause, Title: title, Expected: survivesFaults, Evidence: fmt.Sprintf("From n%d.log:\n%s", node, evidence)})
	}
	for i, log := range round.Logs {
		lines, seen := strings.Split(string(log), "\n"), map[Cause]bool{}
		excuses := excusesOf(round, i+1)
		for at := 0; at < len(lines) && len(seen) < maxCausesInLog; at++ {
			cause, evidence, endsProcess := crashAt(round, lines, at)
			if cause.Kind != "" && excuses.cover(cause, lines[at]) {
				continue
			}
			if endsProcess {
				evidence = untilExit(round.Exits, i+1, evidence)
			}
			if cause.Kind != "" && !seen[cause] {
				seen[cause] = true
				add(i+1, cause, excerpt(evidence, maxEvidenceLines))
			}
		}
	}
	for _, exit := range round.Exits {
		if !exit.External && !isExplained(round, exit) && (crashSignal.MatchString(howOf(exit)) || round.Booted && !mayEnd(exit) && !isExpectedExit(round, exit)) {
			add(exit.Node, CauseOf(exit), lastLines(exit.Output, maxEvidenceLines/2))
		}
	}
	return found
}

// CauseOf returns the cause that an exit is reported with, if nothing explains or excuses it.
func CauseOf(exit record.Exit) Cause {
	return Cause{Crash, exitPrefix + howOf(exit) + ")", exitDetail(exit)}
}

// howOf leaves out whether a core was dumped, which depends on the machine.
func howOf(exit record.Exit) string { return strings.TrimSuffix(exit.How, " (core dumped)") }

// untilExit cuts some lines of a node's log where the process that printed the first of them ended, if it ended by itself.
func untilExit(exits []record.Exit, node int, lines []string) []string {
	for _, exit := range exits {
		if _, rest, found := strings.Cut(exit.Output, lines[0]+"\n"); found && exit.Node == node {
			return lines[:min(len(lines), 2+strings.Count(strings.TrimSuffix(rest, "\n"), "\n"))]
		}
	}
	return lines
}

// An abort is not among these, because programs also call abort to refuse their settings.
var crashSignal = regexp.MustCompile(`^signal: (segmentation fault|bus error|illegal instruction|floating point exception)$`)

// crashAt returns the crash or the fatal line that begins at one line of a log. Its Kind is empty if there is none.
func crashAt(round Round, lines []string, at int) (cause Cause, evidence []string, endsProcess bool) {
	line := lines[at]
	// Java has no other way to refuse a flag than to throw from its main thread.
	refusal := !round.Booted && strings.HasPrefix(line, `Exception in thread "main"`)
	if mayBeginReport(line) && !refusal {
		if name, endsProcess := crashReport(lines[at:]); name != "" && !expectedLine(round, line) {
			return Cause{Kind: Crash, Name: name}, lines[at:], endsProcess
		}
	}
	for _, pattern := range round.FatalLogs {
		if !round.Booted || !pattern.MatchString(line) || expectedLine(round, line) {
			continue
		}
		match := pattern.FindStringSubmatch(line)
		cause = Cause{Kind: FatalLine, Name: "fatal log line: " + generalise(match[min(1, len(match)-1)])}
		if _, rest, _ := strings.Cut(line, match[0]); len(match) == 1 {
			// A pattern such as FATAL fits many lines, and what follows it tells them apart.
			cause.Detail = messageOf(rest)
		}
		return cause, lines[max(0, at-lastWordsLines) : at+1], false
	}
	return Cause{}, nil, false
}

// isExplained reports whether a process said why it ended, in words that are a finding already. An earlier
// report that it survived explains nothing.
func isExplained(round Round, exit record.Exit) bool {
	lines := strings.Split(strings.TrimSpace(exit.Output), "\n")
	isLast := exit.Silence < record.LastWordsTime && !crashSignal.MatchString(howOf(exit))
	for at := len(lines) - 1; at >= 0; at-- {
		cause, _, endsProcess := crashAt(round, lines, at)
		if endsProcess || isLast && cause.Kind != "" {
			return true
		}
		// Rust prints a panic's message on the line after its header.
		isLast = isLast && (traceLine.MatchString(lines[at]) || at > 0 && rustHeader.MatchString(lines[at-1]))
	}
	return false
}

// traceLine matches the lines that runtimes print after the first of a report.
var traceLine = regexp.MustCompile(`^(\s|$|Caused by: |note: |stack backtrace:|\*\*\* |goroutine \d|created by |\S+\([^()]*\)$)`)

// mayEnd reports whether a fault gave the node a good reason to end.
func mayEnd(exit record.Exit) bool { return exit.Requested || exit.BadDisk || exit.Joining }

func isExpectedExit(round Round, exit record.Exit) bool {
	output := strings.TrimSpace(exit.Output)
	return expectedLine(round, output[strings.LastIndexByte(output, '\n')+1:])
}

// exitDetail tells apart the exits that left no report: by where a signal struck, or else by the last words.
func exitDetail(exit record.Exit) string {
	if exit.Site != "" {
		return "in " + shorten(exit.Site)
	}
	if words := messageOf(lastLines(exit.Output, 1)); words != "" && exit.Silence < record.LastWordsTime {
		return "after " + words
	}
	return "with no last words"
}

func expectedLine(round Round, line string) bool { return matchesAny(round.ExpectedLogs, line) }

func matchesAny(patterns []*regexp.Regexp, line string) bool {
	return slices.ContainsFunc(patterns, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
}

func excerpt(lines []string, most int) string {
	kept := make([]string, min(len(lines), most))
	for i := range kept {
		kept[i] = fmt.Sprintf("%.*s", maxLineBytes, lines[i])
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n")
}

func lastLines(log string, count int) string {
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return excerpt(lines[max(0, len(lines)-count):], count)
}

func describeExit(exit record.Exit) string {
	if exit.External {
		return fmt.Sprintf("n%d ended, and is not to blame (%s)", exit.Node, exit.How)
	}
	lines := strings.Split(strings.TrimSpace(exit.Output), "\n")
	if len(lines) <= 2*lastWordsLines {
		return fmt.Sprintf("n%d ended with %s, and said:\n%s", exit.Node, exit.How, excerpt(lines, len(lines)))
	}
	// A refused flag is named first, before a page of usage.
	return fmt.Sprintf("n%d ended with %s, and said:\n%s\n...\n%s", exit.Node, exit.How, excerpt(lines, 2), lastLines(exit.Output, lastWordsLines))
}

// Which call on a socket fails, and how, is chance.
var socketError = regexp.MustCompile(`(?s)\b(read|write|dial) tcp .*`)

func unexpectedErrors(round Round) []Violation {
	if len(round.BadDisks) > 0 {
		return nil // no system lists all that it may say of a bad disk
	}
	var found []Violation
	for _, operation := range round.History {
		if operation.Unexpected {
			cause := "client error: " + generalise(socketError.ReplaceAllString(operation.Error, "a raw tcp error"))
			found = append(found, violation(ClientError, cause, "A client got an error that it should never see",
				"Under faults, a client gets only the errors that the system documents for them.",
				fmt.Sprintf("%s of %s through n%d, at %s: %s", operation.Kind, operation.Key, operation.Node, operation.Start, operation.Error)))
		}
	}
	return found
}
