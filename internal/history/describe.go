package history

import (
	"cmp"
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
	case Put, Insert, Append:
		call += " " + Quote(op.Value)
	case CAS:
		call += " " + Quote(op.Expect) + " to " + Quote(op.Value)
	default:
		call += op.optionalArguments()
	}
	switch {
	case op.Refusal != "":
		return call + " -> refused, as " + string(op.Refusal)
	case op.Outcome != OK:
		return call + " -> " + string(op.Outcome)
	case (op.Kind == Attach || op.Kind == Revoke || op.Kind == Renew) && !op.Swapped:
		return call + " -> no such lease"
	case op.Kind == Get:
		return call + " -> " + Quote(op.Read)
	case op.Kind == List:
		return fmt.Sprintf("%s -> %d rows", call, len(strings.Fields(op.Read)))
	case op.Kind == Records:
		return fmt.Sprintf("%s -> %d records", call, len(strings.Fields(op.Read)))
	case (op.Kind == CAS || op.Kind == Txn) && op.Swapped:
		return call + " -> swapped"
	case op.Kind == CAS || op.Kind == Txn:
		return call + " -> not swapped"
	}
	return call + " -> ok"
}

func (c Call) optionalArguments() string {
	var text string
	if c.Kind == Watch {
		text = " " + cmp.Or(c.Key, "all keys")
	}
	if c.Changes != nil {
		text += fmt.Sprintf(" if %s holds %s, put %s in %v and delete %v", c.Key, Quote(c.Expect), Quote(c.Value), c.Changes.Put, c.Changes.Delete)
	}
	if c.At != 0 {
		text += fmt.Sprintf(" at revision %d", c.At)
	}
	if c.Past != 0 {
		text += fmt.Sprintf(", and read revision %d", c.Past)
	}
	if c.Form != "" {
		text += " (" + string(c.Form) + ")"
	}
	if c.Local {
		text += " (local)"
	}
	if c.ID != 0 {
		text += fmt.Sprintf(" %x", c.ID)
	}
	if c.TTL != 0 {
		text += " for " + c.TTL.String()
	}
	return text
}

// Quote shows a register's value to a reader.
func Quote(value string) string {
	if value == "" {
		return "nothing"
	}
	return strconv.Quote(value)
}

// String describes the change that made the version.
func (v Version) String() string {
	if v.Value == "" {
		return fmt.Sprintf("the deletion of %s at revision %d", v.Key, v.Revision)
	}
	return fmt.Sprintf("%s = %q at revision %d", v.Key, v.Value, v.Revision)
}

// String describes the notice in one line: when it came, and what it says.
func (n Notice) String() string { return fmt.Sprintf("%.6fs  %s", n.Time.Seconds(), n.Summary()) }

// Summary describes what the notice says.
func (n Notice) Summary() string {
	switch {
	case len(n.Events) == 1:
		return n.Events[0].String()
	case len(n.Events) > 1:
		return fmt.Sprintf("%d events, of revisions %d to %d", len(n.Events), n.Events[0].Revision, n.Reached())
	case n.Compacted != 0:
		return fmt.Sprintf("compacted at revision %d", n.Compacted)
	case n.Created != 0:
		return fmt.Sprintf("created, with the node at revision %d", n.Created)
	}
	return fmt.Sprintf("progress to revision %d", n.Progress)
}
