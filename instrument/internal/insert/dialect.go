package insert

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/internal/hookrule"
	"conan.example/conan/internal/syntax"
)

// A dialect is how one language calls its Conan Client. The strings are formats.
type dialect struct {
	hit, trigger, became, committed, identify string
	before, after, send, receive              string
	follower, leader, candidate               string
	// none is the number of a message that no rule lists, which the client ignores.
	none                                         string
	choose, when, wide                           string
	declareType, declareRole, declarePeer        string
	declareAction                                string
	drop, termBy, delay, duplicate, sleep, first string
	// These are only for Go. It has groups, and needs a conversion where a choice is used as a role or a type's number.
	group, asRole, asNumber string
}

// GoClient is the name by which Go code knows the client, chosen not to meet one of the program's.
const GoClient = "conanclient"

const goClient = GoClient + "."

var goDialect = dialect{
	trigger: goClient + "TriggerOn", became: goClient + "Became", committed: goClient + "Committed", identify: goClient + "Identify",
	before: goClient + "Before", after: goClient + "After", send: goClient + "Send", receive: goClient + "Receive",
	follower: goClient + "Follower", leader: goClient + "Leader", candidate: goClient + "Candidate",
	none: "64", choose: "func() uint64 { if (%s) { return uint64(%s) }; return uint64(%s) }()", when: "if (%s) { %s };", wide: goClient + "Number(%s)",
	declareType: "%s := int(%s);", declareRole: "%s := " + goClient + "Role(%s);", declarePeer: "%s := uint64(%s);", declareAction: "%s := %s;",
	drop: "%s.Drop", termBy: "%s.TermBy", delay: "%s.Delay", duplicate: "%s.Duplicate", sleep: goClient + "Sleep({{nanos}})",
	group: goClient + "Group(%s)", asRole: goClient + "Role(%s)", asNumber: "int(%s)",
}

// A declaration has no initialiser, so that a goto or a later case may jump over it.
var cDialect = dialect{
	hit: "conan_hit(%d)", trigger: "conan_trigger", became: "conan_became", committed: "conan_committed", identify: "conan_identify",
	before: "CONAN_BEFORE", after: "CONAN_AFTER", send: "CONAN_SEND", receive: "CONAN_RECEIVE",
	follower: "CONAN_FOLLOWER", leader: "CONAN_LEADER", candidate: "CONAN_CANDIDATE",
	none: "-1", choose: "((%s) ? %s : %s)", when: "if (%s) { %s }", wide: "(uint64_t)(%s)",
	declareType: "int %[1]s; %[1]s = %s;", declareRole: "enum conan_role %[1]s; %[1]s = %s;", declarePeer: "uint64_t %[1]s; %[1]s = %s;",
	declareAction: "struct conan_action %[1]s; %[1]s = %s;",
	drop:          "%s.drop", termBy: "%s.term_by", delay: "%s.delay_ns", duplicate: "%s.duplicate_ns",
	sleep: "conan_stall({{nanos}});",
	// A label cannot stand on a declaration.
	first: "(void)0; ",
}

const java = "example.conan.Conan."

var dialects = map[syntax.Language]dialect{
	syntax.Go: goDialect, syntax.C: cDialect, syntax.CPP: cDialect,
	syntax.Java: {
		hit: java + "hit(%d)", trigger: java + "trigger", became: java + "became", committed: java + "committed", identify: java + "identify",
		before: java + "When.BEFORE", after: java + "When.AFTER", send: java + "Op.SEND", receive: java + "Op.RECEIVE",
		follower: java + "Role.FOLLOWER", leader: java + "Role.LEADER", candidate: java + "Role.CANDIDATE",
		none: "-1", choose: "((%s) ? %s : %s)", when: "if (%s) { %s }", wide: "%s",
		declareType: "int %s = %s;", declareRole: java + "Role %s = %s;", declarePeer: "long %s = %s;", declareAction: java + "Action %s = %s;",
		drop: "%s.drop()", termBy: "%s.termBy()", delay: "%s.delayNanos()", duplicate: "%s.duplicateNanos()",
		sleep: java + "stall({{nanos}});",
	},
	syntax.Rust: {
		hit: "::conan_client::hit(%d)", trigger: "::conan_client::trigger", became: "::conan_client::became",
		committed: "::conan_client::committed", identify: "::conan_client::identify",
		before: "::conan_client::When::Before", after: "::conan_client::When::After", send: "::conan_client::Op::Send", receive: "::conan_client::Op::Receive",
		follower: "::conan_client::Role::Follower", leader: "::conan_client::Role::Leader", candidate: "::conan_client::Role::Candidate",
		none: "usize::MAX", choose: "if %s { %s } else { %s }", when: "#[allow(unused_parens)] if %s { %s }", wide: "(%s) as u64",
		declareType: "let %s: usize = %s;", declareRole: "let %s = %s;", declarePeer: "let %s: u64 = %s;", declareAction: "let %s = %s;",
		drop: "%s.drop", termBy: "%s.term_by", delay: "(%s.delay.as_nanos() as u64)", duplicate: "(%s.duplicate.as_nanos() as u64)",
		sleep: "::std::thread::sleep(::std::time::Duration::from_nanos({{nanos}}));",
	},
}

// A writer turns the items of a rule into code.
type writer struct {
	dialect
	language syntax.Language
	rule     *hookrule.Rule
}

func newWriter(language syntax.Language, rule *hookrule.Rule) writer {
	return writer{dialects[language], language, rule}
}

// fill replaces the variables in a rule's code. value is that of {{by}} or {{nanos}}.
func (w writer) fill(code, value string) string {
	return hookrule.Variable.ReplaceAllStringFunc(code, func(variable string) string {
		match := hookrule.Variable.FindStringSubmatch(variable)
		if name, ok := strings.CutPrefix(match[1], "message."); ok {
			return strconv.Itoa(w.rule.Number(name))
		} else if match[1] == "number" {
			return fmt.Sprintf(cmp.Or(w.asNumber, "%s"), w.number(match[2]))
		}
		return value
	})
}

func (w writer) line(code string) string { return syntax.OneLine(w.language, w.fill(code, "")) }

func (w writer) statement(code, value string) string {
	code = syntax.OneLine(w.language, w.fill(code, value))
	if code != "" && !strings.HasSuffix(code, ";") && (!strings.HasSuffix(code, "}") || w.language == syntax.Go) {
		code += ";"
	}
	return code
}

// either is a conditional expression. Without a condition it is otherwise.
func (w writer) either(condition, then, otherwise string) string {
	if condition == "" {
		return otherwise
	}
	return fmt.Sprintf(w.choose, w.line(condition), then, otherwise)
}

func (w writer) only(condition, code string) string {
	if condition == "" {
		return code
	}
	return fmt.Sprintf(w.when, w.line(condition), code)
}

// number is an expression for the number of the message whose type is kind.
func (w writer) number(kind string) string {
	code := w.none
	for number, message := range slices.Backward(w.rule.Messages) {
		if message.Is.Value != "" {
			code = w.either("("+w.line(kind)+") == "+w.line(message.Is.Value), strconv.Itoa(number), code)
		}
	}
	return code
}

func (w writer) role(role hookrule.Role) string {
	return w.either(role.Leader, w.leader, w.either(role.Candidate, w.candidate, w.follower))
}

func (w writer) call(function string, arguments ...string) string {
	return function + "(" + strings.Join(arguments, ", ") + ")"
}

// groupOf returns an expression for the client's handle on a place's group, or "" if the rule has no groups.
func (w writer) groupOf(own string) string {
	if name := cmp.Or(own, w.rule.Group); name != "" {
		return fmt.Sprintf(w.group, w.line(name))
	}
	return ""
}

// in returns what to call for one of the client's functions, in a group.
func in(group, function string) string {
	if group == "" {
		return function
	}
	return group + "." + strings.TrimPrefix(function, goClient)
}

func (w writer) widened(code string) string { return fmt.Sprintf(w.wide, w.line(code)) }

// report is a call of the client that takes numbers, after any first argument.
func (w writer) report(only, function string, first []string, numbers ...string) string {
	for _, number := range numbers {
		first = append(first, w.widened(number))
	}
	return w.only(only, w.call(function, first...)+";")
}

// triggerLines returns the code of the trigger points before and after a place. Its variables end in suffix.
func (w writer) triggerLines(t hookrule.Trigger, op string, suffix int) (before, after string) {
	kind, role, peer, action := fmt.Sprint("conan_type", suffix), fmt.Sprint("conan_role", suffix), fmt.Sprint("conan_peer", suffix), fmt.Sprint("conan_action", suffix)
	number := strconv.Itoa(w.rule.Number(t.Message))
	if t.Type != "" {
		number = w.number(t.Type)
	}
	if t.Only != "" {
		number = w.either(t.Only, number, w.none)
	}
	listed := kind + " != " + w.none
	lines := []string{w.first + strings.Join([]string{
		fmt.Sprintf(w.declareType, kind, number),
		fmt.Sprintf(w.declareRole, role, w.either(listed, w.role(t.Role), w.follower)),
		fmt.Sprintf(w.declarePeer, peer, w.either(listed, w.widened(cmp.Or(t.Peer, "0")), "0")),
	}, " ")}
	trigger, message := w.trigger, kind+", "+peer
	if w.language == syntax.Go {
		message = fmt.Sprint("conan_message", suffix)
		lines[0] += fmt.Sprintf(" var %s %sMessage; ", message, goClient)
		if t.Trace != "" {
			lines[0] += fmt.Sprintf(w.when, listed, message+" = "+w.line(t.Trace))
		}
		lines[0] += fmt.Sprintf("%[1]s.Type, %[1]s.Peer = %s, %s;", message, kind, peer)
	}
	if group := w.groupOf(t.Group); group != "" {
		lines[0] += fmt.Sprintf(" conan_group%d := %s;", suffix, group)
		trigger = in(fmt.Sprint("conan_group", suffix), trigger)
	}
	if t.When != hookrule.Before {
		after = w.call(trigger, w.after, role, op, message) + ";"
	}
	if t.When == hookrule.After {
		return lines[0], after
	}
	field := func(format string) string { return fmt.Sprintf(format, action) }
	drop, termBy, delay, duplicate := field(w.drop), field(w.termBy), field(w.delay), field(w.duplicate)
	onlyKept := func(value, code string) string {
		return fmt.Sprintf(w.when, "!"+drop+" && "+value+" != 0", code)
	}
	lines = append(lines, fmt.Sprintf(w.declareAction, action, w.call(trigger, w.before, role, op, message)),
		fmt.Sprintf(w.when, drop, w.statement(t.Lost, "")+" "+w.statement(t.Drop, "")))
	if t.Term != "" {
		lines[2] += " " + onlyKept(termBy, w.statement(t.Term, termBy))
	}
	if t.Later == "" {
		lines = append(lines, onlyKept(delay, w.statement(w.sleep, delay)))
	} else {
		lines = append(lines, onlyKept(duplicate, w.statement(t.Later, "("+delay+" + "+duplicate+")")),
			onlyKept(delay, w.statement(t.Later, delay)+" "+w.statement(t.Drop, "")))
	}
	return strings.Join(lines, "\n"), after
}
