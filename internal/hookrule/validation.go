package hookrule

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/yamlfile"
)

// When limits a Trigger to one side of its place. Empty means both.
type When string

// The sides of a place.
const (
	Before When = "before"
	After  When = "after"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *When) UnmarshalText(text []byte) (err error) {
	*w, err = suggest.Choose("value for when", string(text), []When{Before, After})
	return err
}

// Variable matches {{name}} and {{name(argument)}} in a rule's code. Other doubled braces are the code's own.
var Variable = regexp.MustCompile(`\{\{([a-z]+(?:\.[\w-]+)?)(?:\(([^{}]+)\))?\}\}`)

// A check is a mistake that an item may have, and what to say of it.
type check struct {
	broken  bool
	message string
}

func (r *Rule) validate(source yamlfile.Value) error {
	switch {
	case r.Version == 0:
		return source.Errorf(`the rule's version is missing; add the line "version: %d"`, formatVersion)
	case r.Version < 0 || r.Version > formatVersion:
		return source.Errorf("this Conan reads rule versions up to %d, not %d; a newer Conan may read it", formatVersion, r.Version)
	case r.Name == "":
		return source.Errorf(`the rule needs the library's name, as in "name: my-raft"`)
	case len(r.Messages) == 0 || len(r.Messages) > maxMessages:
		return source.Errorf("a rule lists 1 to %d types of message under \"messages\", not %d", maxMessages, len(r.Messages))
	case r.NamesGroups() && slices.Contains(r.groups(), ""):
		return source.Errorf("some places say which group they are in and some do not; give group at each, or once for the whole rule")
	}
	seen := map[string]bool{}
	return cmp.Or(
		each(r.Messages, func(m Message) []check {
			defer func() { seen[m.Name] = true }()
			return []check{{m.Name == "", "a message needs a name"}, {seen[m.Name], "two messages are named " + m.Name}}
		}),
		each(slices.Concat(r.Send, r.Receive), r.checkTrigger),
		each(r.Became, func(b RoleReport) []check {
			return append(r.checkPlace(b.Place, b.Only, b.Leader, b.Candidate, b.Term), check{b.Leader == "" || b.Term == "", "say how to read leader and term"})
		}),
		each(r.Committed, func(c Commit) []check {
			return append(r.checkPlace(c.Place, c.Only, c.Index, c.Term, c.Checksum),
				check{c.Index == "" || c.Term == "" || c.Checksum == "", "say how to read index, term and checksum"})
		}),
		each(r.Identity, func(i Identity) []check {
			return append(r.checkPlace(i.Place, i.Only, i.ID), check{i.ID == "", "say how to read id"})
		}),
		each(r.Hooks, func(h Hook) []check {
			return append(r.checkPlace(h.Place, h.Before, h.After), check{Lines(h.Before+h.After) == 0, "a hook needs code, as before or after"},
				check{max(Lines(h.Before), Lines(h.After)) > MaxLines, "a hook has at most five lines; move the rest to a helper"})
		}),
		each(r.Helpers, func(h Helper) []check {
			return []check{
				{h.File+h.Function+h.Statement == "", "say where the helper goes, with file, function or statement"},
				{Lines(h.Code) == 0, "a helper needs code"},
				{h.Name != "" && filepath.Base(h.Name) != h.Name || strings.HasPrefix(h.Name, "."), "name is a file's name, without a folder"},
				r.checkVariables(h.Code),
			}
		}))
}

func each[T any](items []Item[T], checks func(T) []check) error {
	for _, item := range items {
		for _, c := range checks(item.Is) {
			if c.broken {
				return item.Errorf("%s", c.message)
			}
		}
	}
	return nil
}

func (r *Rule) checkPlace(place Place, code ...string) []check {
	return []check{
		{place.Function == "" && place.Statement == "", "say where, with function or statement"},
		r.checkVariables(strings.Join(code, "\n")),
	}
}

func (r *Rule) checkTrigger(t Trigger) []check {
	var names []string
	var valued, duplicable, hasTerm bool
	for _, item := range r.Messages {
		m := item.Is
		names = append(names, m.Name)
		if t.Message == m.Name || t.Message == "" && m.Value != "" {
			valued, duplicable, hasTerm = true, duplicable || m.Duplicable, hasTerm || m.Term
		}
	}
	acts := t.When != After
	return append(r.checkPlace(t.Place, t.Type, t.Only, t.Leader, t.Candidate, t.Peer, t.Drop, t.Lost),
		check{(t.Type == "") == (t.Message == ""), "give one of type (how to read the message's type) and message (its name, if it is always the same)"},
		check{t.Message != "" && !valued, "unknown message " + t.Message + "; " + suggest.Hint(t.Message, names)},
		check{!valued, "type is compared with each message's value, but no message has one"},
		check{t.Leader == "", `say how to tell that the node leads, as in "leader: state == LEADER"`},
		// A fault that the hook could not carry out would be counted all the same.
		check{acts && t.Drop == "", `say how to leave without delivering the message, as in "drop: return;"`},
		check{acts && hasTerm && !strings.Contains(t.Term, "{{by}}"), "a message with a term passes here, so term must add {{by}} to it"},
		check{acts && (duplicable || t.Later != "") && !strings.Contains(t.Later, "{{nanos}}"), "to hold or duplicate a message here, later must deliver a copy after {{nanos}}"},
		check{max(Lines(t.Term), Lines(t.Later), Lines(t.Drop), Lines(t.Lost)) > 1, "term, later, drop and lost are one line each; move the rest to a helper"},
		r.checkVariables(t.Term, "by"), r.checkVariables(t.Later, "nanos"))
}

func (r *Rule) checkVariables(code string, more ...string) check {
	known := append([]string{"number"}, more...)
	for _, message := range r.Messages {
		known = append(known, "message."+message.Is.Name)
	}
	for _, match := range Variable.FindAllStringSubmatch(code, -1) {
		if !slices.Contains(known, match[1]) {
			return check{true, "unknown variable " + match[0] + "; " + suggest.Hint(match[1], known)}
		}
		if (match[1] == "number") != (match[2] != "") {
			return check{true, match[0] + " is miswritten; only number has an argument, as in {{number(kind)}}"}
		}
	}
	return check{}
}
