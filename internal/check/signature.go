package check

import (
	"fmt"
	"regexp"
	"strings"
)

// particulars are replaced in this order.
var particulars = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile(`\x1b\[[0-9;]*m|\s*\[recovered.*`), ""},
	{regexp.MustCompile(`(?:^|\B)/[^\s:"]+`), "PATH"},
	{regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b`), "N"},
	{regexp.MustCompile(`\b(?:\d+(?:\.\d+)?(?:ns|µs|us|ms|s|m|h))+\b`), "TIME"},
	{regexp.MustCompile(`\b(?:0x)?(?:[0-9a-f]*\d[0-9a-f]*|[0-9A-F]*\d[0-9A-F]*)\b|\d+`), "N"},
	{regexp.MustCompile(`\[N(?:,? N)+\]`), "[N]"},
}

// generalise takes the numbers, times and paths of one run out of a message.
func generalise(message string) string {
	for _, particular := range particulars {
		message = particular.pattern.ReplaceAllString(message, particular.with)
	}
	return shorten(message)
}

var (
	jsonMessage = regexp.MustCompile(`^\{.*"(?:msg|message)": ?"((?:[^"\\]|\\.)*)"`)
	// A line's time, its tags in brackets, and whatever else stands before its first word.
	linePrefix = regexp.MustCompile(`^(?:\x1b\[[0-9;]*m|\[[\w-]+\]|[^\pL]|[TZ]\b|T\d|[IWEF]\d{4})*`)
)

// messageOf returns the generalised message of a log line.
func messageOf(line string) string {
	if field := jsonMessage.FindStringSubmatch(line); field != nil {
		line = field[1]
	}
	return generalise(linePrefix.ReplaceAllString(line, ""))
}

func shorten(cause string) string {
	return strings.TrimSpace(fmt.Sprintf("%.*s", maxCauseRunes, strings.ToValidUTF8(cause, "?")))
}
