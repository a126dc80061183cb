package syscall

import (
	"internal/stringslite"
	"runtime"
	"unsafe"
)

// Files are real. The simulation hides what differs between one real machine and another, and gives syncs a latency.

const simMostLogBytes = 128 << 20

var simSyncLatency = simLatency{least: 200_000, most: 2e6, tail: 20e6, tailOdds: 100}

// A simFile is what the simulation knows about an open descriptor.
type simFile struct {
	// outside marks a file that is not in the world's folder.
	outside bool
	random  bool
}

var (
	simFiles    [runtime.SimMaxFiles]simFile
	simSyncs    simStream
	simLogBytes int
)

// simFileAt returns a blank for a number that cannot be an open descriptor.
func simFileAt(fd int) simFile {
	if uint(fd) >= runtime.SimMaxFiles {
		return simFile{}
	}
	return simFiles[fd]
}

func simIsLog(fd int) bool { return fd == 1 || fd == 2 }

func (c *simCall) serveFiles() (int, Errno) {
	switch c.trap {
	case SYS_OPEN:
		return c.open(_AT_FDCWD, c.path(0))
	case SYS_OPENAT:
		return c.open(c.int(0), c.path(1))
	case SYS_CLOSE:
		if fd := c.int(0); uint(fd) < runtime.SimMaxFiles {
			simFiles[fd] = simFile{}
			delete(simListings, fd)
		}
	case SYS_READ:
		if simFileAt(c.int(0)).random {
			return simFillWithEntropy(c.bytes(1)), 0
		}
	case SYS_WRITE:
		if simIsLog(c.int(0)) {
			simCountLog(c.int(2))
		}
	case SYS_LSEEK:
		delete(simListings, c.int(0))
	case SYS_GETDENTS64:
		return simListDirectory(c.int(0), c.bytes(1))
	case SYS_FSYNC, SYS_FDATASYNC, SYS_SYNC_FILE_RANGE, simSysSyncfs:
		return 0, simSync(c.int(0))
	case SYS_SYNC:
		return 0, simSync(RootFD)
	case SYS_FALLOCATE:
		return c.allocate()
	case SYS_FSTAT:
		return 0, simStat(c.int(0), nil, "", (*Stat_t)(c.pointer(1)), simEmptyPath)
	case SYS_STAT:
		return 0, simStat(_AT_FDCWD, c.pointer(0), c.path(0), (*Stat_t)(c.pointer(1)), 0)
	case SYS_LSTAT:
		return 0, simStat(_AT_FDCWD, c.pointer(0), c.path(0), (*Stat_t)(c.pointer(1)), _AT_SYMLINK_NOFOLLOW)
	case SYS_NEWFSTATAT:
		return 0, simStat(c.int(0), c.pointer(1), c.path(1), (*Stat_t)(c.pointer(2)), c.int(3))
	case SYS_UTIMENSAT:
		return c.setTimes()
	case SYS_STATFS, SYS_FSTATFS:
		return c.statFileSystem()
	case SYS_FCHOWN, SYS_FCHOWNAT, SYS_CHOWN, SYS_LCHOWN:
		// Every file seems to belong to the one user.
		return 0, 0
	case SYS_GETCWD:
		return c.workingDirectory()
	case SYS_READLINKAT:
		if c.path(1) == simExecutable {
			return copy(c.bytes(2), simExecutable), 0
		}
		fallthrough
	case SYS_FACCESSAT, simSysFaccessat2:
		if simIsHidden(c.path(1)) {
			return 0, ENOENT
		}
	}
	return c.serveMachine()
}

const simExecutable = "/proc/self/exe"

// simHiddenFolders describe the real machine: its cores, limits, users, time zone and so on.
var simHiddenFolders = [...]string{"/proc", "/sys", "/etc", "/run", "/var/run", "/usr/share/mime", "/usr/local/share/mime"}

func simIsUnder(path, folder string) bool {
	rest, ok := stringslite.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}

func simIsHidden(path string) bool {
	if simIsUnder(path, Root) || path == simExecutable {
		return false
	}
	for _, folder := range simHiddenFolders {
		if simIsUnder(path, folder) {
			return true
		}
	}
	return false
}

func simIsOutside(dir int, path string) bool {
	if stringslite.HasPrefix(path, "/") {
		return !simIsUnder(path, Root)
	}
	return simFileAt(dir).outside || dir == _AT_FDCWD && !simWorksInside()
}

func (c *simCall) open(dir int, path string) (int, Errno) {
	if simIsHidden(path) {
		return 0, ENOENT
	}
	fd, errno := c.real()
	if errno == 0 {
		simFiles[fd] = simFile{outside: simIsOutside(dir, path), random: path == "/dev/urandom" || path == "/dev/random"}
	}
	return fd, errno
}

func simCountLog(bytes int) {
	if simLogBytes += bytes; simLogBytes > simMostLogBytes {
		runtime.SimRefuse("limit", "wrote over 128 MiB of log")
	}
}

// simSync takes virtual time, while other goroutines run. It skips the real sync, since a killed process loses nothing without it.
func simSync(fd int) Errno {
	if _, errno := simReal(SYS_FCNTL, uintptr(fd), F_GETFD, 0, 0, 0, 0); errno != 0 || simIsLog(fd) {
		return errno
	}
	simSyncs.key = ^simSeed
	runtime.SimSleep(simSyncLatency.draw(&simSyncs))
	return 0
}

// allocate serves fallocate(2) with a sparse file. That reads the same, and saves filling a RAM disk with zeros.
func (c *simCall) allocate() (int, Errno) {
	const keepSize = 1
	fd, mode, size := uintptr(c.int(0)), c.int(1), int64(c.int(2)+c.int(3))
	if mode&^keepSize != 0 {
		return c.real()
	}
	var stat Stat_t
	_, errno := simReal(SYS_FSTAT, fd, uintptr(unsafe.Pointer(&stat)), 0, 0, 0, 0)
	if errno == 0 && mode != keepSize && size > stat.Size {
		_, errno = simReal(SYS_FTRUNCATE, fd, uintptr(size), 0, 0, 0, 0)
	}
	return 0, errno
}

// simRealPaths holds real paths outside the heap, where their lengths cannot change what is allocated.
var simRealPaths struct{ root, working [PathMax]byte }

// simWorkingDirectory returns the working directory's path after the world's folder, if it is inside that.
func simWorkingDirectory() (rest string, inside bool) {
	root, working := &simRealPaths.root[0], &simRealPaths.working[0]
	rootLength, rootErrno := simReal(SYS_READLINK, uintptr(unsafe.Pointer(unsafe.StringData(Root+"\x00"))), uintptr(unsafe.Pointer(root)), PathMax, 0, 0, 0)
	withZero, errno := simReal(SYS_GETCWD, uintptr(unsafe.Pointer(working)), PathMax, 0, 0, 0, 0)
	if rootErrno != 0 || errno != 0 {
		return "", false
	}
	path := unsafe.String(working, withZero-1)
	if !simIsUnder(path, unsafe.String(root, rootLength)) {
		return "", false
	}
	return path[rootLength:], true
}

func simWorksInside() bool {
	_, inside := simWorkingDirectory()
	return inside
}

func (c *simCall) workingDirectory() (int, Errno) {
	rest, inside := simWorkingDirectory()
	if !inside {
		return c.real()
	}
	path := Root + rest + "\x00"
	if len(path) > c.int(1) {
		return 0, ERANGE
	}
	return copy(c.bytes(0), path), 0
}
