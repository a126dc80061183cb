package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/discover/internal/source"
	"conan.example/conan/internal/syntax"
)

// property matches a statement that writes consensus state, or calls a function that exists to write it.
func (j judge) property(statement *syntax.Statement) (Match, bool) {
	if j.function.Name == j.function.Owner || j.function.Name == "~"+j.function.Owner {
		return Match{}, false
	}
	for _, write := range statement.Writes {
		if c := j.written(write.Target, write.Indirect); c != nil {
			return Match{Statement: statement, Weight: c.weight, Reason: "writes " + c.name + " (" + joined(write.Target) + ")", changes: c}, true
		}
	}
	for i, call := range statement.Calls {
		if c := j.changedBy(call, i == 0 && statement.Bare); c != nil {
			return Match{Statement: statement, Weight: c.weight, Reason: "changes " + c.name + " through " + last(call.Callee).Text, changes: c}, true
		}
	}
	return Match{}, false
}

// unbraced matches an "if" whose body changes state but is no site, as when it shares the line.
// The point counts the test rather than the change, hence the lowest weight.
func (j judge) unbraced(statement *syntax.Statement) (Match, bool) {
	if len(statement.Nested) == 0 || statement.Nested[0].Kind != syntax.Then || len(statement.Nested[0].Statements) != 1 {
		return Match{}, false
	}
	body := statement.Nested[0].Statements[0]
	match, ok := j.property(body)
	match.Statement, match.Weight, match.Reason = statement, 1, "if it holds, "+match.Reason
	return match, ok && !body.Site
}

// written returns the state that target names, or nil.
func (j judge) written(target []syntax.Name, indirect bool) *concept {
	if len(target) == 0 || !j.lasts(target, indirect) {
		return nil
	}
	field := last(target)
	name, fact := Words(field.Text), j.Facts[field.Offset]
	owner := fact.Owner
	if owner == "" && (len(target) == 1 && j.Language != syntax.Go || len(target) == 2 && isSelf(target[0])) {
		owner = j.function.Owner
	}
	switch {
	case endsIn(carriers, owner):
		return nil
	case j.Protocol && tracksProgress(owner) && (!bookkeeping.any(name) || amounts.any(name)):
		return cmp.Or(conceptOf(name, false), progress)
	case bookkeeping.any(name), carriers.any(name[max(0, len(name)-1):]) && !protocolWords.any(name):
		return nil
	}
	if c := conceptOf(name, j.Protocol || source.NamedForConsensus(joined(target[:len(target)-1]))); c != nil || !j.Protocol {
		return c
	}
	if len(target) == 1 {
		variable := j.function.Variables[field.Text]
		return conceptOf(Words(cmp.Or(variable.Type, fact.Type)), true)
	}
	// A plain field of a part of the state, as in "snapshot.data".
	if c := conceptOf(Words(target[len(target)-2].Text), true); c != nil && c != role && c != leader && len(target) > 2 {
		return c
	}
	return conceptOf(Words(fact.Type), false)
}

func tracksProgress(typeName string) bool { return endsIn(progressTypes, typeName) }

func isSelf(name syntax.Name) bool { return name.Text == "self" || name.Text == "this" }

var freshValue = regexp.MustCompile(`^&?[\w.:\[\]]+\s*\{|^\{|^(?i:new|make)\b|\b(default|[cC]lone|[mc]alloc)\(|(\b|_)new[(<]|\b[nN]ew[A-Z_]\w*\(|make_(shared|unique)`)

// lasts reports whether target outlives the call as part of the node, unlike a local, a fresh value or a message.
func (j judge) lasts(target []syntax.Name, indirect bool) bool {
	variable, local := j.function.Variables[target[0].Text]
	fact := j.Facts[last(target).Offset]
	switch {
	case len(target) == 1 && local:
		// A map, or a whole struct behind a pointer that is not there to be filled in.
		return indirect && j.Language == syntax.Go && !queryWords.in(j.function.Name) && !freshValue.MatchString(variable.Value) &&
			(variable.Parameter || variable.Value != "")
	case len(target) == 1:
		return j.Language != syntax.Go && j.Language != syntax.Rust
	case fact.Copy && !indirect, endsIn(carriers, fact.Owner):
		return false
	case local && !variable.Parameter && (variable.Value == "" && !strings.Contains(variable.Type, "*") || freshValue.MatchString(variable.Value)):
		return false
	case !local && fact.Outside && len(target) == 2:
		return false // a package's variable of a foreign type, such as a metric
	case local && endsIn(carriers, variable.Type), variable.Parameter && j.Language == syntax.C && j.looksUp():
		return false
	}
	holders := target[:len(target)-1]
	if variable.Parameter && j.Language == syntax.Go {
		holders = holders[1:] // its type says more than its name
	}
	return !slices.ContainsFunc(holders, func(name syntax.Name) bool { return endsIn(carriers, name.Text) || endsIn(bookkeeping, name.Text) })
}

// changedBy returns the state that a call exists to change, or nil. A bare call's result is not used.
func (j judge) changedBy(call syntax.Call, bare bool) *concept {
	callee, receiver := last(call.Callee), call.Callee[:len(call.Callee)-1]
	name, fact := verbFirst(callee.Text, j.Language), j.Facts[callee.Offset]
	if len(name) == 0 || name[0] == "load" && len(name) == 1 {
		return nil
	}
	verb, object := name[0], name[1:]
	free := len(receiver) == 0 || len(receiver) == 1 && receiver[0].Text == "atomic"
	if free && containerVerbs.any(name) && (bare || verb != "append") && (len(call.First) > 1 || j.Language == syntax.Go) {
		if c := j.written(call.First, true); c != nil {
			return c
		}
	}
	if fillsCarrier(call) {
		return nil
	}
	if c := j.mutatorCalled(call); c != nil && !roleVerbs[verb] {
		if tracksProgress(fact.Owner) {
			return progress
		}
		return cmp.Or(conceptOf(object, true), c)
	}
	if len(receiver) > 0 && !j.lasts(call.Callee, true) && j.mutatorCalled(call) == nil || bookkeeping.any(object) || carriers.any(object) {
		return nil
	}
	switch {
	case j.Protocol && bare && tracksProgress(fact.Owner) && !dispatchVerbs[verb]:
		return progress
	case roleVerbs[verb] || verb == "step" && slices.Contains(object, "down"):
		if progress.common.any(object) || snapshot.specific.any(object) {
			return progress
		}
		return role
	case len(receiver) > 0 && endsIn(remoteWords, last(receiver).Text):
		return nil
	case changeVerbs[verb] && !strings.HasSuffix(verb, "s"):
		if c := j.changedByVerb(verb, object, receiver, fact.Owner); c != nil {
			return c
		}
	}
	if containerVerbs[verb] && len(receiver) > 0 && (j.Language != syntax.Go || len(receiver) > 1) {
		return j.written(receiver, true)
	}
	return nil
}

// mutatorCalled goes by type in Go. Elsewhere it goes by name, which must then be more than a bare verb.
func (j judge) mutatorCalled(call syntax.Call) *concept {
	callee := last(call.Callee)
	switch fact := j.Facts[callee.Offset]; {
	case !j.Protocol || fact.Outside:
		return nil
	case j.Language == syntax.Go:
		return j.mutators[fact.Owner+"."+callee.Text]
	case len(call.Callee) == 1 && j.Language != syntax.Rust || len(call.Callee) == 2 && isSelf(call.Callee[0]):
		return cmp.Or(j.mutators[j.function.Owner+"."+callee.Text], j.mutators["."+callee.Text])
	case len(call.Callee) > 1 && len(Words(callee.Text)) > 1 && j.lasts(call.Callee, true):
		return j.mutators["*."+callee.Text]
	}
	return nil
}

// changedByVerb reads calls such as "setTerm(...)" and "log.append(...)".
func (j judge) changedByVerb(verb string, object []string, receiver []syntax.Name, owner string) *concept {
	c := conceptOf(object, j.Protocol)
	if c == nil && len(receiver) > 0 && j.Protocol && !bookkeeping.in(last(receiver).Text) {
		c = conceptOf(Words(last(receiver).Text+" "+owner), true)
	}
	if (verb == "create" || verb == "take") && c != snapshot {
		return nil
	}
	return c
}

// fillsCarrier reports whether a call's first argument is a message that it fills in or passes on.
func fillsCarrier(call syntax.Call) bool {
	return len(call.First) == 1 && endsIn(carriers, call.First[0].Text)
}

// verbFirst returns the words of a function's name from its verb on. C puts a module's prefix before that.
func verbFirst(function string, language syntax.Language) []string {
	name := Words(function)
	for len(name) > 1 && hedges[name[0]] {
		name = name[1:]
	}
	if language == syntax.C {
		name = name[max(0, slices.IndexFunc(name, func(word string) bool {
			return changeVerbs[word] || roleVerbs[word] || queryWords[word] || dispatchVerbs[word]
		})):]
	}
	return name
}

// endsIn looks at the last word of a name, which says what the thing is.
func endsIn(set wordSet, name string) bool {
	all := Words(name)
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
