package syscall

import (
	"internal/byteorder"
	"runtime"
	"slices"
	"unsafe"
)

// What a program learns about its files must not depend on the real clock, user or file system.

const (
	simEmptyPath = 0x1000 // AT_EMPTY_PATH
	simBlockSize = 4096
)

// The kernel stamps a changed file with the real time. The first stat afterwards replaces that with the virtual
// time, and marks it as virtual by setting the access time exactly simStampMark seconds later. The mark is on
// the file itself, so it outlasts the process, and the next real change undoes it.
const simStampMark = 100_000_000

func simStamp(modified Timespec) [2]Timespec {
	return [2]Timespec{{Sec: modified.Sec + simStampMark, Nsec: modified.Nsec}, modified}
}

// simStat serves the stat calls. The path is given both as the kernel takes it and as a string.
func simStat(dir int, rawPath unsafe.Pointer, path string, stat *Stat_t, flags int) Errno {
	if simIsRootOrAbove(path) {
		dir, path, flags = RootFD, "", simEmptyPath
	}
	if simIsHidden(path) {
		return ENOENT
	}
	var errno Errno
	if path == "" && flags&simEmptyPath != 0 {
		rawPath, flags = nil, 0
		_, errno = simReal(SYS_FSTAT, uintptr(dir), uintptr(unsafe.Pointer(stat)), 0, 0, 0, 0)
	} else {
		_, errno = simReal(SYS_NEWFSTATAT, uintptr(dir), uintptr(rawPath), uintptr(unsafe.Pointer(stat)), uintptr(flags), 0, 0)
	}
	if errno != 0 {
		return errno
	}

	if at, ok := simLastLogged(stat); ok {
		stat.Mtim = at
	} else if simStamp(stat.Mtim)[0] != stat.Atim {
		stat.Mtim = simRestamp(dir, rawPath, flags&_AT_SYMLINK_NOFOLLOW)
	}
	if stat.Mode&S_IFMT == S_IFDIR {
		stat.Size = simBlockSize
	}
	// The journal and the host keep links of their own.
	stat.Nlink = min(stat.Nlink, 1)
	stat.Atim, stat.Ctim = stat.Mtim, stat.Mtim
	stat.Uid, stat.Gid = simUser, simUser
	stat.Blksize, stat.Blocks = simBlockSize, (stat.Size+511)/512
	return 0
}

// simRestamp gives a changed file its virtual time. A file outside the world is left alone, and never seems to change.
func simRestamp(dir int, path unsafe.Pointer, noFollow int) Timespec {
	if _, inside := simLocate(dir, path, noFollow == 0); !inside {
		return Timespec{Sec: runtime.SimEpoch}
	}
	times := simStamp(simWallClock())
	simReal(SYS_UTIMENSAT, uintptr(dir), uintptr(path), uintptr(unsafe.Pointer(&times)), uintptr(noFollow), 0, 0)
	return times[1]
}

// setTimes serves utimensat(2), and marks the modification time that the program chose as virtual.
func (c *simCall) setTimes() (int, Errno) {
	const now, omit = 1<<30 - 1, 1<<30 - 2
	modified := simWallClock()
	if given := (*[2]Timespec)(c.pointer(2)); given != nil && given[1].Nsec != now {
		modified = given[1]
	}
	times := simStamp(modified)
	if modified.Nsec == omit {
		times[0] = modified
	}
	_, errno := simReal(SYS_UTIMENSAT, uintptr(c.int(0)), uintptr(c.pointer(1)), uintptr(unsafe.Pointer(&times)), uintptr(c.int(3)), 0, 0)
	return 0, errno
}

// statFileSystem describes every file system as a half-empty ext4 of 128 GiB.
func (c *simCall) statFileSystem() (int, Errno) {
	const ext4, blocks = 0xef53, 128 << 30 / simBlockSize
	if c.trap == SYS_STATFS && simIsHidden(c.path(0)) {
		return 0, ENOENT
	}
	_, errno := c.real()
	if errno == 0 {
		*(*Statfs_t)(c.pointer(1)) = Statfs_t{
			Type: ext4, Bsize: simBlockSize, Frsize: simBlockSize, Namelen: 255,
			Blocks: blocks, Bfree: blocks / 2, Bavail: blocks / 2, Files: blocks, Ffree: blocks / 2,
		}
		if stat := (*Statfs_t)(c.pointer(1)); simMyDisk().Full > 0 {
			stat.Bfree, stat.Bavail = 0, 0
		}
	}
	return 0, errno
}

// simListings has, for each directory that is being read, the entries that are still to come.
var simListings map[int][][]byte

// simListDirectory serves getdents64(2) in order of name, since each file system has an order of its own.
func simListDirectory(fd int, into []byte) (n int, errno Errno) {
	entries, begun := simListings[fd]
	if !begun {
		if entries, errno = simReadEntries(fd); errno != 0 {
			return 0, errno
		}
	}
	for ; len(entries) > 0 && n+len(entries[0]) <= len(into); entries = entries[1:] {
		n += copy(into[n:], entries[0])
	}
	if n == 0 && len(entries) > 0 {
		return 0, EINVAL
	}
	if simListings == nil {
		simListings = map[int][][]byte{}
	}
	simListings[fd] = entries
	return n, 0
}

var simEntryBuffer [8192]byte

func simReadEntries(fd int) ([][]byte, Errno) {
	const lengthAt, nameAt = unsafe.Offsetof(Dirent{}.Reclen), unsafe.Offsetof(Dirent{}.Name)
	// One growing buffer allocates the same whatever order the entries come in, if it grows by fixed steps.
	all := make([]byte, 0, len(simEntryBuffer))
	for {
		n, errno := simReal(SYS_GETDENTS64, uintptr(fd), uintptr(unsafe.Pointer(&simEntryBuffer)), uintptr(len(simEntryBuffer)), 0, 0, 0)
		if errno != 0 {
			return nil, errno
		}
		if n == 0 {
			break
		}
		if len(all)+int(n) > cap(all) {
			all = append(make([]byte, 0, 2*cap(all)), all...)
		}
		all = append(all, simEntryBuffer[:n]...)
	}
	var entries [][]byte
	for len(all) > 0 {
		length := byteorder.LEUint16(all[lengthAt:])
		entries, all = append(entries, all[:length]), all[length:]
	}
	// Names end in a zero byte and no two are equal, so the padding after them never decides.
	slices.SortFunc(entries, func(a, b []byte) int { return slices.Compare(a[nameAt:], b[nameAt:]) })
	return entries, 0
}
