package config

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"conan.example/conan/internal/history"
	"conan.example/conan/internal/suggest"
	"conan.example/conan/internal/system"
	"conan.example/conan/internal/yamlfile"
)

// A template is text in which {{name}} stands for a variable. It has no logic, so that a mistake in
// one is always found when the file is read.
type template struct {
	text   string
	source yamlfile.Value
}

// A command is a list of arguments. No shell ever reads it.
type command []template

type variables map[string]string

var placeholder = regexp.MustCompile(`\{\{([^{}]*)\}\}`)

func nameIn(match string) string { return strings.ToLower(strings.Trim(match, "{} \t")) }

func (t *template) DecodeYAML(value yamlfile.Value) error {
	text, ok := value.Text()
	if !ok {
		return value.Errorf("expected text; put quotes around text that starts with { or [, as in \"{{name}}\"")
	}
	t.text, t.source = text, value
	return nil
}

func (t template) check(known variables) error {
	names := slices.Sorted(maps.Keys(known))
	for _, match := range placeholder.FindAllString(t.text, -1) {
		if _, ok := known[nameIn(match)]; !ok {
			return t.source.Errorf("unknown variable %s; %s", match, suggest.Hint(nameIn(match), names))
		}
	}
	rest := placeholder.ReplaceAllString(t.text, "")
	if _, after, open := strings.Cut(rest, "{{"); open {
		return t.source.Errorf("%.30q is not closed; write a variable as {{name}}", "{{"+after)
	}
	for _, match := range nearMiss.FindAllStringSubmatch(rest, -1) {
		if _, ok := known[nameIn(match[1])]; ok {
			return t.source.Errorf("%s is no variable; did you mean {{%s}}?", match[0], nameIn(match[1]))
		}
	}
	return nil
}

func (c command) check(known variables) error {
	for _, t := range c {
		if err := t.check(known); err != nil {
			return err
		}
	}
	return nil
}

var nearMiss = regexp.MustCompile(`\$?\{([a-z0-9._-]+)\}+`)

func (t template) uses(name string) bool {
	return slices.ContainsFunc(placeholder.FindAllString(t.text, -1), func(match string) bool { return nameIn(match) == name })
}

func (t template) fill(scopes ...variables) string {
	return placeholder.ReplaceAllStringFunc(t.text, func(match string) string {
		for _, scope := range scopes {
			if value, ok := scope[nameIn(match)]; ok {
				return value
			}
		}
		return match
	})
}

func (c command) fill(scope variables) []string {
	var args []string
	for i, arg := range c {
		// A knob with an empty value leaves out a switch.
		if text := arg.fill(scope); text != "" || i == 0 || !arg.isKnob() {
			args = append(args, text)
		}
	}
	return args
}

func (v variables) with(more variables) variables {
	all := maps.Clone(v)
	maps.Copy(all, more)
	return all
}

func (v variables) addAddresses(prefix string, n system.Node) {
	for name, address := range map[string]system.Address{
		"client": n.Client, "peer": n.Peer, "advertise": n.Advertise, "spare1": n.Spare[0], "spare2": n.Spare[1],
	} {
		v[prefix+name], v[prefix+name+".host"], v[prefix+name+".port"] = address.String(), address.Host, strconv.Itoa(address.Port)
	}
}

func ownVariables(n system.Node) variables {
	// Raft does not let a new member have the id of an old one.
	own := variables{"name": n.Name, "id": strconv.Itoa(n.Number + 100*n.Replacements), "index": strconv.Itoa(n.Number - 1), "dir": n.Dir}
	own.addAddresses("", n)
	return own
}

// variables returns all that a node's templates may use.
func (c *config) variables(n system.Node, cluster system.Cluster) variables {
	var members, others, clients []string
	for _, other := range cluster.Nodes {
		member := c.Node.Member.fill(ownVariables(other))
		if other.Number == n.Number && c.Node.Self.text != "" {
			member = c.Node.Self.fill(ownVariables(n))
		}
		members, clients = append(members, member), append(clients, other.Client.String())
		if other.Number != n.Number {
			others = append(others, member)
		}
	}
	separator := ","
	if c.Node.Separator != nil {
		separator = *c.Node.Separator
	}
	all := ownVariables(n).with(variables{
		"binary": cluster.Binary, "root": c.root, "nodes": strconv.Itoa(len(cluster.Nodes)),
		"members": strings.Join(members, separator), "others": strings.Join(others, separator), "clients": strings.Join(clients, ","),
		"election": cluster.Timing.Election.String(), "election.ms": strconv.FormatInt(cluster.Timing.Election.Milliseconds(), 10),
		"heartbeat": cluster.Timing.Heartbeat.String(), "heartbeat.ms": strconv.FormatInt(cluster.Timing.Heartbeat.Milliseconds(), 10),
	})
	all.addAddresses("n1.", cluster.Nodes[0])
	return all.with(c.Knobs.variables(cluster.Knobs))
}

// callVariables escapes nothing: Conan writes only letters, digits, hyphens and underscores, which any format can hold.
// An expected value is one that the system returned, and so is one of those unless the system is at fault.
func callVariables(call history.Call) variables {
	return variables{"key": call.Key, "value": call.Value, "expect": call.Expect}
}
