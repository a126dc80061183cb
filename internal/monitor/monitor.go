// Package monitor collects what instrumented nodes report: counts of state change points and of
// messages, and events such as commits. Each node has a mapped file, so nothing is lost to SIGKILL.
// It imports record and protocol.
package monitor

import (
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"conan.example/conan/internal/protocol"
	"conan.example/conan/internal/record"
)

// A Monitor watches one cluster. Nodes are numbered from 1. It is safe for concurrent use until Close.
type Monitor struct {
	files []*mappedFile
	// groupNames has the names that GroupName has looked up, by number.
	groupNames sync.Map
}

// New creates a mapped file in dir for each node.
func New(dir string, nodes, points int) (*Monitor, error) {
	m := &Monitor{}
	for node := 1; node <= nodes; node++ {
		file, err := createMappedFile(filepath.Join(dir, fmt.Sprintf("n%d.map", node)), points)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("creating a node's mapped file: %w", err), m.Close())
		}
		m.files = append(m.files, file)
	}
	return m, nil
}

// Close unmaps the files.
func (m *Monitor) Close() (err error) {
	for _, file := range m.files {
		err = errors.Join(err, file.close())
	}
	return err
}

// Path returns a node's mapped file, for CONAN_MAP.
func (m *Monitor) Path(node int) string { return m.files[node-1].path }

// Arm makes the message types in mask call the injector at one trigger point: on one node, or on all if it is 0.
func (m *Monitor) Arm(node, site int, mask uint64) { m.store(node, armedAt+site, mask) }

// ArmPoint does the same for a state change point.
func (m *Monitor) ArmPoint(node, point int) { m.store(node, armedPointAt, uint64(point)+1) }

// Disarm lets everything pass without a call.
func (m *Monitor) Disarm() {
	m.store(0, armedPointAt, 0)
	for site := range sites {
		m.store(0, armedAt+site, 0)
	}
}

func (m *Monitor) store(node, word int, value uint64) {
	for i, file := range m.files {
		if node == 0 || node == i+1 {
			atomic.StoreUint64(&file.words[word], value)
		}
	}
}

// Record keeps an event that a client has sent in a call, unless the client has kept it already.
func (m *Monitor) Record(request *protocol.ReportRequest) error {
	file, err := m.fileOf(request.GetNode())
	switch {
	case err != nil:
		return err
	case request.GetCounted():
	case request.GetEvent() != protocol.Event_EVENT_POINT:
		file.append(entry{uint64(request.GetEvent()), uint64(time.Now().UnixNano()), request.GetSubject(), request.GetTerm(), request.GetChecksum()})
	case request.GetSubject() < uint64(len(file.points)):
		atomic.AddUint64(&file.points[request.GetSubject()], 1)
	}
	return nil
}

// Pass checks a message at a trigger point, counts it unless the client has, and returns the point's number.
func (m *Monitor) Pass(request *protocol.TriggerRequest) (site int, err error) {
	file, err := m.fileOf(request.GetNode())
	if err != nil {
		return 0, err
	}
	when, role, op := uint(request.GetWhen()), uint(request.GetRole()), uint(request.GetOp())
	if when > 1 || role > 2 || op > 1 || request.GetMessage() >= messageTypes {
		return 0, status.Error(codes.InvalidArgument, "no such trigger point or message type")
	}
	site = int((when*3+role)*2 + op)
	if !request.GetCounted() {
		atomic.AddUint64(&file.words[trafficAt+site*messageTypes+int(request.GetMessage())], 1)
	}
	return site, nil
}

func (m *Monitor) fileOf(node uint32) (*mappedFile, error) {
	if node < 1 || int(node) > len(m.files) {
		return nil, status.Errorf(codes.InvalidArgument, "no node %d in a cluster of %d", node, len(m.files))
	}
	return m.files[node-1], nil
}

// Counts reads the counters as they stand.
func (m *Monitor) Counts() record.Counts {
	counts := record.Counts{Points: make([]uint64, len(m.files[0].points))}
	for _, file := range m.files {
		for i := range file.points {
			counts.Points[i] += atomic.LoadUint64(&file.points[i])
		}
		for i := range sites * messageTypes {
			counts.Messages[i/messageTypes][i%messageTypes] += atomic.LoadUint64(&file.words[trafficAt+i])
		}
	}
	return counts
}
