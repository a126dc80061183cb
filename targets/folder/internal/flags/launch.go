package flags

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Launch is the node section of a conan.yaml, as far as the program's flags show it.
type Launch struct {
	// Command follows the binary.
	Command, Bootstrap, Join []Argument
	// Member, Self and Separator say how to write {{members}}. Member is empty if no flag takes a list.
	Member, Self, Separator string
	// SetsElection says that a flag sets the election timeout. Stock is that flag's default, or 0 if it is not evident.
	SetsElection bool
	Stock        time.Duration
	// Missing names what a node needs to be told, and no flag seems to take.
	Missing []string
	// Unused holds the other flags.
	Unused []Flag
}

// An Argument is one item of a command.
type Argument struct {
	Text string
	// Usage is the program's own help for it, and Doubt is what the user must check.
	Usage, Doubt string
}

// Plan writes the command that starts a node: of several, the one that takes the most of Conan's variables.
func Plan(commands []Command) Launch {
	best := newPlan(Command{})
	for _, command := range commands {
		if p := newPlan(command); cmp.Or(cmp.Compare(len(p.chosen), len(best.chosen)), cmp.Compare(len(p.Flags), len(best.Flags))) > 0 {
			best = p
		}
	}
	return best.launch()
}

type plan struct {
	Command
	chosen map[meaning]Flag
	doubts map[meaning]string
}

func newPlan(command Command) *plan {
	command.Flags = withoutAliases(command.Flags)
	p := &plan{Command: command, chosen: map[meaning]Flag{}, doubts: map[meaning]string{}}
	for _, flag := range p.Flags {
		m := flag.meaning()
		rival, taken := p.chosen[m]
		if m != unknown && (!taken || m == dataFolder && dataName.MatchString(flag.spelled()) && !dataName.MatchString(rival.spelled())) {
			p.chosen[m] = flag
		}
	}
	p.placePlainAddress()
	for _, side := range []meaning{clientAddress, peerAddress} {
		p.settleParts(side)
	}
	if !p.has(joinAddress) {
		delete(p.chosen, bootstrapSwitch) // only n1 would get it, and nothing would bring in the others
	}
	return p
}

func (p *plan) has(meanings ...meaning) bool {
	return slices.ContainsFunc(meanings, func(m meaning) bool { _, ok := p.chosen[m]; return ok })
}

// parts returns the meanings of an address as a whole, of its host and of its port.
func parts(side meaning) []meaning { return []meaning{side, side + 1, side + 2} }

// placePlainAddress gives a flag such as --port to the side that the other flags leave open.
func (p *plan) placePlainAddress() {
	listensForClients, reachesPeers := p.has(clientAddress, clientPort), p.has(peerAddress, peerPort, memberList)
	to, doubt := clientAddress, ""
	switch {
	case !p.has(plainAddress, plainPort):
		// A host alone goes with whichever port there is.
		if !p.has(clientPort) {
			to = peerAddress
		}
	case listensForClients && !p.has(peerAddress, peerPort):
		to, doubt = peerAddress, "check that other nodes connect here"
	case listensForClients:
		// Beside a server's main port, an HTTP port is usually for monitoring.
		doubt = "check that the workload's clients connect here"
		for _, m := range parts(clientAddress) {
			delete(p.chosen, m)
		}
	case !reachesPeers:
		doubt = "the only address; if it is for other nodes, use peer in place of client"
	}
	for i, m := range parts(plainAddress) {
		if flag, ok := p.chosen[m]; ok && !p.has(parts(to)[i]) {
			p.chosen[parts(to)[i]], p.doubts[parts(to)[i]] = flag, doubt
		}
		delete(p.chosen, m)
	}
}

// settleParts decides between a whole address, and a host with a port.
func (p *plan) settleParts(side meaning) {
	whole, host, port := parts(side)[0], parts(side)[1], parts(side)[2]
	switch {
	case p.has(whole) && p.has(port) && !p.has(host) && !strings.Contains(p.chosen[whole].Default, ":"):
		p.chosen[host] = p.chosen[whole]
		delete(p.chosen, whole)
	case p.has(whole):
		delete(p.chosen, host)
		delete(p.chosen, port)
	case p.has(host) && !p.has(port):
		p.doubts[host] = "no flag seems to take the port; if this one does, leave out .host"
	}
}

var folderOperand = regexp.MustCompile(`(?i)dir|path|folder|data`)

func (p *plan) launch() (l Launch) {
	for _, word := range p.Words {
		l.Command = append(l.Command, Argument{Text: word})
	}
	var used []string
	for _, m := range slices.Sorted(maps.Keys(p.chosen)) {
		used = append(used, p.chosen[m].Name)
		switch arguments := p.arguments(m); m {
		case bootstrapSwitch:
			l.Bootstrap = arguments
		case joinAddress:
			l.Join = arguments
		default:
			l.Command = append(l.Command, arguments...)
		}
	}
	l.Unused = slices.DeleteFunc(slices.Clone(p.Flags), func(flag Flag) bool { return slices.Contains(used, flag.Name) })
	folderComesLast := !p.has(dataFolder) && folderOperand.MatchString(p.Operand)
	if folderComesLast {
		// Package flag stops at the first argument that is no flag, so Conan's added flags must come before it.
		l.Command = append(l.Command, Argument{Text: "{{extra}}"}, Argument{Text: "{{dir}}", Usage: "the program reads this into " + p.Operand})
	}
	if p.has(memberList) {
		l.Member, l.Separator = p.member()
		if !p.has(peerAddress, peerPort) {
			l.Self = strings.ReplaceAll(l.Member, "{{advertise}}", "{{peer}}")
		}
	}
	if l.SetsElection = p.has(electionTimer); l.SetsElection {
		l.Stock = p.chosen[electionTimer].defaultDuration()
	}
	for _, need := range []struct {
		met  bool
		what string
	}{
		{p.has(nodeID, nodeName), "the node's name: {{name}} or {{id}}"},
		{p.has(dataFolder) || folderComesLast, "its data folder: {{dir}}, which is also its working folder"},
		{p.has(clientAddress, clientPort), "where it listens for clients: {{client}}"},
		{p.has(peerAddress, peerPort, memberList), "where it listens for other nodes: {{peer}}"},
		{p.has(memberList, joinAddress), "how it finds the others: {{members}}, or {{n1.advertise}} to join"},
	} {
		if !need.met {
			l.Missing = append(l.Missing, need.what)
		}
	}
	return l
}

func (p *plan) arguments(m meaning) []Argument {
	flag := p.chosen[m]
	value, doubt := p.value(m)
	last := Argument{Text: "--" + flag.Name, Usage: flag.Usage, Doubt: cmp.Or(p.doubts[m], doubt)}
	switch {
	case value == "":
	case flag.apart:
		last.Text = value
		return []Argument{{Text: "--" + flag.Name}, last}
	default:
		last.Text += "=" + value
	}
	return []Argument{last}
}

var (
	variables = map[meaning]string{
		nodeName: "{{name}}", dataFolder: "{{dir}}",
		clientHost: "{{client.host}}", clientPort: "{{client.port}}", peerHost: "{{peer.host}}", peerPort: "{{peer.port}}",
	}
	addresses = map[meaning]string{clientAddress: "{{client}}", clientAdvertised: "{{client}}", peerAddress: "{{peer}}", peerAdvertised: "{{advertise}}"}

	othersUsage = regexp.MustCompile(`(?i)\b(other|routes|seeds)\b`)
	urlUsage    = regexp.MustCompile(`(?i)\burls?\b`)
	schemeText  = regexp.MustCompile(`\b[a-z][a-z-]*://`)
)

func (p *plan) value(m meaning) (value, doubt string) {
	flag := p.chosen[m]
	switch m {
	case nodeID:
		if strings.Contains(strings.ToLower(flag.Name+" "+flag.Usage), "index") {
			return "{{index}}", "check that it counts from 0; {{id}} counts from 1"
		}
		return p.identity(), ""
	case memberList:
		if othersUsage.MatchString(flag.Name + " " + flag.Usage) {
			return "{{others}}", ""
		}
		return "{{members}}", ""
	case joinAddress:
		if clientUsage.MatchString(flag.Usage) || !p.has(peerAddress, peerPort) {
			return flag.scheme() + "{{n1.client}}", "check that a node joins at the client address; the other is {{n1.advertise}}"
		}
		return flag.scheme() + "{{n1.advertise}}", "check that a node joins at the peer address; the other is {{n1.client}}"
	case electionTimer:
		return flag.timer("election"), ""
	case heartbeatTimer:
		if strings.Contains(flag.spelled(), "timeout") {
			return flag.timer("election"), "if this is the time between heartbeats, and not the wait for one, use heartbeat in place of election"
		}
		return flag.timer("heartbeat"), ""
	}
	if address, ok := addresses[m]; ok {
		if flag.scheme() == "" && urlUsage.MatchString(flag.Usage) {
			doubt = "if it must be a URL, put the scheme first"
		}
		return flag.scheme() + address, doubt
	}
	return variables[m], ""
}

// identity returns the variable that tells nodes apart. A number suits a flag of either type.
func (p *plan) identity() string {
	id, hasID := p.chosen[nodeID]
	if !hasID || id.kind == text && strings.Contains(strings.ToLower(id.Usage), "name") {
		return "{{name}}"
	}
	return "{{id}}"
}

func (f Flag) scheme() string {
	if scheme := schemeText.FindString(f.Default + " " + f.Usage); scheme != "" || !strings.Contains(f.spelled(), "url") {
		return scheme
	}
	return "http://"
}

func (f Flag) timer(name string) string {
	if f.kind == number {
		name += ".ms"
	}
	return "{{" + name + "}}"
}

var durationSource = regexp.MustCompile(`^(?:(\d+) ?\* ?)?time\.(Millisecond|Second)(?: ?\* ?(\d+))?$`)

func (f Flag) defaultDuration() time.Duration {
	if count, err := strconv.Atoi(f.Default); err == nil && f.kind == number {
		return time.Duration(count) * time.Millisecond
	}
	found := durationSource.FindStringSubmatch(f.Default)
	if found == nil {
		return 0
	}
	count, _ := strconv.Atoi(cmp.Or(found[1], found[3], "1"))
	if found[2] == "Second" {
		return time.Duration(count) * time.Second
	}
	return time.Duration(count) * time.Millisecond
}

var (
	// listExample finds the first entry and the separator in usage text such as "ID=ADDRESS,...".
	listExample = regexp.MustCompile(`(\S+?)([,;])\.\.\.`)
	entryField  = regexp.MustCompile(`[^=,@]+`)
	idField     = regexp.MustCompile(`(?i)(id|name)\d*\W*$`)
)

// member returns how to write one member and what stands between two, from an example in the usage text if there is one.
func (p *plan) member() (member, separator string) {
	flag := p.chosen[memberList]
	example := listExample.FindStringSubmatch(flag.Usage)
	if example == nil {
		return flag.scheme() + "{{advertise}}", ","
	}
	entry, _, _ := strings.Cut(example[1], example[2])
	member = entryField.ReplaceAllStringFunc(entry, func(field string) string {
		switch scheme := schemeText.FindString(field); {
		case idField.MatchString(field):
			return p.identity()
		case clientText.MatchString(strings.ToLower(strings.TrimPrefix(field, scheme))):
			return scheme + "{{client}}"
		default:
			return scheme + "{{advertise}}"
		}
	})
	return member, example[2]
}
