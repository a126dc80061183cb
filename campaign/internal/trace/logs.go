package trace

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"conan.example/conan/campaign/internal/lab"
	"conan.example/conan/internal/check"
	"conan.example/conan/internal/record"
)

const maxLineBytes = 2000

// A logReader gives each line of a node's log its time. The simulation traces when each write was made. Elsewhere a
// line has the time that it states, or else that of the line before it.
type logReader struct {
	result *lab.Result
	node   int
	log    []byte
	// traced says that the trace has the offsets of the writes to this log.
	traced bool
	// done is how much of the log has been given out, and last the time of its last line.
	done int
	last time.Duration
}

func newLogReaders(result *lab.Result, traced []record.Traced) (readers []*logReader) {
	hasWrites := slices.ContainsFunc(traced, func(t record.Traced) bool { return t.Kind == record.TracedLog })
	for i, log := range result.Logs {
		reader := &logReader{result: result, node: i + 1, log: log, traced: hasWrites && !check.IsAbridged(log)}
		if len(traced) > 0 {
			reader.last = min(0, traced[0].Time)
		}
		readers = append(readers, reader)
	}
	return readers
}

// written returns the lines that one write completes, after any that were printed unseen before it.
func (r *logReader) written(write record.Traced) []*Event {
	if !r.traced {
		return nil
	}
	unseen := r.unseen(write.From, write.Time)
	r.last = write.Time
	return append(unseen, r.take(write.To, write.Time)...)
}

// unseen returns the lines up to an offset, for which no write was traced. Go's runtime prints a crash without the
// system call that the simulation sees, so each crash gets the time of the node's next exit.
func (r *logReader) unseen(end int, until time.Duration) []*Event {
	events, exits, crashes := r.take(end, r.last), r.exitsUntil(until), 0
	if len(exits) == 0 {
		return events
	}
	for _, e := range events {
		if beginsCrash(e.Text) {
			crashes++
		}
		e.at = exits[min(max(crashes, 1), len(exits))-1]
	}
	return events
}

// exitsUntil returns when the node ended, from the time of its last line on.
func (r *logReader) exitsUntil(until time.Duration) (times []time.Duration) {
	for _, exit := range r.result.Exits {
		if at := exit.At.Sub(r.result.Began); exit.Node == r.node && at >= r.last && at <= until {
			times = append(times, at)
		}
	}
	return times
}

func beginsCrash(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

// take returns the whole lines up to an offset.
func (r *logReader) take(end int, at time.Duration) (events []*Event) {
	text := r.log[r.done:max(r.done, min(end, len(r.log)))]
	if end < len(r.log) {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	r.done += len(text)
	for line := range strings.Lines(string(text)) {
		line = Printable(strings.ToValidUTF8(strings.TrimRight(line[:min(len(line), maxLineBytes)], "\r\n"), "?"))
		events = append(events, newEvent(Log, r.node, at, "", line))
	}
	return events
}

func (r *logReader) rest() []*Event {
	const forEver = 1 << 62
	if r.traced {
		return r.unseen(len(r.log), forEver)
	}
	events := r.take(len(r.log), r.last)
	for _, e := range events {
		// A node's lines keep their order, whatever its clock says.
		if stated, ok := timeOf(e.Text); ok && stated.Sub(r.result.Began).Abs() < time.Hour {
			r.last = max(r.last, stated.Sub(r.result.Began))
		} else if beginsCrash(e.Text) {
			r.last = append(r.exitsUntil(forEver), r.last)[0]
		}
		e.at = r.last
	}
	return events
}

var (
	timestamp  = regexp.MustCompile(`(\d{4})[-/](\d\d)[-/](\d\d)[T ](\d\d:\d\d:\d\d(?:[.,]\d+)?)(Z|[+-]\d\d:?\d\d)?`)
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
)

// timeOf reads the first date and time in a log line. One without a zone is local.
func timeOf(line string) (time.Time, bool) {
	part := timestamp.FindStringSubmatch(line)
	if part == nil {
		return time.Time{}, false
	}
	layout := "20060102 15:04:05"
	if part[5] != "" {
		layout += "Z0700"
	}
	at, err := time.ParseInLocation(layout, part[1]+part[2]+part[3]+" "+part[4]+strings.ReplaceAll(part[5], ":", ""), time.Local)
	return at, err == nil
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
