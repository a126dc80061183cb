package history

import (
	"bufio"
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"olympos.io/encoding/edn"
)

// An event is a client's invocation or completion in a history of Jepsen's.
type event struct {
	line     int
	process  int
	kind     string // "invoke", "ok", "fail" or "info"
	function string
	value    any
	failure  string // the :error
}

// The EDN decoder recurses, so this also bounds its stack.
const maxEventBytes = 1 << 20

var (
	// The process follows the logger's name in jepsen.log, and starts the line in history.txt.
	logLine = regexp.MustCompile(`(?:^\s*|jepsen\.(?:util|print):?[\s-]+)(\d+)\s*:([a-z]\S*)\s*:?(\S*)\s*(.*)`)
	lineEnd = regexp.MustCompile(`\r\n?|\n`)

	ednGap    = regexp.MustCompile(`^([\s,]|;.*)*`)
	ednRecord = regexp.MustCompile(`^#[\w.]+\s*`)
)

// logEvents reads the lines of a log that are clients' events, and passes over all others.
func logEvents(text []byte) ([]event, error) {
	var events []event
	for i, line := range lineEnd.Split(string(text), -1) {
		if len(line) > maxEventBytes {
			return nil, errorAt(i+1, "the line is longer than the limit of %d MiB", maxEventBytes>>20)
		}
		match := logLine.FindStringSubmatch(strings.ReplaceAll(line, "\u00a0", " "))
		if match == nil {
			continue
		}
		e := event{line: i + 1, kind: match[2], function: match[3]}
		var err error
		if e.process, err = strconv.Atoi(match[1]); err != nil {
			return nil, errorAt(e.line, "process %s is too large", match[1])
		}
		rest := strings.TrimSpace(match[4])
		if e.kind == "fail" || e.kind == "info" {
			e.failure = rest
		} else if err := edn.UnmarshalString(rest, &e.value); err != nil {
			return nil, errorAt(e.line, "the value %q is not EDN; is the line cut short?", rest)
		}
		events = append(events, e)
	}
	if len(events) == 0 {
		return nil, errorAt(1, "no operations found; a history is Conan's JSON lines, Jepsen's EDN, or log lines such as \"0 :invoke :write 3\"")
	}
	return events, nil
}

// ednEvents reads maps that follow each other, bare or inside one vector or list.
func ednEvents(text []byte) ([]event, error) {
	line := 1
	advance := func(n int) {
		line += bytes.Count(text[:n], []byte("\n"))
		text = text[n:]
	}
	skip := func(pattern *regexp.Regexp) { advance(len(pattern.Find(text))) }
	skip(ednGap)
	closer := map[byte]string{'[': "]", '(': ")"}[text[0]]
	advance(len(closer))

	var events []event
	buffer := bufio.NewReader(nil)
	for skip(ednGap); len(text) > 0; skip(ednGap) {
		if string(text[:1]) == closer {
			advance(1)
			closer = ""
			continue
		}
		skip(ednRecord)
		source := bytes.NewReader(text[:min(len(text), maxEventBytes)])
		buffer.Reset(source)
		e, client, err := decodeEvent(edn.NewDecoder(buffer), line)
		if err != nil && source.Len() == 0 && len(text) > maxEventBytes {
			return nil, errorAt(line, "the operation does not end within the limit of %d MiB", maxEventBytes>>20)
		} else if err != nil {
			return nil, err
		}
		if client {
			events = append(events, e)
		}
		advance(int(source.Size()) - source.Len() - buffer.Buffered())
	}
	if closer != "" {
		return nil, errorAt(line, "the closing %s is missing; is the file cut short?", closer)
	}
	return events, nil
}

// decodeEvent reads one map. It is not a client's if its process is not a number, like the nemesis.
func decodeEvent(decoder *edn.Decoder, line int) (e event, client bool, err error) {
	// A nemesis may have values that Go cannot hold, such as sets of vectors, so they stay as text.
	var fields struct{ Process, Type, F, Value, Error edn.RawMessage }
	if err := decoder.Decode(&fields); err != nil {
		return e, false, errorAt(line, "the operation is not a whole EDN map: %w", err)
	}
	word := func(raw edn.RawMessage) string { return strings.Trim(string(raw), ":\", \t\r\n") }
	if word(fields.Process) == "" || word(fields.Type) == "" || word(fields.F) == "" {
		return e, false, errorAt(line, "an operation needs :process, :type and :f")
	}
	e = event{line: line, kind: word(fields.Type), function: word(fields.F), failure: strings.TrimSpace(string(fields.Error))}
	if e.process, err = strconv.Atoi(word(fields.Process)); err != nil {
		if e.function == "read" || e.function == "write" || e.function == "cas" {
			return e, false, errorAt(line, "the process of a %s must be a number, not %s", e.function, word(fields.Process))
		}
		return e, false, nil
	}
	if len(fields.Value) > 0 && (e.kind == "invoke" || e.kind == "ok") {
		if err := edn.Unmarshal(fields.Value, &e.value); err != nil {
			return e, false, errorAt(line, "reading the :value: %w", err)
		}
	}
	return e, true, nil
}
