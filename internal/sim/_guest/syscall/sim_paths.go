package syscall

import (
	"internal/stringslite"
	"unsafe"
)

// A process never learns where its world's folder really is, nor sees the files that describe the real machine.

const simExecutable = "/proc/self/exe"

// simHiddenFolders describe the real machine: its cores, limits, users, time zone and so on.
var simHiddenFolders = [...]string{"/proc", "/sys", "/etc", "/run", "/var/run", "/usr/share/mime", "/usr/local/share/mime"}

func simIsUnder(path, folder string) bool {
	rest, ok := stringslite.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/')
}

// simIsRootOrAbove picks the paths that look like plain directories, so that resolving links does not reveal the real path.
func simIsRootOrAbove(path string) bool { return path != "" && simIsUnder(Root, path) }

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

// simRealPaths holds real paths outside the heap, where their lengths cannot change what is allocated.
var simRealPaths struct{ root, other [PathMax]byte }

var simRealRoot string

// simRealPathOf returns the real path of an open file, in the given buffer, or "" if it has none.
func simRealPathOf(fd uintptr, buffer *[PathMax]byte) string {
	const folder = "/proc/self/fd/"
	var link [len(folder) + 8]byte
	end := copy(link[:], folder)
	for unit := uintptr(10_000); unit > 0; unit /= 10 {
		if fd >= unit || unit == 1 {
			link[end] = byte('0' + fd/unit%10)
			end++
		}
	}
	n, errno := simReal(SYS_READLINK, uintptr(unsafe.Pointer(&link)), uintptr(unsafe.Pointer(buffer)), PathMax, 0, 0, 0)
	if errno != 0 {
		return ""
	}
	return unsafe.String(&buffer[0], n)
}

// simLocate says whether a file is inside the world's folder, and if so its path after that folder's, which is
// valid until the next call. The file is given as to openat(2), or by dir alone if path is nil.
func simLocate(dir int, path unsafe.Pointer, followLink bool) (rest string, inside bool) {
	fd := uintptr(dir)
	if path != nil {
		const pathOnly = 0x200000 // O_PATH
		flags, errno := uintptr(pathOnly), Errno(0)
		if !followLink {
			flags |= O_NOFOLLOW
		}
		if fd, errno = simReal(SYS_OPENAT, fd, uintptr(path), flags, 0, 0, 0); errno != 0 {
			return "", false
		}
	}
	if simRealRoot == "" {
		simRealRoot = simRealPathOf(RootFD, &simRealPaths.root)
	}
	root, real := simRealRoot, simRealPathOf(fd, &simRealPaths.other)
	if path != nil {
		simReal(SYS_CLOSE, fd, 0, 0, 0, 0, 0)
	}
	if root == "" || !simIsUnder(real, root) {
		return "", false
	}
	return real[len(root):], true
}

func (c *simCall) workingDirectory() (int, Errno) {
	rest, inside := simLocate(_AT_FDCWD, unsafe.Pointer(unsafe.StringData(".\x00")), true)
	if !inside {
		return c.real()
	}
	path := Root + rest + "\x00"
	if len(path) > c.int(1) {
		return 0, ERANGE
	}
	return copy(c.bytes(0), path), 0
}
