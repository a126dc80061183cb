package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/campaign/history"
	"conan.example/conan/internal/bounded"
)

const (
	maxEvidenceLines = 30
	maxLineBytes     = 400
	maxCauseRunes    = 80
	lastWordsLines   = 4
)

// In lower case: C, Java and Rust write the same errors with a capital.
var machineTroubles = []string{
	"address already in use", "no space left on device", "too many open files", "cannot allocate memory",
	"out of memory", "disk quota exceeded", "failed to create new os thread", "pthread_create failed",
	"java.lang.outofmemoryerror", "insufficient memory for the java runtime", "failed to spawn thread",
}

// machineTrouble returns why this machine or Conan, and not the system, may be to blame for whatever followed.
func machineTrouble(round Round) string {
	for i, log := range round.Logs {
		log = bytes.ToLower(log)
		for _, trouble := range machineTroubles {
			if bytes.Contains(log, []byte(trouble)) {
				return fmt.Sprintf("n%d ran into this machine's limits: %s", i+1, trouble)
			}
		}
	}
	if slices.ContainsFunc(round.Recovery.Nodes, func(n NodeState) bool { return strings.Contains(n.ReplicaError, bounded.OverLimit) }) ||
		slices.ContainsFunc(round.History, func(o history.Operation) bool { return strings.Contains(o.Error, bounded.OverLimit) }) {
		return bounded.OverLimit + "; lower the workload's value_size"
	}
	return ""
}

// crashes finds crash reports, fatal log lines, and exits that neither explains. Before the cluster has
// served, only a crash counts: the rest is how a node refuses its flags.
func crashes(round Round) []Violation {
	const expected = "A node survives any fault that a network or a machine can cause."
	var found []Violation
	for i, log := range round.Logs {
		cause, evidence := firstCrash(round, log)
		if exit := slices.IndexFunc(round.Exits, func(e Exit) bool { return e.Node == i+1 && !e.External }); cause == "" && exit >= 0 {
			// Whether a core is dumped depends on the machine.
			how := strings.TrimSuffix(round.Exits[exit].How, " (core dumped)")
			if crashSignal.MatchString(how) || (round.Booted && !expectedLine(round, lastLines(log, 1))) {
				cause, evidence = "exit ("+how+")", lastLines(log, maxEvidenceLines/2)
			}
		}
		if cause != "" {
			found = append(found, violation(UnexpectedOutput, cause, "A node crashed: "+cause, expected, fmt.Sprintf("From n%d.log:\n%s", i+1, evidence)))
		}
	}
	return found
}

// An abort is not among these, because programs also call abort to refuse their settings.
var crashSignal = regexp.MustCompile(`^signal: (segmentation fault|bus error|illegal instruction|floating point exception)$`)

func firstCrash(round Round, log []byte) (cause, evidence string) {
	lines := strings.Split(string(log), "\n")
	for i, line := range lines {
		// Java has no other way to refuse a flag than to throw from its main thread.
		refusal := !round.Booted && strings.HasPrefix(line, `Exception in thread "main"`)
		if cause := crashReport(lines[i:]); cause != "" && !refusal && !expectedLine(round, line) {
			return cause, excerpt(lines[i:], maxEvidenceLines)
		}
		for _, pattern := range round.FatalLogs {
			if !round.Booted || !pattern.MatchString(line) || expectedLine(round, line) {
				continue
			}
			match := pattern.FindStringSubmatch(line)
			return "fatal log line: " + generalise(match[min(1, len(match)-1)]), excerpt(lines[max(0, i-lastWordsLines):i+1], maxEvidenceLines)
		}
	}
	return "", ""
}

func expectedLine(round Round, line string) bool {
	return slices.ContainsFunc(round.ExpectedLogs, func(pattern *regexp.Regexp) bool { return pattern.MatchString(line) })
}

func excerpt(lines []string, most int) string {
	kept := make([]string, min(len(lines), most))
	for i := range kept {
		kept[i] = fmt.Sprintf("%.*s", maxLineBytes, lines[i])
	}
	return strings.TrimRight(strings.Join(kept, "\n"), "\n")
}

func lastLines(log []byte, count int) string {
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return excerpt(lines[max(0, len(lines)-count):], count)
}

func describeExit(round Round, exit Exit) string {
	if exit.External {
		return fmt.Sprintf("n%d ended, and is not to blame (%s)", exit.Node, exit.How)
	}
	log := round.Logs[exit.Node-1]
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	if len(lines) <= 2*lastWordsLines {
		return fmt.Sprintf("n%d ended with %s, and said:\n%s", exit.Node, exit.How, excerpt(lines, len(lines)))
	}
	// A refused flag is named first, before a page of usage.
	return fmt.Sprintf("n%d ended with %s, and said:\n%s\n...\n%s", exit.Node, exit.How, excerpt(lines, 2), lastLines(log, lastWordsLines))
}

// Which call on a socket fails, and how, is chance.
var socketError = regexp.MustCompile(`(?s)\b(read|write|dial) tcp .*`)

func unexpectedErrors(h history.History) []Violation {
	var found []Violation
	for _, operation := range h {
		if operation.Unexpected {
			cause := "client error: " + generalise(socketError.ReplaceAllString(operation.Error, "a raw tcp error"))
			found = append(found, violation(UnexpectedOutput, cause, "A client got an error that it should never see",
				"Under faults, a client gets only the errors that the system documents for them.",
				fmt.Sprintf("%s of %s through n%d, at %s: %s", operation.Kind, operation.Key, operation.Node, operation.Start, operation.Error)))
		}
	}
	return found
}
