//go:build conansim

package conan

import (
	"os"
	"runtime"
	"strconv"
	"sync/atomic"
	"syscall"
	"unsafe"
)

// yield lets the simulation switch to another goroutine here.
func yield() { runtime.ConanYield() }

// now leaves out what faults have done to this node's clock, since events from several nodes are compared by their times.
func now() int64 { return runtime.ConanNow() }

func init() {
	// Each kind of change to the disk is a marker, and the variable has the number of the first.
	if first, err := strconv.Atoi(os.Getenv("CONAN_DISK_MARKERS")); err == nil {
		syscall.ConanOnDisk = func(kind int, path string) {
			trace.disk(first+kind, path)
			count(first + kind)
		}
	}
	syscall.ConanOnLog = trace.log
	if os.Getenv("CONAN_HOOK_WRITES") != "" && shared != nil {
		Identify(server.node)
		syscall.ConanOnPeerWrite = triggerOnWrite
	}
}

// triggerOnWrite stands in for a hook rule. Its one type of message is a write to another node.
func triggerOnWrite(peer int, done bool) (lost bool, delay int64) {
	when := Before
	if done {
		when = After
	}
	// It is the role that the node last gave in answer to Conan's status request.
	role := Role(atomic.LoadUint64(&shared.words[roleAt]))
	action := Trigger(when, role, Send, 0, uint64(peer))
	return action.Drop, int64(action.Delay)
}

// Only the simulation can tell of these.
const traceDisk, traceLog = 4, 5

// disk keeps the end of the path. A write comes without one, and without a stack.
func (t *traceFile) disk(marker int, path string) {
	var fields [7]uint64
	name := (*[unsafe.Sizeof(fields)]byte)(unsafe.Pointer(&fields))[:]
	if len(path) > len(name) {
		path = path[len(path)-len(name):]
	}
	if copy(name, path); path != "" || t.hasRoomToSpare() {
		t.add(traceDisk, uint64(marker), fields, path != "")
	}
}

func (t *traceFile) log(from, to int64) {
	t.add(traceLog, 0, [7]uint64{uint64(from), uint64(to)}, false)
}
