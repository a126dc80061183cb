package hooks

import (
	"cmp"
	"go/ast"
	"slices"

	"conan.example/conan/discover/internal/rules"
)

const (
	sendVerbs    = "send broadcast bcast transmit rpc call post"
	receiveVerbs = "handle handler process on receive recv step"
	replyWords   = "response resp rsp reply result"
	// envelopes are words for a message of any type.
	envelopes = "message msg rpc request req reply response packet raft peer to"
)

// traffic finds where messages leave and arrive.
type traffic struct {
	pkg   *goPackage
	roles *roles
}

// messageIn returns the type of Raft message that words name, or "".
func messageIn(words []string) (name string) {
	switch {
	case has(words, "prevote") || has(words, "pre") && has(words, "vote"):
		name = "PreVote"
	case has(words, "vote votes"):
		name = "Vote"
	case has(words, "append replicate"):
		name = "Append"
	case has(words, "heartbeat"):
		name = "Heartbeat"
	case has(words, "snapshot"):
		name = "Snapshot"
	case has(words, "timeout") && has(words, "now"):
		name = "TimeoutNow"
	default:
		return ""
	}
	if has(words, replyWords) {
		name += "Reply"
	}
	return name
}

// concerns reports whether a function is the Raft's. A large package also sends snapshots and heartbeats
// that have nothing to do with Raft, but no votes.
func (t traffic) concerns(f *function) bool {
	if f.owner != "" && f.owner == t.roles.node {
		return true
	}
	return slices.ContainsFunc(t.pkg.functions, func(other *function) bool {
		return other.owner == f.owner && other.path == f.path && has(other.words, "vote") && has(other.words, sendVerbs+" "+receiveVerbs+" request")
	})
}

// nearness favours a function that can read the node's role, which every entry of a rule needs.
func (t traffic) nearness(f *function) int {
	if t.roles.nodeIn(f) == "" {
		return 0
	}
	return 4
}

// senders prefers the last function that a message passes. Dropping it any earlier may also
// skip a write to the log, which no network can do.
func (t traffic) senders() (hooks []Hook) {
	isSender := func(f *function) bool {
		if len(f.words) == 0 || !has(f.words[:1], sendVerbs) {
			return false
		}
		return (messageIn(f.words) != "" || only(f.words, sendVerbs+" "+envelopes) && len(messagesOf(f.callers)) > 0) && t.concerns(f)
	}
	for _, f := range t.pkg.functions {
		if !isSender(f) {
			continue
		}
		hook := t.roles.hook(send, f, t.nearness(f), "")
		hook.Drop = f.drop(true)
		if hook.Message = messageIn(f.words); hook.Message != "" {
			hook.score += 3
			hook.Why = "is named for sending " + hook.Message
		} else {
			messages := messagesOf(f.callers)
			hook.score += 2 * len(messages)
			hook.Why = "sends for the functions that deal with " + listed(messages)
		}
		passesOn := func(callee *function) bool {
			return isSender(callee) && (messageIn(callee.words) == "" || messageIn(callee.words) == hook.Message)
		}
		if at := slices.IndexFunc(f.callees, passesOn); at >= 0 {
			hook.Alternative = true
			hook.Why += ", through " + f.callees[at].name
		}
		hooks = append(hooks, hook)
	}
	return hooks
}

// messagesOf returns the types of message that the functions are named for. RPC methods do not count:
// they answer by returning, so what they "send" goes to the node's own event loop.
func messagesOf(functions []*function) (messages []string) {
	for _, f := range functions {
		if message := messageIn(f.words); message != "" && !isRPCMethod(f) && !slices.Contains(messages, message) {
			messages = append(messages, message)
		}
	}
	return messages
}

// isRPCMethod reports whether a function is exported, is named for a message, and takes that request.
func isRPCMethod(f *function) bool {
	parameters := typeWords(f.Type.Params)
	return f.Name.IsExported() && messageIn(f.words) != "" && messageIn(parameters) != "" && has(parameters, "request req args")
}

func typeWords(fields *ast.FieldList) (words []string) {
	if fields == nil {
		return nil
	}
	for _, field := range fields.List {
		words = append(words, rules.Words(typeName(field.Type))...)
	}
	return words
}

// receivers prefers the first function that a message reaches.
func (t traffic) receivers() (hooks []Hook) {
	for _, f := range t.pkg.functions {
		if len(f.Type.Params.List) == 0 || len(f.words) == 0 || has(f.words[:1], sendVerbs+" register new encode decode") {
			continue
		}
		parameters := typeWords(f.Type.Params)
		handles, message := has(f.words[:1], receiveVerbs) || has(f.words, "handler"), messageIn(f.words)
		var score int
		var why string
		switch {
		case handles && only(f.words, receiveVerbs+" "+envelopes) && messageIn(parameters) == "" && has(parameters, "message msg rpc packet"):
			score, why = 6, "takes a message of any type"
		case isRPCMethod(f):
			score, why = 5, "has the form of an RPC method for "+message
		case message != "" && handles && t.pkg.callbacks[f.name]:
			score, why = 4, "is registered as the handler of "+message
		case handles && cmp.Or(message, messageIn(parameters)) != "":
			message = cmp.Or(message, messageIn(parameters))
			score, why = 2, "is named for handling "+message
		default:
			continue
		}
		if t.concerns(f) {
			hook := t.roles.hook(receive, f, score+t.nearness(f), why)
			hook.Message = message
			// Nobody waits for the answer to a one-way message, and an error here would be taken for the node's own.
			hook.Drop = f.drop(isRPCMethod(f) || has(append(parameters, typeWords(f.Type.Results)...), replyWords))
			hooks = append(hooks, hook)
		}
	}
	return hooks
}
