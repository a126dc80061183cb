package conan

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"
)

// The trace is one mapped file, to which all the nodes of a cluster append. docs/protocol.md has the layout.
// Nothing here allocates or takes virtual time, so a simulated run is the same however much is traced.
const (
	traceMagic  = 0x3176454341525443 // "CTRACEv1"
	traceHeadAt = 1

	traceMessage, tracePoint, traceEvent         = 1, 2, 3
	fatePassed, fateHeld, fateLost, fateReleased = 0, 1, 2, 3
)

type traceRecord struct {
	// The tag's bytes are the kind, the node, and what the kind puts in the rest.
	tag, time uint64
	fields    [7]uint64
	stack     [14]uint32
}

// A traceFile that is nil keeps nothing.
type traceFile struct {
	head    *uint64
	records []traceRecord
}

var trace = openTrace(os.Getenv("CONAN_TRACE"))

func openTrace(path string) *traceFile {
	const size = int(unsafe.Sizeof(traceRecord{}))
	memory := mapFile(path)
	if server == nil || len(memory) < 2*size || *(*uint64)(unsafe.Pointer(&memory[0])) != traceMagic {
		return nil
	}
	return &traceFile{(*uint64)(unsafe.Pointer(&memory[8*traceHeadAt])), unsafe.Slice((*traceRecord)(unsafe.Pointer(&memory[size])), len(memory)/size-1)}
}

func (t *traceFile) add(kind, detail uint64, fields [7]uint64, withStack bool) {
	if t == nil {
		return
	}
	at := atomic.AddUint64(t.head, 1) - 1
	if at >= uint64(len(t.records)) {
		return
	}
	r := &t.records[at]
	if r.time, r.fields = uint64(now()), fields; withStack {
		// Leave out Callers, this function, and its caller. A Go program's code lies in the first 4 GiB.
		var stack [len(r.stack)]uintptr
		for i, pc := range stack[:runtime.Callers(3, stack[:])] {
			r.stack[i] = uint32(pc)
		}
	}
	// Last, so that a kill leaves either a whole record or an empty one.
	atomic.StoreUint64(&r.tag, kind|server.node<<8|detail<<16)
}

// hasRoomToSpare keeps the second half of the file from the events that are most numerous and tell least.
func (t *traceFile) hasRoomToSpare() bool {
	return t != nil && atomic.LoadUint64(t.head) < uint64(len(t.records)/2)
}

func (a Action) fate() uint64 {
	switch {
	case a.Drop:
		return fateLost
	case a.Delay > 0:
		return fateHeld
	}
	return fatePassed
}

func (t *traceFile) message(fate uint64, group uint32, role Role, op Op, m Message, held time.Duration) {
	detail := uint64(m.Type) | fate<<8 | uint64(role)<<16 | uint64(op)<<24
	if m.Reject {
		detail |= 1 << 32
	}
	t.add(traceMessage, detail, [7]uint64{m.Peer, m.Term, m.Index, m.LogTerm, m.Commit, uint64(held), m.Entries<<32 | uint64(group)}, true)
}

func (t *traceFile) point(point int) {
	if t.hasRoomToSpare() {
		t.add(tracePoint, uint64(point), [7]uint64{}, false)
	}
}

func (t *traceFile) event(event uint64, group uint32, subject, term, checksum uint64) {
	t.add(traceEvent, event, [7]uint64{subject, term, checksum, 6: uint64(group)}, event != eventCommit)
}
