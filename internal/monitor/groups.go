package monitor

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"
)

// An instance whose number has this bit belongs to a named group, and has the same number on every node.
const namedGroup = 1 << 31

// Starting marks, in a node's log, that a new process of it is about to start.
func (m *Monitor) Starting(node int) {
	m.files[node-1].append(entry{tag: uint64(eventStart), time: uint64(time.Now().UnixNano())})
}

// A groupLog is one Raft group's events on each node.
type groupLog struct {
	name   string
	number uint32
	nodes  [][]entry
}

// groupLogs splits the nodes' logs by group. The first has the events that name none, and mixed says
// that those are of several groups.
func (m *Monitor) groupLogs() (groups []groupLog, mixed bool) {
	byNumber := map[uint32][][]entry{0: make([][]entry, len(m.files))}
	for i, file := range m.files {
		for _, r := range file.written() {
			number := r.instance()
			if number&namedGroup == 0 {
				number = 0
			}
			if byNumber[number] == nil {
				byNumber[number] = make([][]entry, len(m.files))
			}
			byNumber[number][i] = append(byNumber[number][i], r)
		}
	}
	mixed = keepClusterInstances(byNumber[0])
	for _, number := range slices.Sorted(maps.Keys(byNumber)) {
		groups = append(groups, groupLog{nameIn(byNumber[number], number), number, byNumber[number]})
	}
	return groups, mixed
}

// GroupName returns the name of the group that a hook has given that number for.
func (m *Monitor) GroupName(number uint32) string {
	if name, ok := m.groupNames.Load(number); ok {
		return name.(string)
	}
	var logs [][]entry
	for _, file := range m.files {
		logs = append(logs, file.written())
	}
	name := nameIn(logs, number)
	if name != "" {
		m.groupNames.Store(number, name)
	}
	return name
}

// nameIn returns the longest name that a process has reported for the group, since a kill may cut one short.
func nameIn(logs [][]entry, number uint32) (longest string) {
	for _, log := range logs {
		var name []byte
		for _, r := range log {
			if r.instance() != number || r.event() != eventGroupName && r.event() != eventGroupNameRest {
				continue
			}
			if r.event() == eventGroupName {
				name = nil
			}
			for _, word := range []uint64{r.subject, r.term, r.checksum} {
				name = binary.LittleEndian.AppendUint64(name, word)
			}
			if len(name) > len(longest) {
				longest = string(name)
			}
		}
	}
	return strings.TrimRight(longest, "\x00")
}

// keepClusterInstances removes from each node's log the events of Raft instances that are no part of the cluster.
//
// A process may hold further instances: one that is idle, or one that runs alone. Their terms and indexes
// would break every safety rule if they were mixed in. So where any process has several, only those that
// have heard from a peer are kept. If that leaves a process with several, or the cluster with none, nothing
// tells their groups apart.
func keepClusterInstances(logs [][]entry) (mixed bool) {
	var mostInstances, mostHeard int
	heard := make([]map[uint32]bool, len(logs))
	for i, log := range logs {
		heard[i] = map[uint32]bool{}
		var inProcess []uint32
		heardInProcess := 0
		for _, r := range log {
			if r.event() == eventStart {
				inProcess, heardInProcess = nil, 0
				continue
			}
			if !slices.Contains(inProcess, r.instance()) {
				inProcess = append(inProcess, r.instance())
			}
			if r.event() == eventHeard {
				heard[i][r.instance()] = true
				heardInProcess++
			}
			mostInstances, mostHeard = max(mostInstances, len(inProcess)), max(mostHeard, heardInProcess)
		}
	}
	if mostInstances <= 1 || mostHeard != 1 {
		return mostInstances > 1
	}
	for i := range logs {
		logs[i] = slices.DeleteFunc(logs[i], func(r entry) bool { return !heard[i][r.instance()] })
	}
	return false
}
