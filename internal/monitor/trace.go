package monitor

import (
	"encoding/binary"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"conan.example/conan/internal/protocol"
	"conan.example/conan/internal/record"
)

// The trace file, to which all of a cluster's nodes append. docs/protocol.md has the layout.
const (
	traceName  = "trace.map"
	traceMagic = 0x3176454341525443 // "CTRACEv1"
	// traceCapacity is in records. The file is sparse beyond those that are written.
	traceCapacity = 1 << 19
	traceHeadAt   = 8
)

// A traceRecord has the client's layout. The file's header takes the place of the first.
type traceRecord struct {
	tag, time uint64
	fields    [7]uint64
	stack     [14]uint32
}

const traceRecordSize = int(unsafe.Sizeof(traceRecord{}))

// CreateTrace makes an empty trace in a round's folder, and returns its path, for CONAN_TRACE.
func CreateTrace(dir string) (string, error) {
	path := filepath.Join(dir, traceName)
	if err := os.WriteFile(path, binary.NativeEndian.AppendUint64(nil, traceMagic), 0o600); err != nil {
		return "", err
	}
	return path, os.Truncate(path, int64((1+traceCapacity)*traceRecordSize))
}

// ReadTrace returns the records that the nodes have written, undecoded, since few rounds' are ever looked at.
// A round without a trace has none.
func ReadTrace(dir string) (raw []byte) {
	file, err := os.Open(filepath.Join(dir, traceName))
	if err != nil {
		return nil
	}
	defer file.Close()
	header := make([]byte, traceRecordSize)
	if _, err := io.ReadFull(file, header); err != nil {
		return nil
	}
	raw = make([]byte, int(min(binary.NativeEndian.Uint64(header[traceHeadAt:]), traceCapacity))*traceRecordSize)
	n, _ := io.ReadFull(file, raw)
	return raw[:n]
}

// Traced yields the events in what ReadTrace has read. Each overwrites the one before.
func Traced(raw []byte, origin time.Time) iter.Seq[*record.Traced] {
	return func(yield func(*record.Traced) bool) {
		var e record.Traced
		records, began := unsafe.Slice((*traceRecord)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/traceRecordSize), origin.UnixNano()
		for i := range records {
			if records[i].decode(&e, began); e.Kind != 0 && !yield(&e) {
				return
			}
		}
	}
}

func (r *traceRecord) decode(e *record.Traced, origin int64) {
	const traceMessage, tracePoint, traceEvent, traceDisk, traceLog = 1, 2, 3, 4, 5
	*e = record.Traced{Node: int(uint8(r.tag >> 8)), Time: time.Duration(int64(r.time) - origin), Stack: r.stack[:]}
	switch detail, f := r.tag>>16, r.fields; uint8(r.tag) {
	case traceMessage:
		e.Kind, e.Number, e.Group = record.TracedMessage, int(uint8(detail)), uint32(f[6])
		e.Fate, e.Role, e.Received, e.Reject = record.Fate(uint8(detail>>8)), roleNumbered(uint64(uint8(detail>>16))), uint8(detail>>24) != 0, detail>>32 != 0
		e.Peer, e.Term, e.Index, e.LogTerm, e.Commit, e.Held, e.Entries = f[0], f[1], f[2], f[3], f[4], time.Duration(f[5]), f[6]>>32
	case tracePoint:
		e.Kind, e.Number = record.TracedPoint, int(detail)
	case traceEvent:
		decodeEvent(e, protocol.Event(detail), f)
	case traceDisk:
		e.Kind, e.Number = record.TracedDisk, int(detail)
		e.Path = strings.TrimRight(string(unsafe.Slice((*byte)(unsafe.Pointer(&f)), unsafe.Sizeof(f))), "\x00")
	case traceLog:
		e.Kind, e.From, e.To = record.TracedLog, int(f[0]), int(f[1])
	}
}

// DecodeTrace returns all those events, and what the trace had no room for, if anything.
func DecodeTrace(raw []byte, origin time.Time) (events []record.Traced, leftOut string) {
	for e := range Traced(raw, origin) {
		events = append(events, *e)
	}
	switch records := len(raw) / traceRecordSize; {
	case records == traceCapacity:
		leftOut = "The trace is full: it lacks the nodes' last events, and their points and disk writes from halfway on."
	case records >= traceCapacity/2:
		leftOut = "The trace lacks the later points and disk writes, to leave room for the rest."
	}
	return events, leftOut
}

func decodeEvent(e *record.Traced, event protocol.Event, fields [7]uint64) {
	subject := fields[0]
	e.Term, e.Group = fields[1], uint32(fields[6])
	switch event {
	case protocol.Event_EVENT_ROLE:
		e.Kind, e.Role = record.TracedRole, roleNumbered(subject)
	case protocol.Event_EVENT_COMMIT:
		e.Kind, e.Index, e.Checksum = record.TracedCommit, subject, fields[2]
	case protocol.Event_EVENT_TRUNCATION:
		e.Kind, e.Index = record.TracedTruncation, subject
	case protocol.Event_EVENT_RESTORE:
		e.Kind, e.Voted = record.TracedRestore, subject != 0
	case protocol.Event_EVENT_IDENTITY:
		e.Kind, e.Peer = record.TracedIdentity, subject
	default:
	}
}

func roleNumbered(number uint64) record.Role { return roles[number%uint64(len(roles))] }
