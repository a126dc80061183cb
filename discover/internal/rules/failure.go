package rules

import (
	"regexp"
	"slices"
	"strings"

	"conan.example/conan/internal/syntax"
)

var (
	namedError  = regexp.MustCompile(`\b[eE]rr[A-Z]\w+|\bErr\(\w+::\w+|\b\w*(ERR|FAIL|REJECT)\w*`)
	errorCheck  = regexp.MustCompile(`(?i)\b\w*err\w* != nil|^Err\(|\bErr\(\w+\) =|\.is_err\(|!= \w*(success|ok)\b|![\w.>-]+\.(is_?)?ok\(\)`)
	refusal     = regexp.MustCompile(`(?i)^\(?!\s*[\w.>-]*(success|succeeded|granted|accepted|match_?term)|^\(?[\w.>-]*reject(ed)?(\(\))?\)?$`)
	comparison  = regexp.MustCompile(`^\(?([\w.()]|->)+ [<>] ([\w.()]|->)+$`)
	deadline    = regexp.MustCompile(`(?i)<-.*(timer|timeout|time\.After)|(past|is|has)_?\w*(timeout|timed_?out|expired)`)
	quoted      = regexp.MustCompile(`"(\\.|[^"\\])*"`)
	protocolTag = regexp.MustCompile(`\b[A-Z]\w*[A-Z]\w*`)
)

// failure matches the first statement of a branch in which the protocol meets a failure.
func (j judge) failure(statement *syntax.Statement) (Match, bool) {
	weight, reason := j.failureAt(statement)
	return Match{Statement: statement, Failure: true, Weight: weight, Reason: reason}, reason != ""
}

func (j judge) failureAt(statement *syntax.Statement) (weight float64, reason string) {
	block := statement.Block
	at := slices.Index(block.Statements, statement)
	switch {
	case plumbingWords.in(j.function.Name) || shutdownWords.in(block.Guard):
		return 0, ""
	case at > 0:
		// After a branch that leaves, the rest of the block is its "else".
		if leaves(block.Statements[at-1]) && len(statement.Nested) == 0 && j.concerns(statement) {
			return j.signOfFailure(statement)
		}
		return 0, ""
	case block.Parent == nil && !failureWords.in(j.function.Name):
		return 0, ""
	}
	for _, s := range block.Statements {
		// What follows a nested branch is no longer certain to run.
		if len(s.Nested) > 0 {
			break
		}
		if !j.concerns(s) {
			continue
		}
		if weight, reason := j.signOfFailure(s); reason != "" {
			return weight, reason
		}
	}
	if j.Protocol && block.Parent != nil && (len(statement.Nested) == 0 || block.Kind != syntax.Case) {
		return j.failingGuard(block)
	}
	return 0, ""
}

var jump = regexp.MustCompile(`^(break|continue|goto)\b`)

func leaves(statement *syntax.Statement) bool {
	return slices.ContainsFunc(statement.Nested, func(block *syntax.Block) bool {
		return block.Kind != syntax.Body && len(block.Statements) > 0 && (last(block.Statements).Returns || jump.MatchString(last(block.Statements).Text))
	})
}

// concerns keeps an application's failures to those that speak of consensus.
func (j judge) concerns(statement *syntax.Statement) bool {
	return j.Protocol || !j.aside && topicWords.in(statement.Text)
}

func isFatal(statement *syntax.Statement) bool {
	return len(statement.Nested) == 0 && slices.ContainsFunc(statement.Calls, func(call syntax.Call) bool {
		name, whole := Words(last(call.Callee).Text), joined(call.Callee)
		return len(name) <= 2 && fatalWords.any(name) && !changeVerbs.any(name) || whole == "abort" || whole == "unreachable"
	})
}

// signOfFailure looks at what a statement of the branch does.
func (j judge) signOfFailure(statement *syntax.Statement) (weight float64, reason string) {
	if isFatal(statement) {
		return 6, "a broken invariant stops the node"
	}
	guard := statement.Block.Guard
	message := Words(protocolTag.ReplaceAllString(strings.Join(quoted.FindAllString(statement.Text, -1), " "), ""))
	named := namedError.FindString(statement.Text)
	if len(statement.Calls) > 0 && named == last(statement.Calls[0].Callee).Text {
		named = "" // a macro such as RETURN_IF_ERROR, which runs on success too
	}
	if shutdownWords.in(named) || misuseWords.in(named) || j.Language != syntax.Go && j.looksUp() ||
		misuseWords.any(message) && !topicWords.any(message) && !durableWords.any(message) {
		return 0, ""
	}
	logs := false
	for _, call := range statement.Calls {
		callee := Words(joined(call.Callee))
		warns := warningWords.in(last(call.Callee).Text) && len(message) > 0 && !statement.Returns && !errorMakers.any(callee[:1])
		logs = logs || warns || loggingWords.any(callee) || j.Language != syntax.Go && len(call.Callee) == 1 && len(message) > 2
		if warns {
			return 4, "the branch warns of a failure"
		}
	}
	switch {
	case logs && failureWords.any(message):
		return 4, "the branch reports a failure (\"" + failureWords.find(message) + "\")"
	case statement.Throws && !misuseWords.in(statement.Text):
		return 3, "the branch throws"
	case named != "" && !errorCheck.MatchString(guard) && !j.looksUp():
		return 3, "the branch ends in " + strings.TrimPrefix(named, "Err(")
	case failureWords.any(message) && !misuseWords.any(message) && !j.looksUp() && (j.Protocol || topicWords.any(message)):
		return 3, "the branch makes an error (\"" + failureWords.find(message) + "\")"
	}
	return 0, ""
}

// looksUp reports whether the function only reads, so that its errors are answers and not failures.
func (j judge) looksUp() bool {
	name := verbFirst(j.function.Name, j.Language)
	return len(name) == 0 || queryWords[name[0]] && name[0] != "check" || len(name) == 1 && conceptOf(name, true) != nil
}

// failingGuard looks at the condition that leads to the branch.
func (j judge) failingGuard(block *syntax.Block) (weight float64, reason string) {
	guard := block.Guard
	switch {
	case block.Kind == syntax.Else:
		return 0, ""
	case deadline.MatchString(guard) && protocolWords.in(guard):
		return 6, "a timeout passes"
	case refusal.MatchString(guard):
		return 4, "a request is refused"
	case comparison.MatchString(guard) && comparesEpochs(guard):
		return 5, "one side's term is stale"
	case block.Kind == syntax.Catch || errorCheck.MatchString(guard):
		if callee := failedCall(block); callee != "" {
			return 4, callee + " fails"
		}
	}
	return 0, ""
}

func comparesEpochs(guard string) bool {
	left, right, _ := strings.Cut(guard, " ")
	return epochWords.in(left) && epochWords.in(right)
}

// failedCall returns the call to storage or to a peer whose error the branch handles, or "".
func failedCall(block *syntax.Block) string {
	origin := block.Parent
	if len(origin.Calls) == 0 {
		if at := slices.Index(origin.Block.Statements, origin); at > 0 {
			origin = origin.Block.Statements[at-1]
		}
	}
	if len(origin.Calls) == 0 {
		return ""
	}
	callee := origin.Calls[0].Callee
	// An error from one's own helper was met, and counted, in there.
	if len(callee) > 1 && (durableWords.in(callee[len(callee)-2].Text) || remoteWords.in(callee[len(callee)-2].Text)) {
		return joined(callee)
	}
	return ""
}
