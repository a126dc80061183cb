package monitor

import (
	"os"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"conan.example/conan/internal/protocol"
	"conan.example/conan/internal/record"
)

// The mapped file, in 64-bit words. docs/protocol.md has the layout.
const (
	magic        = 0x31764e414e4f43 // "CONANv1"
	sites        = record.Sites
	messageTypes = record.MessageTypes
	entryWords   = 5
	// The file is sparse beyond the entries that a usual round fills.
	capacity, usualEntries = 1 << 22, 1 << 14

	pointCountAt = 1
	capacityAt   = 2
	headAt       = 3
	armedPointAt = 4
	roleAt       = 6
	armedAt      = 16
	trafficAt    = 32
	pointsAt     = trafficAt + sites*messageTypes
)

type mappedFile struct {
	path   string
	memory []byte
	words  []uint64
	points []uint64
	log    []entry
}

// An entry of the log is whole once its tag is not zero.
type entry struct{ tag, time, subject, term, checksum uint64 }

// The low half of a tag is the event, and the high half the Raft instance that reported it.
func (r entry) event() protocol.Event { return protocol.Event(uint32(r.tag)) }
func (r entry) instance() uint32      { return uint32(r.tag >> 32) }

// These events are only ever in the file, and never in a call.
const (
	// eventHeard says that the instance has had a message from a peer.
	eventHeard protocol.Event = 100
	// eventStart is Conan's own mark between one process of a node and the next.
	eventStart protocol.Event = 101
	// eventGroupName has the first 24 bytes of the name of the instance's group, and eventGroupNameRest the next.
	eventGroupName, eventGroupNameRest protocol.Event = 102, 103
	// eventStatus is Conan's own note of a role that the node gave in answer to a status request.
	eventStatus protocol.Event = 104
)

func createMappedFile(path string, points int) (*mappedFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	logAt := pointsAt + points
	size := logAt + capacity*entryWords
	// Writing finds a full disk here, as an error, rather than later as SIGBUS in a node.
	if _, err := file.Write(make([]byte, (logAt+usualEntries*entryWords)*8)); err != nil {
		return nil, err
	}
	if err := file.Truncate(int64(size) * 8); err != nil {
		return nil, err
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, size*8, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&memory[0])), size)
	words[0], words[pointCountAt], words[capacityAt] = magic, uint64(points), capacity
	return &mappedFile{path, memory, words, words[pointsAt:logAt], unsafe.Slice((*entry)(unsafe.Pointer(&words[logAt])), capacity)}, nil
}

func (f *mappedFile) close() error { return unix.Munmap(f.memory) }

func (f *mappedFile) append(r entry) {
	if at := atomic.AddUint64(&f.words[headAt], 1) - 1; at < capacity {
		slot := &f.log[at]
		slot.time, slot.subject, slot.term, slot.checksum = r.time, r.subject, r.term, r.checksum
		atomic.StoreUint64(&slot.tag, r.tag)
	}
}

// written returns the whole entries so far.
func (f *mappedFile) written() []entry {
	var whole []entry
	for i := range min(atomic.LoadUint64(&f.words[headAt]), capacity) {
		if atomic.LoadUint64(&f.log[i].tag) != 0 {
			whole = append(whole, f.log[i])
		}
	}
	return whole
}

func (f *mappedFile) overflowed() bool { return atomic.LoadUint64(&f.words[headAt]) > capacity }
