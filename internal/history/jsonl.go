package history

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const (
	formatName    = "conan-history"
	formatVersion = 1
	// maxObjects bounds the operations together with their details, versions and notices.
	maxObjects = 5 * maxOperations
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Write writes h in Conan's format: JSON lines, a header and then one operation a line.
func Write(w io.Writer, h History) error {
	buffer := bufio.NewWriter(w)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	if err := lines.Encode(header{formatName, formatVersion}); err != nil {
		return err
	}
	for _, op := range h {
		if err := lines.Encode(op); err != nil {
			return err
		}
	}
	return buffer.Flush()
}

func parseJSONLines(text []byte) (History, error) {
	h := make(History, 0, min(bytes.Count(text, []byte("\n")), maxOperations))
	number, objects, headed := 0, 0, false
	for line := range bytes.Lines(text) {
		number++
		objects += bytes.Count(line, []byte("{"))
		var err error
		switch {
		case len(bytes.TrimSpace(line)) == 0:
		case !headed:
			headed, err = true, checkHeader(line)
		case len(h) == maxOperations:
			err = errTooLong
		case objects > maxObjects || bytes.Count(line, []byte(",")) > maxObjects:
			err = fmt.Errorf("the history has more than the limit of %d operations, versions and notices together", maxObjects)
		default:
			var op Operation
			op, err = parseOperation(line)
			h = append(h, op)
		}
		if err != nil {
			return nil, lineError{number, err}
		}
	}
	slices.SortStableFunc(h, func(a, b Operation) int { return cmp.Compare(a.Start, b.Start) })
	return h, nil
}

func checkHeader(line []byte) error {
	var got header
	if json.Unmarshal(line, &got) != nil || got.Format != formatName {
		return fmt.Errorf(`a history in JSON starts with the line {"format":%q,"version":%d}, and has an operation on each line after it`, formatName, formatVersion)
	}
	if got.Version != formatVersion {
		return fmt.Errorf("the history has version %d and this Conan reads %d", got.Version, formatVersion)
	}
	return nil
}

func parseOperation(line []byte) (Operation, error) {
	const absent = -1 << 63
	op := Operation{Start: absent, End: absent}
	decoder := json.NewDecoder(bytes.NewReader(line))
	// A misspelt "read" would turn into a read of nothing, and a false alarm.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&op); err != nil {
		return op, fmt.Errorf("reading the operation: %w", err)
	}
	if op.Outcome == Unknown && op.End == absent {
		op.End = op.Start
	}
	switch {
	case len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0:
		return op, errors.New("there is more after the operation; give each its own line")
	case !op.Kind.IsPlain() && !slices.Contains(optionalKinds, op.Kind):
		return op, fmt.Errorf("the kind is %q; it must be get, put, delete, cas, insert, list, append or records, or one of %v", op.Kind, optionalKinds)
	case !slices.Contains([]Outcome{OK, Failed, Unknown}, op.Outcome):
		return op, fmt.Errorf("the outcome is %q; it must be ok, failed or unknown", op.Outcome)
	case op.Start == absent || op.End == absent:
		return op, errors.New("the operation needs start_ns and end_ns")
	case op.End < op.Start:
		return op, errors.New("the operation ends before it starts")
	}
	return op, nil
}
