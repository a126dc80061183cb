package rules

import (
	"regexp"

	"conan.example/conan/discover/syntax"
)

var (
	namedError = regexp.MustCompile(`\b[eE]rr[A-Z]\w+|\bErr\(\w+::|\berrors\.New\b|\w*(ERR|FAIL|REJECT)\w*`)
	errorCheck = regexp.MustCompile(`(?i)\b\w*err\w* != nil|^Err\(|\bErr\(\w+\) =`)
)

// failure matches the first statement of a branch in which the protocol meets a failure.
func (j judge) failure(statement *syntax.Statement) (Match, bool) {
	block := statement.Block
	if block.Kind == syntax.Body || block.Statements[0] != statement || plumbingWords.in(j.function.Name) || shutdownWords.in(block.Guard) {
		return Match{}, false
	}
	for _, s := range block.Statements {
		if len(s.Nested) > 0 || !j.Protocol && !topicWords.in(s.Text) {
			continue
		}
		if weight, reason := j.signOfFailure(s); reason != "" {
			return Match{Statement: statement, Failure: true, Weight: weight, Reason: reason}, true
		}
	}
	return Match{}, false
}

func (j judge) signOfFailure(statement *syntax.Statement) (weight float64, reason string) {
	text := words(statement.Text)
	passesOn := statement.Returns && errorCheck.MatchString(statement.Block.Guard)
	for _, call := range statement.Calls {
		name := words(last(call.Callee).Text)
		switch {
		case fatalWords.any(name) && len(name) <= 2 && (len(name) == 1 || name[0] != "abort"):
			return 6, "a broken invariant stops the node"
		case warningWords.any(name) && !passesOn && call.Arguments != "()":
			return 4, "the branch reports a failure"
		case loggingWords.in(joined(call.Callee)) && failureWords.any(text):
			return 4, "the branch reports a failure (\"" + failureWords.find(text) + "\")"
		}
	}
	if statement.Throws || !passesOn && !shutdownWords.any(text) && namedError.MatchString(statement.Text) {
		return 3, "the branch ends in an error"
	}
	return 0, ""
}
