package rules

import (
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/discover/syntax"
)

// property matches a statement that writes consensus state, or calls a function that exists to write it.
func (j judge) property(statement *syntax.Statement) (Match, bool) {
	for _, write := range statement.Writes {
		if c := j.written(write.Target, write.Indirect); c != nil {
			return Match{Statement: statement, Weight: c.weight, Reason: "writes " + c.name + " (" + joined(write.Target) + ")"}, true
		}
	}
	for _, call := range statement.Calls {
		if c := j.changedBy(call); c != nil {
			return Match{Statement: statement, Weight: c.weight, Reason: "changes " + c.name + " through " + last(call.Callee).Text}, true
		}
	}
	return Match{}, false
}

// written returns the state that target names, or nil.
func (j judge) written(target []syntax.Name, indirect bool) *concept {
	if len(target) == 0 || !j.lasts(target, indirect) {
		return nil
	}
	field := last(target)
	name := words(field.Text)
	if bookkeeping.any(name) {
		return nil
	}
	if c := conceptOf(name, j.Protocol); c != nil {
		if c.name == "the role" && conceptNamed("replication progress").common.in(j.Facts[field.Offset].Owner) {
			return conceptNamed("replication progress")
		}
		return c
	}
	if !j.Protocol {
		return nil
	}
	return conceptOf(words(j.Facts[field.Offset].Type), false)
}

var freshValue = regexp.MustCompile(`^&?[\w.:\[\]]+\s*\{|^(?i:new|make)\b|\b(new|default|clone|[mc]alloc)\(|\b[nN]ew[A-Z_]\w*\(|make_(shared|unique)`)

// lasts reports whether target outlives the call as part of the node, unlike a local, a fresh value or a message.
func (j judge) lasts(target []syntax.Name, indirect bool) bool {
	root, field := target[0], last(target)
	variable, local := j.function.Variables[root.Text]
	fact := j.Facts[field.Offset]
	switch {
	case len(target) == 1 && local:
		return indirect && variable.Parameter && j.Language == syntax.Go
	case len(target) == 1:
		return j.Language != syntax.Go && j.Language != syntax.Rust && !j.constructs()
	case fact.Copy && !indirect, endsIn(carriers, fact.Owner), j.constructs():
		return false
	case local && !variable.Parameter && (variable.Value == "" && !strings.Contains(variable.Type, "*") || freshValue.MatchString(variable.Value)):
		return false
	case local && fact.Owner == "" && endsIn(carriers, variable.Type):
		return false
	}
	return !slices.ContainsFunc(target[:len(target)-1], func(name syntax.Name) bool {
		return endsIn(carriers, name.Text) || endsIn(bookkeeping, name.Text)
	})
}

func (j judge) constructs() bool { return j.function.Name == j.function.Owner }

// changedBy returns the state that a call exists to change, or nil.
func (j judge) changedBy(call syntax.Call) *concept {
	callee, receiver := last(call.Callee), call.Callee[:len(call.Callee)-1]
	name := words(callee.Text)
	for len(name) > 1 && hedges[name[0]] {
		name = name[1:]
	}
	if len(name) == 0 {
		return nil
	}
	if len(receiver) == 0 && (callee.Text == "delete" || callee.Text == "clear") || len(receiver) == 1 && receiver[0].Text == "atomic" && name[0] != "load" {
		return j.written(call.First, true)
	}
	if len(receiver) > 0 && !j.lasts(call.Callee, true) || j.constructs() {
		return nil
	}
	// C has no receivers, so its names start with a module's prefix.
	if len(receiver) == 0 && j.Language == syntax.C && !queryWords.any(name) {
		name = name[max(0, slices.IndexFunc(name, func(word string) bool { return changeVerbs[word] || roleVerbs[word] })):]
	}
	verb, object := name[0], name[1:]
	switch {
	case roleVerbs[verb] || verb == "step" && slices.Contains(object, "down"):
		if conceptOf(object, true) == conceptNamed("replication progress") || slices.Contains(object, "snapshot") {
			return conceptNamed("replication progress")
		}
		return conceptNamed("the role")
	case bookkeeping.any(object):
		return nil
	case changeVerbs[verb] && !strings.HasSuffix(verb, "s"):
		if c := conceptOf(object, j.Protocol); c != nil {
			return c
		}
		if len(receiver) > 0 && j.Protocol {
			if c := conceptOf(words(last(receiver).Text+" "+j.Facts[callee.Offset].Owner), true); c != nil && !bookkeeping.in(last(receiver).Text) {
				return c
			}
		}
	}
	if containerVerbs[verb] && len(receiver) > 0 && (j.Language != syntax.Go || len(receiver) > 1) {
		return j.written(receiver, true)
	}
	return nil
}

func conceptNamed(name string) *concept {
	return &concepts[slices.IndexFunc(concepts, func(c concept) bool { return c.name == name })]
}

// endsIn looks at the last word of a name, which says what the thing is.
func endsIn(set wordSet, name string) bool {
	all := words(name)
	if len(all) > 1 && (last(all) == "t" || last(all) == "ptr") {
		all = all[:len(all)-1]
	}
	return len(all) > 0 && set[last(all)]
}

func last[T any](list []T) T { return list[len(list)-1] }

func joined(names []syntax.Name) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = name.Text
	}
	return strings.Join(texts, ".")
}
