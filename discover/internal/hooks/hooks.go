// Package hooks suggests the functions of a Raft written in Go that a hook rule could name. It goes by
// names, signatures and calls, and needs no types, so the code need not compile.
// It imports discover/internal/source and discover/internal/rules.
package hooks

import (
	"cmp"
	"slices"

	"conan.example/conan/discover/internal/source"
)

// The kinds of hook, named as the lists of a hook rule are.
const (
	send    = "send"
	receive = "receive"
	became  = "became"
)

// perKind keeps the list short, yet has room for a handler of each of Raft's requests and replies.
const perKind = 6

// A Hook is a function, with as much of a rule's entry as its source shows. What it does not show is empty.
type Hook struct {
	// Kind is send, receive or became.
	Kind string `json:"kind"`
	// Function is "name" or "Type.name".
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	Why      string `json:"why"`
	// Alternative says that another suggestion sees the same messages or changes, so a rule needs only one of them.
	Alternative bool `json:"alternative"`
	// Message is the type of message, if only one passes here.
	Message string `json:"message,omitempty"`
	// Leader, Candidate and Term are Go expressions, and Drop is a statement, all valid in the function.
	Leader    string `json:"leader,omitempty"`
	Candidate string `json:"candidate,omitempty"`
	Term      string `json:"term,omitempty"`
	Drop      string `json:"drop,omitempty"`

	score int
}

// Suggest ranks the functions of packages that implement Raft.
func Suggest(packages [][]source.File) []Hook {
	byKind := map[string][]Hook{}
	for _, files := range packages {
		pkg := parse(files)
		roles := findRoles(pkg)
		traffic := traffic{pkg, roles}
		for _, hook := range slices.Concat(traffic.senders(), traffic.receivers(), roles.changers()) {
			byKind[hook.Kind] = append(byKind[hook.Kind], hook)
		}
	}
	all := []Hook{}
	for _, kind := range []string{send, receive, became} {
		all = append(all, best(byKind[kind])...)
	}
	return all
}

// best keeps the first few by score, and marks those whose messages a better one already sees.
func best(hooks []Hook) []Hook {
	slices.SortStableFunc(hooks, func(a, b Hook) int { return cmp.Compare(b.score, a.score) })
	var chosen, alternatives []Hook
	seen := map[string]bool{} // by message; "" stands for all of them
	for _, hook := range hooks {
		if hook.Kind != became && !hook.Alternative {
			hook.Alternative = hook.Message != "" && (seen[hook.Message] || seen[""])
			seen[hook.Message] = true
		}
		if hook.Alternative {
			alternatives = append(alternatives, hook)
		} else {
			chosen = append(chosen, hook)
		}
	}
	hooks = append(chosen, alternatives...)
	return hooks[:min(len(hooks), perKind)]
}
