package folder

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"conan.example/conan/discover"
	"conan.example/conan/instrument"
)

// Hooks returns a search's suggestions for a hook rule, or none if the code is on a library that Conan hooks by itself.
func Hooks(found discover.Result) []discover.Hook {
	if instrument.HookedLibrary(found.Packages()) != "" {
		return []discover.Hook{}
	}
	return found.Hooks()
}

// ruleSkeleton returns the lines of a build.rule for the suggestions, with TODO for what the source does not show.
// It marks no message as duplicable or as carrying a term: only the maintainer knows, and a wrong mark causes false findings.
func ruleSkeleton(name string, hooks []discover.Hook) []string {
	if len(hooks) == 0 {
		return nil
	}
	lines := []string{"rule:", "  version: 1", "  name: " + strconv.Quote(name), "  messages:"}
	byType := slices.ContainsFunc(hooks, func(hook discover.Hook) bool { return !hook.Alternative && hook.Kind != "became" && hook.Message == "" })
	for _, message := range messagesOf(hooks, byType) {
		if byType {
			message += ", value: TODO"
		}
		lines = append(lines, "    - {name: "+message+"}")
	}
	kind := ""
	for _, hook := range hooks {
		if hook.Alternative {
			continue
		}
		if hook.Kind != kind {
			kind = hook.Kind
			lines = append(lines, "  "+kind+":")
		}
		lines = append(lines, fmt.Sprintf("    - function: %s # %s:%d %s", hook.Function, oneLine(hook.File), hook.Line, hook.Why))
		for _, line := range entry(hook) {
			lines = append(lines, "      "+line)
		}
	}
	return lines
}

// messagesOf returns the types of message that the suggestions name. If the rule has a place that any type
// passes, it adds those of the alternatives, and the two that every Raft has.
func messagesOf(hooks []discover.Hook, byType bool) (messages []string) {
	for _, hook := range hooks {
		if hook.Message != "" && (byType || !hook.Alternative) {
			messages = append(messages, hook.Message)
		}
	}
	if byType || len(messages) == 0 {
		messages = append(messages, "Append", "Vote")
	}
	slices.Sort(messages)
	return slices.Compact(messages)
}

func entry(hook discover.Hook) (lines []string) {
	code := func(key, text string) { lines = append(lines, key+": "+strconv.Quote(cmp.Or(text, "TODO"))) }
	switch {
	case hook.Kind == "became":
	case hook.Message != "":
		lines = append(lines, "message: "+hook.Message)
	default:
		lines = append(lines, "type: TODO # an expression that equals the value of one of the messages")
	}
	code("leader", hook.Leader)
	if hook.Candidate != "" {
		code("candidate", hook.Candidate)
	}
	if hook.Kind == "became" {
		code("term", hook.Term)
	} else {
		code("drop", hook.Drop)
	}
	return lines
}
