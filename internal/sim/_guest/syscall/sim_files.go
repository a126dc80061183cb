package syscall

import (
	"runtime"
	"unsafe"
)

// Files are real. The simulation hides what differs between one real machine and another.

// simRandomDevices has the descriptors of /dev/urandom and /dev/random.
var simRandomDevices [runtime.SimMaxFiles]bool

func (c *simCall) serveFiles() (int, Errno) {
	switch c.trap {
	case SYS_OPEN:
		return c.open(c.path(0))
	case SYS_OPENAT:
		return c.open(c.path(1))
	case SYS_CLOSE:
		if fd := c.int(0); uint(fd) < runtime.SimMaxFiles {
			simRandomDevices[fd] = false
			delete(simListings, fd)
			simForgetFile(fd)
		}
	case SYS_DUP2, SYS_DUP3:
		simForgetFile(c.int(1))
	case SYS_READ:
		if fd := uint(c.int(0)); fd < runtime.SimMaxFiles && simRandomDevices[fd] {
			return simFillWithEntropy(c.bytes(1)), 0
		}
	case SYS_WRITE:
		if simIsLog(c.int(0)) {
			simWorld.machines[simSelf].log.grow(c.int(2))
		}
	case SYS_LSEEK:
		delete(simListings, c.int(0))
	case SYS_GETDENTS64:
		return simListDirectory(c.int(0), c.bytes(1))
	case SYS_FSYNC, SYS_FDATASYNC:
		return 0, c.sync(c.int(0), false)
	case SYS_SYNC, simSysSyncfs, SYS_MSYNC:
		// Which file a mapping is of is not known here, and syncing too much blames nobody.
		return 0, c.sync(RootFD, true)
	case SYS_SYNC_FILE_RANGE:
		// It only starts the writing, and promises nothing about a power cut.
		return 0, 0
	case SYS_MMAP:
		// Filling in all of a sparse file costs time and memory, and a program cannot tell.
		c.args[3] = simArgumentOf(c.args[3].value() &^ MAP_POPULATE)
	case SYS_FLOCK:
		if operation := c.int(1); operation&LOCK_NB == 0 {
			return c.awaitLock(operation | LOCK_NB)
		}
	case SYS_FCNTL:
		if command := c.int(1); command == F_SETLKW {
			return c.awaitLock(F_SETLK)
		} else if command == simOFDSetLockWait {
			return c.awaitLock(simOFDSetLock)
		}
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
		if simIsRootOrAbove(c.path(1)) {
			return 0, EINVAL
		}
		fallthrough
	case SYS_FACCESSAT, simSysFaccessat2:
		if simIsHidden(c.path(1)) {
			return 0, ENOENT
		}
	}
	return c.serveMachine()
}

func (c *simCall) open(path string) (int, Errno) {
	if c.fromC {
		return c.real()
	}
	if simIsHidden(path) {
		return 0, ENOENT
	}
	fd, errno := c.real()
	if errno == 0 {
		simForgetFile(fd)
		simRandomDevices[fd] = path == "/dev/urandom" || path == "/dev/random"
	}
	return fd, errno
}

// allocate serves fallocate(2) with a sparse file. That reads the same, and saves filling a RAM disk with zeros.
func (c *simCall) allocate() (int, Errno) {
	fd, mode, size := uintptr(c.int(0)), c.int(1), int64(c.int(2)+c.int(3))
	if mode&^simKeepSize != 0 {
		return c.real()
	}
	var stat Stat_t
	_, errno := simReal(SYS_FSTAT, fd, uintptr(unsafe.Pointer(&stat)), 0, 0, 0, 0)
	if errno == 0 && mode != simKeepSize && size > stat.Size {
		_, errno = simReal(SYS_FTRUNCATE, fd, uintptr(size), 0, 0, 0, 0)
	}
	return 0, errno
}

const simOFDSetLock, simOFDSetLockWait = 37, 38

// awaitLock takes a file lock with a command that does not wait. Waiting in the kernel would stop the whole world,
// and with it the goroutine that holds the lock.
func (c *simCall) awaitLock(command int) (int, Errno) {
	const retryNs = 10e6
	c.args[1] = simArgumentOf(uintptr(command))
	for {
		if result, errno := c.real(); errno != EAGAIN && errno != EACCES {
			return result, errno
		}
		runtime.SimSleep(retryNs)
	}
}
