package check

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const (
	unknownSite = "an unknown place"
	// A report's site is looked for in this many of its lines.
	maxReportLines = 200
)

// crashReport names the crash whose report begins at the first of the lines, or returns "". A name has the
// site and the message, and nothing that differs between runs or releases. Some crashes end only a thread.
func crashReport(lines []string) (name string, endsProcess bool) {
	lines = lines[:min(len(lines), maxReportLines)]
	if name := cmp.Or(goPanic(lines), nativeCrash(lines)); name != "" {
		return name, true
	}
	return cmp.Or(goHandlerPanic(lines), rustPanic(lines), javaException(lines)), false
}

// crashWords is in the first line of every report, and spares the other lines the slower patterns.
var crashWords = []string{"panic", "fatal error", "SIG", "Exception", "Assertion", "terminate", "ERROR: Addr", "(): ", "corrupt", "***"}

func mayBeginReport(line string) bool {
	return slices.ContainsFunc(crashWords, func(word string) bool { return strings.Contains(line, word) })
}

var (
	goFrame = regexp.MustCompile(`^(\S+)\([^()]*\)$`)
	// Frames that raise a panic on behalf of their caller.
	goRaiser = regexp.MustCompile(`^(panic|runtime|log|internal/|sync)\b|^go\.uber\.org/zap|^github\.com/(sirupsen/logrus|rs/zerolog)|(?i)\.(panic|fatal|assert|must)(f|ln)?$`)
	// The folders of an import path, and a major version, differ between releases.
	importFolders = regexp.MustCompile(`^(?:.*/)?([^/]+?)/v\d+\.|^.*/([^/.]+)\.`)
	closureSuffix = regexp.MustCompile(`(\.(func|gowrap|deferwrap)?\d+)+$`)
	// One panic names whichever message type or state happened to meet it.
	constantName = regexp.MustCompile(`\b[A-Z][a-z]+(?:[A-Z][a-z]+)+$`)
	// The runtime writes this where C code under Go crashes.
	goSignal = regexp.MustCompile(`^SIG(SEGV|BUS|ILL|FPE|ABRT): `)
)

func goPanic(lines []string) string {
	message, found := strings.CutPrefix(lines[0], "panic: ")
	if !found {
		message, found = strings.CutPrefix(lines[0], "fatal error: ")
	}
	if !found && (len(lines) < 2 || !strings.HasPrefix(lines[1], "PC=") || !goSignal.MatchString(message)) {
		return ""
	}
	return fmt.Sprintf("panic in %s: %s", goSite(lines[1:]), constantName.ReplaceAllString(generalise(message), "NAME"))
}

var goHandlerHeader = regexp.MustCompile(`\bhttp2?: panic serving \S+: (.*)`)

// goHandlerPanic names a panic that package net/http has caught and logged.
func goHandlerPanic(lines []string) string {
	header := goHandlerHeader.FindStringSubmatch(lines[0])
	if header == nil || len(lines) < 2 || !strings.HasPrefix(lines[1], "goroutine ") {
		return ""
	}
	return goPanic(append([]string{"panic: " + header[1]}, lines[1:]...))
}

// goSite returns the function of a traceback that chose to panic.
func goSite(lines []string) string {
	// A function that recovers and panics again stands above the first panic, in the first goroutine.
	for i, goroutines, all := 0, 0, lines; i < len(all) && goroutines < 2; i++ {
		if strings.HasPrefix(all[i], "goroutine ") {
			goroutines++
		} else if strings.HasPrefix(all[i], "panic(") {
			lines = all[i:]
		}
	}
	for _, line := range lines {
		if frame := goFrame.FindStringSubmatch(line); frame != nil && !goRaiser.MatchString(frame[1]) {
			return goFunction(frame[1])
		}
	}
	return unknownSite
}

func goFunction(frame string) string {
	return closureSuffix.ReplaceAllString(importFolders.ReplaceAllString(frame, "$1$2."), "")
}

var (
	// Before Rust 1.73 the message stood in quotes on the same line.
	rustHeader = regexp.MustCompile(`^thread '.*?'(?: \(\d+\))? panicked at (?:'(.*)', )?(\S+\.rs):(\d+):\d+:?$`)
	crateFile  = regexp.MustCompile(`^(?:.*/)?([^/]+?)(?:-\d+\.\d+\.\d+[^/]*)?(/src/.*)`)
	// These say nothing of their own, so only the line tells two in one file apart.
	rustGenericMessage = regexp.MustCompile("^(called `Option::unwrap|index out of bounds|attempt to |explicit panic|assertion `left|internal error: entered unreachable code$)")
)

func rustPanic(lines []string) string {
	header := rustHeader.FindStringSubmatch(lines[0])
	if header == nil {
		return ""
	}
	message, site := header[1], crateFile.ReplaceAllString(header[2], "$1$2")
	if message == "" && len(lines) > 1 {
		message = lines[1]
	}
	if rustGenericMessage.MatchString(message) {
		site += ":" + header[3]
	}
	return fmt.Sprintf("panic in %s: %s", site, generalise(message))
}

var (
	javaHeader = regexp.MustCompile(`^(?:Exception in thread ".*?"|Caused by:) (?:[\w$]+\.)*([\w$]+)(: .*)?$`)
	javaFrame  = regexp.MustCompile(`^\s+at (?:\S*/)?((?:[\w$]+\.)*?)([\w$]+\.[\w$<>]+)\(`)
	javaRaiser = regexp.MustCompile(`^(java|javax|jdk|sun)\.|(Preconditions|Requires|Assert|Validate)\.\w+$`)
	javaLambda = regexp.MustCompile(`lambda\$|\$\d+`)
)

// javaException names an uncaught exception by its innermost cause. One that is caught and logged is none.
func javaException(lines []string) string {
	if !strings.HasPrefix(lines[0], `Exception in thread "`) {
		return ""
	}
	var thrown []string
	site, traced := unknownSite, false
	for i, line := range lines {
		if header := javaHeader.FindStringSubmatch(line); header != nil && (i == 0 || strings.HasPrefix(line, "Caused by:")) {
			thrown, site = header, unknownSite
		} else if frame := javaFrame.FindStringSubmatch(line); frame != nil {
			if traced = true; site == unknownSite && !javaRaiser.MatchString(frame[1]+frame[2]) {
				site = javaLambda.ReplaceAllString(frame[2], "")
			}
		} else if traced && !strings.HasPrefix(line, "\t") {
			break
		}
	}
	if thrown == nil {
		return ""
	}
	return fmt.Sprintf("exception in %s: %s", site, generalise(thrown[1]+thrown[2]))
}

var (
	// Of a C++ function, glibc prints the whole declaration.
	glibcAssertion = regexp.MustCompile("^\\S+: \\S+:\\d+: (?:[^(]* )?[*&]*([\\w:~]+).*?: Assertion `(.*)' failed\\.$")
	muslAssertion  = regexp.MustCompile(`^Assertion failed: (.*) \(\S+: (\w+): \d+\)$`)
	appleAssertion = regexp.MustCompile(`^Assertion failed: \((.*)\), function (\w+), file `)
	cppException   = regexp.MustCompile(`^terminate called after throwing an instance of '(.*)'$`)
	sanitizer      = regexp.MustCompile(`^==\d+==ERROR: AddressSanitizer: (?:attempting )?([\w-]+)`)
	sanitizerFrame = regexp.MustCompile(`^\s+#\d+ 0x[0-9a-f]+ in ([a-zA-Z][\w:~]*)`)
	heapDamage     = regexp.MustCompile(`^((free|malloc|realloc|munmap_chunk)\(\): |double free or corruption|corrupted (size vs|double-linked)|\*\*\* (stack smashing|buffer overflow) detected)`)
)

// nativeCrash reads what the C and C++ runtimes say before they abort.
func nativeCrash(lines []string) string {
	first := lines[0]
	if m := glibcAssertion.FindStringSubmatch(first); m != nil {
		return fmt.Sprintf("assertion in %s: %s", m[1], shorten(m[2]))
	}
	for _, pattern := range []*regexp.Regexp{muslAssertion, appleAssertion} {
		if m := pattern.FindStringSubmatch(first); m != nil {
			return fmt.Sprintf("assertion in %s: %s", m[2], shorten(m[1]))
		}
	}
	if m := cppException.FindStringSubmatch(first); m != nil {
		if len(lines) > 1 && strings.HasPrefix(lines[1], "  what():") {
			m[1] += ": " + strings.TrimSpace(strings.TrimPrefix(lines[1], "  what():"))
		}
		return fmt.Sprintf("exception in %s: %s", unknownSite, generalise(m[1]))
	}
	if m := sanitizer.FindStringSubmatch(first); m != nil {
		for _, line := range lines {
			if frame := sanitizerFrame.FindStringSubmatch(line); frame != nil {
				return fmt.Sprintf("memory error in %s: %s", frame[1], m[1])
			}
		}
		return fmt.Sprintf("memory error in %s: %s", unknownSite, m[1])
	}
	if heapDamage.MatchString(first) {
		return fmt.Sprintf("memory error in %s: %s", unknownSite, generalise(first))
	}
	return ""
}
