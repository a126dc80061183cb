package check

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/campaign/history"
)

const (
	maxEvidenceLines = 30
	maxLineBytes     = 400
	maxCauseRunes    = 80
	lastWordsLines   = 4
)

var machineTroubles = []string{
	"address already in use", "no space left on device", "too many open files", "cannot allocate memory",
	"out of memory", "disk quota exceeded", "failed to create new OS thread", "pthread_create failed",
}

// machineTrouble returns why this machine, and not the system, may be to blame for whatever followed.
func machineTrouble(round Round) string {
	for i, log := range round.Logs {
		for _, trouble := range machineTroubles {
			if bytes.Contains(log, []byte(trouble)) {
				return fmt.Sprintf("n%d ran into this machine's limits: %s", i+1, trouble)
			}
		}
	}
	return ""
}

// crashes finds panics, fatal log lines, and exits that neither explains. Before the cluster has
// served, only a panic counts: the rest is how a node refuses its flags.
func crashes(round Round) []Violation {
	const expected = "A node survives any fault that a network or a machine can cause."
	var found []Violation
	for i, log := range round.Logs {
		cause, evidence := firstCrash(round, log)
		if exit := slices.IndexFunc(round.Exits, func(e Exit) bool { return e.Node == i+1 && !e.External }); cause == "" && exit >= 0 && round.Booted {
			cause, evidence = "exit ("+round.Exits[exit].How+")", lastLines(log, maxEvidenceLines/2)
			if expectedLine(round, lastLines(log, 1)) {
				continue
			}
		}
		if cause != "" {
			found = append(found, violation(UnexpectedOutput, cause, "A node stopped: "+cause, expected, fmt.Sprintf("From n%d.log:\n%s", i+1, evidence)))
		}
	}
	return found
}

func firstCrash(round Round, log []byte) (cause, evidence string) {
	lines := strings.Split(string(log), "\n")
	for i, line := range lines {
		for _, prefix := range []string{"panic: ", "fatal error: "} {
			if message, ok := strings.CutPrefix(line, prefix); ok && !expectedLine(round, line) {
				return fmt.Sprintf("panic in %s: %s", panicSite(lines[i:]), generalise(message)), excerpt(lines[i:], maxEvidenceLines)
			}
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

var (
	stackFrame = regexp.MustCompile(`^(\S+)\([^()]*\)$`)
	// Frames that raise a panic on behalf of their caller.
	raiser = regexp.MustCompile(`^(panic|runtime|log|internal/|sync)\b|^go\.uber\.org/zap|(?i)\.(panic|fatal|assert|must)(f|ln)?$`)
	// The folders of an import path, and a major version, differ between releases.
	importFolders = regexp.MustCompile(`^(?:.*/)?([^/]+?)/v\d+\.|^.*/([^/.]+)\.`)
	closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+)+$`)
)

// panicSite returns the function of a Go traceback that chose to panic.
func panicSite(lines []string) string {
	lines = lines[1:min(len(lines), 200)]
	// A function that recovers and panics again stands above the first panic, in the first goroutine.
	for i, goroutines, all := 0, 0, lines; i < len(all) && goroutines < 2; i++ {
		if strings.HasPrefix(all[i], "goroutine ") {
			goroutines++
		} else if strings.HasPrefix(all[i], "panic(") {
			lines = all[i:]
		}
	}
	for _, line := range lines {
		if frame := stackFrame.FindStringSubmatch(line); frame != nil && !raiser.MatchString(frame[1]) {
			return closureSuffix.ReplaceAllString(importFolders.ReplaceAllString(frame[1], "$1$2."), "")
		}
	}
	return "an unknown place"
}

var particulars = regexp.MustCompile(`\s*\[recovered.*|(?:^|\B)/[^\s:"]+|\b(?:0x)?[0-9a-f]*\d[0-9a-f]*\b|\d+`)

// generalise takes the numbers and paths of one run out of a message.
func generalise(message string) string {
	general := particulars.ReplaceAllStringFunc(message, func(part string) string {
		switch {
		case strings.Contains(part, "[recovered"):
			return ""
		case strings.HasPrefix(part, "/"):
			return "PATH"
		}
		return "N"
	})
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxCauseRunes, general))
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
		return fmt.Sprintf("n%d was ended from outside (%s)", exit.Node, exit.How)
	}
	log := round.Logs[exit.Node-1]
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	if len(lines) <= 2*lastWordsLines {
		return fmt.Sprintf("n%d ended with %s, and said:\n%s", exit.Node, exit.How, excerpt(lines, len(lines)))
	}
	// A refused flag is named first, before a page of usage.
	return fmt.Sprintf("n%d ended with %s, and said:\n%s\n...\n%s", exit.Node, exit.How, excerpt(lines, 2), lastLines(log, lastWordsLines))
}

func unexpectedErrors(h history.History) []Violation {
	var found []Violation
	for _, operation := range h {
		if operation.Unexpected {
			cause := "client error: " + generalise(operation.Error)
			found = append(found, violation(UnexpectedOutput, cause, "A client got an error that it should never see",
				"Under faults, a client gets only the errors that the system documents for them.",
				fmt.Sprintf("%s of %s through n%d, at %s: %s", operation.Kind, operation.Key, operation.Node, operation.Start, operation.Error)))
		}
	}
	return found
}
