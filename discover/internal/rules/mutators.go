package rules

import "conan.example/conan/internal/syntax"

// mutators holds the functions that exist to change consensus state, under "Owner.name" and under "*.name".
type mutators map[string]*concept

const statementsPerChange = 12

// Link lets the files of one folder know which of their functions exist to change state, so that
// a call of one is a point whatever its name. Two passes reach a wrapper of such a function.
func Link(files []*File) {
	for range 2 {
		found := mutators{}
		for _, file := range files {
			if !file.Protocol {
				continue
			}
			for _, function := range file.Functions {
				if c := (judge{file, function}).purpose(); c != nil {
					found[function.Owner+"."+function.Name], found["*."+function.Name] = c, c
				}
			}
		}
		for _, file := range files {
			file.mutators = found
		}
	}
}

// purpose returns the state that the function mostly changes, if it always makes a change or changes are a fair part of it.
func (j judge) purpose() *concept {
	name := verbFirst(j.function.Name, j.Language)
	if len(name) == 0 || plumbingWords.in(j.function.Name) || dispatchVerbs[name[0]] || queryWords[name[0]] && name[0] != "load" || j.Language == syntax.C && dispatchVerbs.any(name) {
		return nil
	}
	var most *concept
	counts, changes, always := map[*concept]int{}, 0, false
	for _, statement := range j.function.Statements {
		if match, ok := j.property(statement); ok {
			changes, always = changes+1, always || statement.Block.Parent == nil
			if counts[match.changes]++; counts[match.changes] > counts[most] {
				most = match.changes
			}
		}
	}
	if !always && changes*statementsPerChange < len(j.function.Statements) {
		return nil
	}
	return most
}
