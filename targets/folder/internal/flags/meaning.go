package flags

import (
	"regexp"
	"slices"
	"strings"
)

// A meaning is what a flag sets, as far as Conan cares.
type meaning int

// In the order in which a draft writes them.
const (
	unknown meaning = iota
	nodeID
	nodeName
	dataFolder
	clientAddress
	clientHost
	clientPort
	clientAdvertised
	// A plain address is one whose flag does not say who connects to it.
	plainAddress
	plainHost
	plainPort
	peerAddress
	peerHost
	peerPort
	peerAdvertised
	memberList
	electionTimer
	heartbeatTimer
	joinAddress
	bootstrapSwitch
)

// The words that a name may be made of. Any other word, as in "metrics-port" or "cluster-name", makes it something else.
const (
	clientWords  = "client|http|api|grpc|sql"
	peerWords    = "raft|peer|cluster|transport|internal|rpc"
	addressWords = "address|addr|listen|bind|urls?|endpoint|hostname|host|port|advertised?|adv|initial|server|node|local"
)

var (
	idName        = regexp.MustCompile(`^(node|server|replica|member|raft|peer|local|my)?(id|index)$`)
	nameName      = regexp.MustCompile(`^(node|server|replica|member)?name$`)
	dataName      = regexp.MustCompile(`^(data|store|storage|db|state|work|base|node)(dir|directory|folder|path)$|^datastore$`)
	folderName    = regexp.MustCompile(`^(raft|wal|raftdata)?(dir|directory|folder)$|^(data|storage)$`)
	listName      = regexp.MustCompile(`^(initial|raft|cluster)?(peers|members|nodes|servers|replicas|routes|seeds)(list|addrs|addresses|urls)?$|^initialcluster$|^(peer|member)(list|addrs|addresses)$`)
	joinName      = regexp.MustCompile(`^(raft|cluster)?join(address|addr|url|to)?$`)
	bootstrapName = regexp.MustCompile(`^(raft|cluster)?bootstrap(cluster)?$`)
	timerName     = regexp.MustCompile(`^(?:raft)?(election|heartbeat)(?:timeout|interval|period|time)?(?:ms|millis)?$`)
	addressName   = regexp.MustCompile(`^(` + clientWords + `|` + peerWords + `|` + addressWords + `)+$`)

	clientText   = regexp.MustCompile(clientWords)
	peerText     = regexp.MustCompile(peerWords)
	clientUsage  = regexp.MustCompile(`(?i)\b(clients?|http|api)\b`)
	peerUsage    = regexp.MustCompile(`(?i)\b(raft|peers?|cluster|other (nodes|servers))\b`)
	listUsage    = regexp.MustCompile(`(?i)\b(list|separated|peers|every|all|addresses)\b|\.\.\.`)
	idUsage      = regexp.MustCompile(`(?i)\b(id|index)\b`)
	addressUsage = regexp.MustCompile(`(?i)addr|adv|listen|bind|host|port|url|endpoint`)
	hostUsage    = regexp.MustCompile(`(?i)\b(host(name)?|ip)\b`)
	portUsage    = regexp.MustCompile(`(?i)\bport\b`)
	msUsage      = regexp.MustCompile(`(?i)\b(ms|millis(econds?)?)\b`)
	notLetters   = regexp.MustCompile(`[^a-z]`)
)

// spelled returns a flag's name without separators. A name of a letter or two says nothing, so its variable's is used.
func (f Flag) spelled() string {
	name := f.Name
	if len(name) <= 2 && name != "id" {
		name = f.variable[strings.LastIndex(f.variable, ".")+1:]
	}
	return notLetters.ReplaceAllString(strings.ToLower(name), "")
}

// meaning goes by the whole name, and asks the usage text only where a name has two readings.
func (f Flag) meaning() meaning {
	name := f.spelled()
	switch timer := timerName.FindStringSubmatch(name); {
	case f.kind == boolean && bootstrapName.MatchString(name):
		return bootstrapSwitch
	case f.kind == boolean:
		return unknown
	case timer != nil && f.kind != duration && !f.inMilliseconds():
		return unknown // it may count ticks or seconds
	case timer != nil && timer[1] == "election":
		return electionTimer
	case timer != nil:
		return heartbeatTimer
	case f.kind == duration:
		return unknown
	case idName.MatchString(name), name == "node" && idUsage.MatchString(f.Usage):
		return nodeID
	case f.kind == number:
		return f.addressMeaning(name)
	case nameName.MatchString(name):
		return nodeName
	case dataName.MatchString(name), folderName.MatchString(name):
		return dataFolder
	case joinName.MatchString(name):
		return joinAddress
	case listName.MatchString(name), name == "cluster" && listUsage.MatchString(f.Usage):
		return memberList
	}
	return f.addressMeaning(name)
}

func (f Flag) inMilliseconds() bool {
	return f.kind == number && (strings.HasSuffix(f.spelled(), "ms") || strings.HasSuffix(f.spelled(), "millis") || msUsage.MatchString(f.Usage))
}

func (f Flag) addressMeaning(name string) meaning {
	if slices.Contains([]string{"server", "node", "endpoint", "url"}, name) {
		return unknown // these usually say where a client connects
	}
	if !addressName.MatchString(name) || name != "http" && !addressUsage.MatchString(strings.ReplaceAll(name+" "+f.Usage, "transport", "")) {
		return unknown
	}
	side := plainAddress
	switch forClients, forPeers := clientUsage.MatchString(f.Usage), peerUsage.MatchString(f.Usage); {
	case peerText.MatchString(strings.ReplaceAll(name, "grpc", "")):
		side = peerAddress
	case clientText.MatchString(name), forClients && !forPeers:
		side = clientAddress
	case forPeers && !forClients:
		side = peerAddress
	}
	isPort := strings.HasSuffix(strings.TrimSuffix(name, "transport"), "port")
	isHost := strings.HasSuffix(name, "host") || strings.HasSuffix(name, "hostname") || hostUsage.MatchString(f.Usage) && !portUsage.MatchString(f.Usage)
	switch advertised := strings.Contains(name, "adv"); {
	case advertised && (isPort || f.kind == number):
		return unknown
	case advertised && side == clientAddress:
		return clientAdvertised
	case advertised:
		return peerAdvertised
	case isPort, f.kind == number && portUsage.MatchString(f.Usage):
		return side + clientPort - clientAddress
	case f.kind == number:
		return unknown
	case isHost && !strings.Contains(f.Default, ":"):
		return side + clientHost - clientAddress
	}
	return side
}

// withoutAliases keeps the longest of the names that set one variable, which says the most.
func withoutAliases(flags []Flag) (kept []Flag) {
	for _, flag := range flags {
		at := slices.IndexFunc(kept, func(other Flag) bool { return flag.variable != "" && other.variable == flag.variable })
		if at < 0 {
			kept = append(kept, flag)
		} else if len(flag.Name) > len(kept[at].Name) {
			kept[at] = flag
		}
	}
	return kept
}
