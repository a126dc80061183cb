package history

import (
	"bufio"
	"bytes"
	"iter"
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

// An eventList refuses more events than the most operations can have.
type eventList []event

func (l *eventList) add(e event) error {
	if len(*l) == 2*maxOperations {
		return lineError{e.line, errTooLong}
	}
	*l = append(*l, e)
	return nil
}

// The EDN decoder recurses, so this also bounds its stack.
const maxEventBytes = 1 << 20

var (
	// The process follows the logger's name in jepsen.log, and starts the line in history.txt.
	logLine = regexp.MustCompile(`(?:^\s*|jepsen\.(?:util|print):?[\s-]+)(\d+)\s*:([a-z]\S*)\s*:?(\S*)\s*(.*)`)
	// logLineStart is what is left of such a line if it is cut off before its type.
	logLineStart = regexp.MustCompile(`(?:^\s*|jepsen\.(?:util|print):?[\s-]+)\d+\s*:?$`)

	ednGap    = regexp.MustCompile(`^([\s,]|;.*)*`)
	ednRecord = regexp.MustCompile(`^#[\w.]+\s*`)
)

// logEvents reads the lines of a log that are clients' events, and passes over all others.
func logEvents(text []byte) ([]event, error) {
	var events eventList
	// last is the last line that is not blank, and lastEvent the last that is an event.
	var last, lastEvent string
	var number, lastNumber int
	buffer := bufio.NewReader(nil)
	for raw := range anyLines(text) {
		if number++; len(raw) > maxEventBytes {
			return nil, errorAt(number, "the line is longer than the limit of %d MiB", maxEventBytes>>20)
		}
		line := strings.TrimSpace(strings.ReplaceAll(string(raw), "\u00a0", " "))
		if line == "" {
			continue
		}
		last, lastNumber = line, number
		match := logLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		lastEvent = line
		e := event{line: number, kind: match[2], function: match[3]}
		var err error
		if e.process, err = strconv.Atoi(match[1]); err != nil {
			return nil, errorAt(e.line, "process %s is too large", match[1])
		}
		rest := strings.TrimSpace(match[4])
		cutNil := rest == "n" || rest == "ni" // which would read as a symbol
		if e.kind == "fail" || e.kind == "info" {
			e.failure = rest
		} else if err := decodeValue(buffer, []byte(rest), &e.value); err != nil || cutNil {
			return nil, errorAt(e.line, "the value %q is not EDN; is the line cut short?", rest)
		}
		if err := events.add(e); err != nil {
			return nil, err
		}
	}
	if logLineStart.MatchString(last) || last != lastEvent && strings.HasPrefix(lastEvent, last) {
		return nil, errorAt(lastNumber, "the last line is only the start of an operation; is the file cut short?")
	}
	if len(events) == 0 {
		return nil, errorAt(1, "no operations found; a history is Conan's JSON lines, Jepsen's EDN, or log lines such as \"0 :invoke :write 3\"")
	}
	return events, nil
}

// anyLines splits text at LF, CRLF or a lone CR.
func anyLines(text []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.Lines(text) {
			for part := range bytes.SplitSeq(bytes.TrimRight(line, "\r\n"), []byte("\r")) {
				if !yield(part) {
					return
				}
			}
		}
	}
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

	var events eventList
	buffer, valueBuffer := bufio.NewReader(nil), bufio.NewReader(nil)
	for skip(ednGap); len(text) > 0; skip(ednGap) {
		if string(text[:1]) == closer {
			advance(1)
			closer = ""
			continue
		}
		skip(ednRecord)
		source := bytes.NewReader(text[:min(len(text), maxEventBytes)])
		buffer.Reset(source)
		e, client, err := decodeEvent(edn.NewDecoder(buffer), valueBuffer, line)
		if err != nil && source.Len() == 0 && len(text) > maxEventBytes {
			return nil, errorAt(line, "the operation does not end within the limit of %d MiB", maxEventBytes>>20)
		} else if err != nil {
			return nil, err
		}
		if client {
			if err := events.add(e); err != nil {
				return nil, err
			}
		}
		advance(int(source.Size()) - source.Len() - buffer.Buffered())
	}
	if closer != "" {
		return nil, errorAt(line, "the closing %s is missing; is the file cut short?", closer)
	}
	return events, nil
}

// decodeEvent reads one map. It is not a client's if its process is not a number, like the nemesis,
// or if it is one of the writes with which WriteEDN empties the registers.
func decodeEvent(decoder *edn.Decoder, valueBuffer *bufio.Reader, line int) (e event, client bool, err error) {
	// A nemesis may have values that Go cannot hold, such as sets of vectors, so they stay as text.
	var fields struct{ Process, Type, F, Value, Error, Setup edn.RawMessage }
	if err := decoder.Decode(&fields); err != nil {
		return e, false, errorAt(line, "the operation is not a whole EDN map: %w", err)
	}
	if e, client, err = newEvent(line, fields.Process, fields.Type, fields.F); !client {
		return e, false, err
	}
	if word(fields.Setup) == "true" && bytes.Contains(fields.Value, []byte(nothing)) {
		return e, false, nil
	}
	e.failure = strings.TrimSpace(string(fields.Error))
	if len(fields.Value) > 0 && (e.kind == "invoke" || e.kind == "ok") {
		if err := decodeValue(valueBuffer, fields.Value, &e.value); err != nil {
			return e, false, errorAt(line, "reading the :value: %w", err)
		}
	}
	return e, true, nil
}

// decodeValue is edn.Unmarshal without the new buffer that each call of that would make.
func decodeValue(buffer *bufio.Reader, text []byte, value *any) error {
	buffer.Reset(bytes.NewReader(text))
	return edn.NewDecoder(buffer).Decode(value)
}

// word returns the text of a keyword, a string or a number, in EDN or JSON.
func word(raw []byte) string { return string(bytes.Trim(raw, ":\", \t\r\n")) }

func newEvent(line int, process, kind, function []byte) (e event, client bool, err error) {
	e = event{line: line, kind: word(kind), function: word(function)}
	if word(process) == "" || e.kind == "" || e.function == "" {
		return e, false, errorAt(line, "an operation needs :process, :type and :f")
	}
	if e.process, err = strconv.Atoi(word(process)); err == nil {
		return e, true, nil
	}
	if kindOfFunction[e.function].OnRegister() {
		return e, false, errorAt(line, "the process of a %s must be a number, not %s", e.function, word(process))
	}
	return e, false, nil
}
