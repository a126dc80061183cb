package monitor

import (
	"slices"
	"time"
)

// Starting marks, in a node's log, that a new process of it is about to start.
func (m *Monitor) Starting(node int) {
	m.files[node-1].append(entry{tag: uint64(eventStart), time: uint64(time.Now().UnixNano())})
}

// clusterLogs returns each node's events, without those of Raft instances that are no part of the cluster.
//
// A process may hold further instances: one that is idle, or one that runs alone. Their terms and indexes
// would break every safety rule if they were mixed in. So where any process has several, only those that
// have heard from a peer are kept. If that leaves a process with several, or the cluster with none, nothing
// tells their groups apart.
func (m *Monitor) clusterLogs() (logs [][]entry, severalGroups bool) {
	var mostInstances, mostHeard int
	heard := make([]map[uint32]bool, len(m.files))
	for i, file := range m.files {
		logs, heard[i] = append(logs, file.written()), map[uint32]bool{}
		var inProcess []uint32
		heardInProcess := 0
		for _, r := range logs[i] {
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
		return logs, mostInstances > 1
	}
	for i := range logs {
		logs[i] = slices.DeleteFunc(logs[i], func(r entry) bool { return !heard[i][r.instance()] })
	}
	return logs, false
}
