package syscall

import (
	"internal/bytealg"
	"runtime"
	"unsafe"
)

// This file works out what a system call is about to change on the machine's disk. Go, and the C functions
// in runtime/cgo/gcc_sim.c, name files only through the calls that end in "at".

const (
	simSysRenameat2 = 316
	simSysPwritev2  = 328
	simKeepSize     = 1 // FALLOC_FL_KEEP_SIZE
)

// A simChange is a Change that has not happened yet.
type simChange struct {
	Change
	// path and other go into the journal. file opens what is written, resized, removed or replaced.
	path, other, file string
	// needsRoom says that a full disk fails it. Of a write, the first so many bytes may fit all the same.
	needsRoom bool
	fits      int64
	// durable says that the change cannot be lost: it syncs by itself, or is of a sort that cannot be undone.
	durable bool
}

// simFileIsOnDisk remembers the answer of isOnDisk for the descriptors that Go code has written to.
var simFileIsOnDisk [runtime.SimMaxFiles]struct{ known, is bool }

// simFileHasHoles has the descriptors through which a file has been made longer without being given room.
var simFileHasHoles [runtime.SimMaxFiles]bool

func simForgetFile(fd int) {
	if uint(fd) < runtime.SimMaxFiles {
		simFileIsOnDisk[fd].known, simFileHasHoles[fd] = false, false
	}
}

func (c *simCall) isOnDisk(fd int) bool {
	if simIsLog(fd) || uint(fd) >= runtime.SimMaxFiles {
		return false
	}
	cached := &simFileIsOnDisk[fd]
	if !cached.known || c.fromC {
		path, _ := simLocate(fd, nil, true)
		// C code closes its files unseen.
		cached.known, cached.is = !c.fromC, simIsUnder(path, simDiskFolder())
	}
	return cached.is
}

func simDiskFolder() string {
	folder := simMyDisk().Folder[:]
	return unsafe.String(&folder[0], bytealg.IndexByte(folder, 0))
}

// name returns the path after Root of the name that arguments i and i+1 give, or "" if that is not on the disk.
func (c *simCall) name(i int) string { return simNameOnDisk(c.int(i), c.path(i+1)) }

func simNameOnDisk(dir int, path string) string {
	for len(path) > 1 && path[len(path)-1] == '/' {
		path = path[:len(path)-1]
	}
	slash := bytealg.LastIndexByteString(path, '/')
	parent, _ := simLocate(dir, simCString(path[:slash+1]+"."), true)
	if !simIsUnder(parent, simDiskFolder()) {
		return ""
	}
	return parent + "/" + path[slash+1:]
}

func simCString(text string) unsafe.Pointer { return unsafe.Pointer(unsafe.StringData(text + "\x00")) }

func simRealStat(path string, flags uintptr) (stat Stat_t, exists bool) {
	here := _AT_FDCWD
	_, errno := simReal(SYS_NEWFSTATAT, uintptr(here), uintptr(simCString(path)), uintptr(unsafe.Pointer(&stat)), flags, 0, 0)
	return stat, errno == 0
}

// describeChange reports false for a call that changes nothing on the disk.
func (c *simCall) describeChange() (change simChange, ok bool) {
	switch c.trap {
	case SYS_WRITE, SYS_PWRITE64, SYS_WRITEV, SYS_PWRITEV, simSysPwritev2:
		return c.describeWrite()
	case SYS_FTRUNCATE:
		if c.isOnDisk(c.int(0)) {
			change, ok = simResize(simPathOfFD(c.int(0)), int64(c.int(1)))
			simFileHasHoles[c.int(0)] = !c.fromC && (simFileHasHoles[c.int(0)] || change.Offset > change.OldSize)
			return change, ok
		}
	case SYS_TRUNCATE:
		if path := simNameOnDisk(_AT_FDCWD, c.path(0)); path != "" {
			return simResize(Root+path, int64(c.int(1)))
		}
	case SYS_FALLOCATE:
		return c.describeAllocation()
	case SYS_OPENAT:
		return c.describeOpen()
	case SYS_MKDIRAT:
		return simCreation(c.name(0), "")
	case SYS_SYMLINKAT:
		return simCreation(c.name(1), "")
	case SYS_LINKAT:
		return simCreation(c.name(2), c.name(0))
	case SYS_UNLINKAT:
		change.Kind, change.path = ChangeRemove, c.name(0)
		change.file = Root + change.path
		stat, exists := simRealStat(change.file, _AT_SYMLINK_NOFOLLOW)
		isFolder := stat.Mode&S_IFMT == S_IFDIR
		if isFolder {
			change.OldSize = 1
		}
		return change, change.path != "" && exists && isFolder == (c.int(2)&_AT_REMOVEDIR != 0)
	case SYS_RENAMEAT, simSysRenameat2:
		const exchange = 2
		change.Kind, change.other, change.path = ChangeRename, c.name(0), c.name(2)
		change.file = Root + change.path
		change.durable = change.path == "" || change.other == "" || c.trap == simSysRenameat2 && c.int(4)&exchange != 0
		return change, change.path != change.other
	}
	return change, false
}

func simPathOfFD(fd int) string { return "/proc/self/fd/" + simDecimal(fd) }

func (c *simCall) describeWrite() (change simChange, ok bool) {
	fd, disk := c.int(0), simMyDisk()
	if !c.isOnDisk(fd) {
		return change, false
	}
	change.Kind = ChangeWrite
	if !disk.Journaled && disk.Full == 0 {
		return change, true // nothing will ask for the rest, and most writes come this way
	}
	change.Offset, change.Length, change.file = int64(c.int(3)), int64(c.int(2)), simPathOfFD(fd)
	if c.trap != SYS_WRITE && c.trap != SYS_PWRITE64 {
		change.Length = 0
		for _, piece := range unsafe.Slice((*Iovec)(c.pointer(1)), c.int(2)) {
			change.Length += int64(piece.Len)
		}
	}
	stat, _ := simRealStat(change.file, 0)
	flags, _ := simReal(SYS_FCNTL, uintptr(fd), F_GETFL, 0, 0, 0, 0)
	if flags&O_APPEND != 0 {
		change.Offset = stat.Size
	} else if c.trap == SYS_WRITE || c.trap == SYS_WRITEV || change.Offset < 0 {
		const fromCurrent = 1
		offset, _ := simReal(SYS_LSEEK, uintptr(fd), 0, fromCurrent, 0, 0, 0)
		change.Offset = int64(offset)
	}
	change.Inode, change.OldSize = stat.Ino, stat.Size
	if end := change.Offset + change.Length; disk.Full > 0 && simFileHasHoles[fd] && simIsHole(change.file, end-1) {
		change.needsRoom = true
	} else if end > simWholeBlocks(stat.Size) {
		change.needsRoom, change.fits = true, simWholeBlocks(stat.Size)-change.Offset
	}
	change.durable = flags&O_DSYNC != 0 || c.trap == simSysPwritev2 && c.int(5) != 0
	return change, stat.Mode&S_IFMT == S_IFREG && change.Length > 0
}

// simIsHole takes a block of zeros for a hole, since the real file system's own answer could differ between machines.
func simIsHole(path string, offset int64) bool {
	file, ok := simRealOpen(path, O_RDONLY)
	n, errno := simReal(SYS_PREAD64, file, uintptr(unsafe.Pointer(&simCopyBuffer)), simBlockSize, uintptr(offset/simBlockSize*simBlockSize), 0, 0)
	simReal(SYS_CLOSE, file, 0, 0, 0, 0, 0)
	return ok && errno == 0 && bytealg.Count(simCopyBuffer[:n], 0) == int(n)
}

func simWholeBlocks(size int64) int64 { return (size + simBlockSize - 1) / simBlockSize * simBlockSize }

func simResize(file string, size int64) (change simChange, ok bool) {
	stat, exists := simRealStat(file, 0)
	change.Kind, change.Inode, change.Offset, change.OldSize, change.file = ChangeResize, stat.Ino, size, stat.Size, file
	return change, exists && stat.Mode&S_IFMT == S_IFREG && size != stat.Size
}

func (c *simCall) describeAllocation() (change simChange, ok bool) {
	if !c.isOnDisk(c.int(0)) {
		return change, false
	}
	simFileHasHoles[c.int(0)] = false
	change, ok = simResize(simPathOfFD(c.int(0)), int64(c.int(2)+c.int(3)))
	change.needsRoom = change.Offset > change.OldSize
	switch c.int(1) {
	case 0:
		return change, ok && change.needsRoom
	case simKeepSize:
		change.Offset = change.OldSize
		return change, change.needsRoom
	}
	change.durable = true // a hole is punched, or the like
	return change, true
}

func (c *simCall) describeOpen() (change simChange, ok bool) {
	flags := c.int(2)
	if flags&(O_CREAT|O_TRUNC) == 0 {
		return change, false
	}
	path := c.name(0)
	if flags&O_CREAT != 0 {
		if change, ok = simCreation(path, ""); ok || flags&O_EXCL != 0 {
			return change, ok
		}
	}
	if path == "" || flags&O_TRUNC == 0 {
		return change, false
	}
	return simResize(Root+path, 0)
}

func simCreation(path, linkedTo string) (change simChange, ok bool) {
	change.Kind, change.path, change.other, change.needsRoom = ChangeCreate, path, linkedTo, true
	_, exists := simRealStat(Root+path, _AT_SYMLINK_NOFOLLOW)
	return change, path != "" && !exists
}
