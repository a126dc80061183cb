package history

import (
	"fmt"
	"strconv"
	"strings"
)

// String describes op in one line: when, who, what, and the answer.
func (op Operation) String() string {
	who := fmt.Sprintf("client %d", op.Client)
	if op.Node != 0 {
		who += fmt.Sprintf(" at n%d", op.Node)
	}
	when := fmt.Sprintf("%.6fs to %.6fs", op.Start.Seconds(), op.End.Seconds())
	if op.Lines[0] != 0 {
		when = fmt.Sprintf("lines %d to %d", op.Lines[0], op.Lines[1])
	}
	return fmt.Sprintf("%s  %s: %s", when, who, op.Summary())
}

// Summary describes the call and its answer, without the key.
func (op Operation) Summary() string {
	call := string(op.Kind)
	switch op.Kind {
	case Put, Insert:
		call += " " + Quote(op.Value)
	case CAS:
		call += " " + Quote(op.Expect) + " to " + Quote(op.Value)
	default:
	}
	switch {
	case op.Outcome != OK:
		return call + " -> " + string(op.Outcome)
	case op.Kind == Get:
		return call + " -> " + Quote(op.Read)
	case op.Kind == List:
		return fmt.Sprintf("%s -> %d rows", call, len(strings.Fields(op.Read)))
	case op.Kind == CAS && op.Swapped:
		return call + " -> swapped"
	case op.Kind == CAS:
		return call + " -> not swapped"
	}
	return call + " -> ok"
}

// Quote shows a register's value to a reader.
func Quote(value string) string {
	if value == "" {
		return "nothing"
	}
	return strconv.Quote(value)
}
