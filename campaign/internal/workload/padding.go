package workload

import (
	"fmt"
	"strings"

	"conan.example/conan/internal/history"
)

// A padding is the size of values as the system sees them. The history has them short.
type padding int

const filler = "_"

func (p padding) pad(value string) string {
	if value == "" || len(value) >= int(p) {
		return value
	}
	return value + strings.Repeat(filler, int(p)-len(value))
}

// trim undoes pad. A value that came back damaged stays unlike any that was written.
func (p padding) trim(stored string) string {
	const longest = 40
	if p == 0 || stored == "" || stored == probeValue {
		return stored
	}
	// No value has the filler in it. Cut and Count are many times quicker than TrimRight.
	value, rest, _ := strings.Cut(stored, filler)
	if len(stored) != max(len(value), int(p)) || len(value) > longest || strings.Count(rest, filler) != len(rest) {
		return fmt.Sprintf("%.*s...(%d-bytes)", longest, stored, len(stored))
	}
	return strings.Clone(value)
}

func (p padding) call(call history.Call) history.Call {
	call.Value, call.Expect = p.pad(call.Value), p.pad(call.Expect)
	return call
}

func (p padding) strip(kind history.Kind, reply *history.Reply) {
	if kind.ReadsAll() && p > 0 {
		rows := strings.Fields(reply.Read)
		for i, row := range rows {
			rows[i] = p.trim(row)
		}
		reply.Read = strings.Join(rows, " ")
	} else {
		reply.Read = p.trim(reply.Read)
	}
	if reply.Detail != nil {
		p.stripVersions(reply.Detail.Found)
		p.stripVersions(reply.Detail.Wrote)
		p.stripVersions(reply.Detail.Past)
	}
}

func (p padding) stripVersions(versions []history.Version) {
	for i := range versions {
		versions[i].Value = p.trim(versions[i].Value)
	}
}
