package syscall

import (
	"runtime"
	"unsafe"
)

const simMostLogBytes = 128 << 20

func simIsLog(fd int) bool { return fd == 1 || fd == 2 }

// A simLog follows the file that has a machine's standard output and error. It lets the driver
// see when a node last printed, at no cost in system calls to the node.
type simLog struct {
	device, inode uint64
	// size is what the file's size should be after the write at modified.
	size     int64
	modified Timespec
	// printed counts the bytes of the current process alone.
	printed int
}

func (l *simLog) open() {
	var stat Stat_t
	simReal(SYS_FSTAT, 2, uintptr(unsafe.Pointer(&stat)), 0, 0, 0, 0)
	if !l.describes(&stat) {
		*l = simLog{device: stat.Dev, inode: stat.Ino, size: stat.Size, modified: simTrueWallClock()}
	}
	l.printed = 0
}

// ConanOnLog, if set, is told where in the log each write begins and ends. It must not block or allocate.
var ConanOnLog func(from, to int64)

func (l *simLog) grow(bytes int) {
	if ConanOnLog != nil {
		ConanOnLog(l.size, l.size+int64(bytes))
	}
	l.size, l.modified = l.size+int64(bytes), simTrueWallClock()
	if l.printed += bytes; l.printed > simMostLogBytes {
		runtime.SimRefuse("limit", "wrote over 128 MiB of log")
	}
}

// describes is false once the runtime or C code has printed, since their writes go around package syscall.
func (l *simLog) describes(stat *Stat_t) bool {
	return l.size > 0 && l.device == stat.Dev && l.inode == stat.Ino && l.size == stat.Size
}

// simLastLogged returns the time of the last write to a file, if it is some machine's log.
func simLastLogged(stat *Stat_t) (Timespec, bool) {
	for machine := range simWorld.used + 1 {
		if l := &simWorld.machines[machine].log; l.describes(stat) {
			return l.modified, true
		}
	}
	return Timespec{}, false
}
