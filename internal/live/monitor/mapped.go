package monitor

import (
	"iter"
	"os"
	"slices"
	"sort"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"

	"conan.example/conan/internal/protocol"
)

// The mapped file, in 64-bit words. docs/protocol.md has the layout.
const (
	magic        = 0x31764e414e4f43 // "CONANv1"
	sites        = 12
	messageTypes = 64
	recordWords  = 5
	capacity     = 1 << 16 // records

	pointCountAt = 1
	capacityAt   = 2
	headAt       = 3
	armedPointAt = 4
	armedAt      = 16
	trafficAt    = 32
	pointsAt     = trafficAt + sites*messageTypes
)

type mappedFile struct {
	path   string
	memory []byte
	words  []uint64
	points []uint64
	log    []record
}

// A record is whole once its event is not zero.
type record struct{ event, time, subject, term, checksum uint64 }

func createMappedFile(path string, points int) (*mappedFile, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	logAt := pointsAt + points
	size := logAt + capacity*recordWords
	// Writing it all finds a full disk here, as an error, rather than later as SIGBUS in a node.
	if _, err := file.Write(make([]byte, size*8)); err != nil {
		return nil, err
	}
	memory, err := unix.Mmap(int(file.Fd()), 0, size*8, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil, err
	}
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&memory[0])), size)
	words[0], words[pointCountAt], words[capacityAt] = magic, uint64(points), capacity
	return &mappedFile{path, memory, words, words[pointsAt:logAt], unsafe.Slice((*record)(unsafe.Pointer(&words[logAt])), capacity)}, nil
}

func (f *mappedFile) close() error { return unix.Munmap(f.memory) }

func (f *mappedFile) append(r record) {
	if at := atomic.AddUint64(&f.words[headAt], 1) - 1; at < capacity {
		slot := &f.log[at]
		slot.time, slot.subject, slot.term, slot.checksum = r.time, r.subject, r.term, r.checksum
		atomic.StoreUint64(&slot.event, r.event)
	}
}

func (f *mappedFile) records(events ...protocol.Event) iter.Seq[record] {
	return func(yield func(record) bool) {
		for i := range min(atomic.LoadUint64(&f.words[headAt]), capacity) {
			if slices.Contains(events, protocol.Event(atomic.LoadUint64(&f.log[i].event))) && !yield(f.log[i]) {
				return
			}
		}
	}
}

// committedBy returns the index that the node had last reported by that time.
func (f *mappedFile) committedBy(at uint64) uint64 {
	log := f.log[:min(atomic.LoadUint64(&f.words[headAt]), capacity)]
	// The log is in the order of time, but for threads that overtake one another.
	for i := sort.Search(len(log), func(i int) bool { return atomic.LoadUint64(&log[i].event) != 0 && log[i].time > at }) - 1; i >= 0; i-- {
		if atomic.LoadUint64(&log[i].event) == uint64(protocol.Event_EVENT_COMMIT) {
			return log[i].subject
		}
	}
	return 0
}
