package conan

import (
	"sync/atomic"
	"unsafe"
)

// The mapped file, in 64-bit words. docs/protocol.md has the layout.
const (
	magic        = 0x31764e414e4f43 // "CONANv1"
	sites        = 12
	messageTypes = 64
	eventWords   = 5

	pointCountAt = 1
	capacityAt   = 2
	headAt       = 3
	armedPointAt = 4
	instancesAt  = 5
	roleAt       = 6
	armedAt      = 16
	trafficAt    = 32
	pointsAt     = trafficAt + sites*messageTypes
)

type mapping struct {
	words, points, events []uint64
}

// openMapping returns nil unless path is a mapped file of this version. gRPC then carries everything.
func openMapping(path string) *mapping {
	memory := mapFile(path)
	if len(memory) < pointsAt*8 {
		return nil
	}
	words := unsafe.Slice((*uint64)(unsafe.Pointer(&memory[0])), len(memory)/8)
	points, capacity, size := words[pointCountAt], words[capacityAt], uint64(len(words))
	if words[0] != magic || points > size || capacity > size || pointsAt+points+capacity*eventWords != size {
		return nil
	}
	return &mapping{words: words, points: words[pointsAt : pointsAt+points], events: words[pointsAt+points:]}
}

// hit counts a point, and reports whether it is the armed one.
func (m *mapping) hit(point int) bool {
	if uint(point) >= uint(len(m.points)) {
		return false
	}
	atomic.AddUint64(&m.points[point], 1)
	return atomic.LoadUint64(&m.words[armedPointAt]) == uint64(point)+1
}

// pass counts a message, and reports whether the armed trigger matches it.
func (m *mapping) pass(site, message int) bool {
	atomic.AddUint64(&m.words[trafficAt+site*messageTypes+message], 1)
	return atomic.LoadUint64(&m.words[armedAt+site])&(1<<uint(message)) != 0
}

// newInstance returns a number that no other instance of this node has had, in any of its processes.
func (m *mapping) newInstance() uint32 { return uint32(atomic.AddUint64(&m.words[instancesAt], 1)) }

func (m *mapping) log(event, subject, term, checksum uint64) {
	at := (atomic.AddUint64(&m.words[headAt], 1) - 1) * eventWords
	if at >= uint64(len(m.events)) {
		return
	}
	record := m.events[at : at+eventWords]
	record[1], record[2], record[3], record[4] = uint64(now()), subject, term, checksum
	// Last, so that a kill leaves either a whole record or an empty one.
	atomic.StoreUint64(&record[0], event)
}
