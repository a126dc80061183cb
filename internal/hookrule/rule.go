// Package hookrule reads the declarative hook rules of Go, C, C++, Java and Rust libraries: where a
// library sends, receives, changes role and commits, and how to act on a message there.
// It imports only the helpers under internal.
package hookrule

import (
	"cmp"
	"slices"
	"strings"

	"conan.example/conan/internal/yamlfile"
)

const (
	formatVersion = 1
	// maxMessages is how many types the mapped file has room for.
	maxMessages = 64
	// MaxLines is the most that a hook may add at a trigger point.
	MaxLines = 5
)

// A Rule hooks one consensus library.
type Rule struct {
	Version int    `yaml:"version"`
	Name    string `yaml:"name"`
	// Group is an expression for the name of the Raft group, at every place that has none of its own.
	Group     string             `yaml:"group" json:",omitempty"`
	Messages  []Item[Message]    `yaml:"messages"`
	Send      []Item[Trigger]    `yaml:"send"`
	Receive   []Item[Trigger]    `yaml:"receive"`
	Became    []Item[RoleReport] `yaml:"became"`
	Committed []Item[Commit]     `yaml:"committed"`
	Identity  []Item[Identity]   `yaml:"identity"`
	Hooks     []Item[Hook]       `yaml:"hooks"`
	Helpers   []Item[Helper]     `yaml:"helpers"`
}

// An Item is an entry of a list, which remembers its line for errors found later.
type Item[T any] struct {
	Is     T
	source yamlfile.Value
}

// DecodeYAML implements yamlfile.Decoder.
func (i *Item[T]) DecodeYAML(value yamlfile.Value) error {
	i.source = value
	return value.Decode(&i.Is)
}

// Errorf blames the item's line.
func (i Item[T]) Errorf(format string, args ...any) error { return i.source.Errorf(format, args...) }

// A Message is a type of message that crosses the network.
type Message struct {
	Name string `yaml:"name"`
	// Value is what a Trigger's Type equals for it.
	Value      string `yaml:"value"`
	Duplicable bool   `yaml:"duplicable"`
	Term       bool   `yaml:"term"`
}

// A Place is a function, or a statement in one.
type Place struct {
	File      string `yaml:"file"`
	Function  string `yaml:"function"`
	Signature string `yaml:"signature"`
	Statement string `yaml:"statement"`
	Every     bool   `yaml:"every"`
	Optional  bool   `yaml:"optional"`
}

// A Role is read from two conditions. If neither holds, the node is a follower.
type Role struct {
	Leader    string `yaml:"leader"`
	Candidate string `yaml:"candidate"`
}

// A Trigger is a place that a message passes.
type Trigger struct {
	Place
	Role
	Group   string `yaml:"group" json:",omitempty"`
	Type    string `yaml:"type"`
	Message string `yaml:"message"`
	Only    string `yaml:"only"`
	Peer    string `yaml:"peer"`
	Term    string `yaml:"term"`
	Later   string `yaml:"later"`
	Drop    string `yaml:"drop"`
	Lost    string `yaml:"lost"`
	When    When   `yaml:"when"`
	// Trace is an expression for what the trace shows of the message, in a rule for Go.
	Trace string `yaml:"trace" json:",omitempty"`
}

// A RoleReport is a place after which the node has a new role.
type RoleReport struct {
	Place
	Role
	Group string `yaml:"group" json:",omitempty"`
	Only  string `yaml:"only"`
	Term  string `yaml:"term"`
}

// A Commit is a place after which a log entry is committed and saved.
type Commit struct {
	Place
	Group    string `yaml:"group" json:",omitempty"`
	Only     string `yaml:"only"`
	Index    string `yaml:"index"`
	Term     string `yaml:"term"`
	Checksum string `yaml:"checksum"`
}

// An Identity is a place after which the node knows the library's id for it.
type Identity struct {
	Place
	Only string `yaml:"only"`
	ID   string `yaml:"id"`
}

// A Hook is code of the rule's own at a place.
type Hook struct {
	Place
	Before string `yaml:"before"`
	After  string `yaml:"after"`
}

// A Helper is code that hooks call. With a Name it is a new file, beside the place's.
type Helper struct {
	Place
	Name string `yaml:"name"`
	Code string `yaml:"code"`
}

// DecodeYAML implements yamlfile.Decoder.
func (r *Rule) DecodeYAML(value yamlfile.Value) error {
	type plain Rule
	if err := value.Decode((*plain)(r)); err != nil {
		return err
	}
	return r.validate(value)
}

// Number returns the place of a message's name in the rule's list, or -1.
func (r *Rule) Number(name string) int {
	return slices.IndexFunc(r.Messages, func(message Item[Message]) bool { return message.Is.Name == name })
}

// NamesGroups reports whether the hooks tell several Raft groups apart. The rule may be nil.
func (r *Rule) NamesGroups() bool { return r != nil && slices.ContainsFunc(r.groups(), isGiven) }

func isGiven(code string) bool { return code != "" }

// groups returns the expression for the group at each place that needs one.
func (r *Rule) groups() (groups []string) {
	for _, item := range slices.Concat(r.Send, r.Receive) {
		groups = append(groups, cmp.Or(item.Is.Group, r.Group))
	}
	for _, item := range r.Became {
		groups = append(groups, cmp.Or(item.Is.Group, r.Group))
	}
	for _, item := range r.Committed {
		groups = append(groups, cmp.Or(item.Is.Group, r.Group))
	}
	return groups
}

// Where returns the place of any item that has one.
func (p Place) Where() Place { return p }

// String says in words what the place is.
func (p Place) String() string {
	var parts []string
	if p.Statement != "" {
		parts = append(parts, "a statement with `"+strings.TrimSpace(p.Statement)+"`")
	}
	if p.Function != "" {
		parts = append(parts, "the function "+p.Function)
	}
	if p.Signature != "" {
		parts = append(parts, "a header with `"+p.Signature+"`")
	}
	return strings.Join(append(parts, cmp.Or(p.File, "any file")), " in ")
}

// Lines counts the lines of a piece of code.
func Lines(code string) int {
	if code = strings.TrimSpace(code); code == "" {
		return 0
	}
	return strings.Count(code, "\n") + 1
}
