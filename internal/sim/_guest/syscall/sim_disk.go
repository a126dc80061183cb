package syscall

import (
	"runtime"
	"unsafe"
)

// A change to the machine's disk goes to the real file at once. Before that it is shown to the program's hook, may
// fail, and may be noted in the journal, from which the driver undoes some of what a power cut finds unsynced.
// A change that the journal misses survives, so a gap here can hide a bug but cannot invent one.

var (
	simSyncLatency = simLatency{least: 200_000, most: 2e6, tail: 20e6, tailOdds: 100}
	// C code holds up its whole process while it syncs.
	simSyncLatencyOfC = simLatency{least: 100_000, most: 500_000, tail: 500_000, tailOdds: 1}
	simSyncs          simStream
)

// ConanOnDisk, if set, is called before each change that Go code makes to the disk, with its kind. It may block.
// The path is that after Root, and is valid only until it does. A write has none.
var ConanOnDisk func(kind int, path string)

func simMyDisk() *Disk { return &simWorld.machines[simSelf].disk }

func simHasDisk() bool { return simMyDisk().Folder[0] != 0 }

// announce calls the hook, and reports whether anything else has run meanwhile. C code must not block, since it
// may hold a mutex of its own, on which another goroutine would then block the only thread.
func (c *simCall) announce(kind int64, path string) (blocked bool) {
	if ConanOnDisk == nil || c.fromC {
		return false
	}
	if kind == ChangeResize {
		kind = ChangeWrite
	}
	before := simWorld.Now
	ConanOnDisk(int(kind), path)
	return simWorld.Now != before
}

// serveDisk serves any call that is not for a socket.
func (c *simCall) serveDisk() (int, Errno) {
	if !simHasDisk() {
		return c.serveFiles()
	}
	change, ok := c.describeChange()
	if ok && c.announce(change.Kind, change.path) {
		change, ok = c.describeChange()
	}
	if !ok {
		return c.serveFiles()
	}
	disk := simMyDisk()
	if disk.Broken > 0 {
		return 0, simFail(EIO)
	}
	if disk.Full > 0 && change.needsRoom {
		// A write fills the file's last block, and only the next one fails.
		change.Length = change.fits
		if c.trap != SYS_WRITE && c.trap != SYS_PWRITE64 || change.Length <= 0 {
			return 0, simFail(ENOSPC)
		}
		c.args[2] = simArgumentOf(uintptr(change.Length))
		simFail(ENOSPC) // some programs take a short write for a failure
	}
	if !disk.Journaled {
		return c.serveFiles()
	}
	end := change.note()
	result, errno := c.serveFiles()
	if errno == 0 {
		disk.JournalSize = end
	}
	return result, errno
}

func simFail(errno Errno) Errno {
	simMyDisk().LastFailure = runtime.ConanNow()
	return errno
}

// sync serves fsync(2) and its like, for one file or for all. It takes virtual time, and skips the real sync.
func (c *simCall) sync(fd int, all bool) Errno {
	if _, errno := simReal(SYS_FCNTL, uintptr(fd), F_GETFD, 0, 0, 0, 0); errno != 0 || simIsLog(fd) {
		return errno
	}
	disk, onDisk := simMyDisk(), simHasDisk() && (all || c.isOnDisk(fd))
	var change simChange
	if onDisk {
		path, _ := simLocate(fd, nil, true)
		c.announce(ChangeSync, path)
		change.Kind, change.Offset = ChangeSyncAll, disk.JournalSize
		if disk.Journaled && !all {
			change = simSyncOf(fd)
		}
	}

	simSyncs.key = ^simSeed
	switch slow := onDisk && disk.SyncTime > 0; {
	case slow && c.fromC:
		simFreeze(disk.SyncTime)
	case slow:
		runtime.SimSleep(disk.SyncTime)
	case c.fromC:
		simWorld.Now += simSyncLatencyOfC.draw(&simSyncs)
	default:
		runtime.SimSleep(simSyncLatency.draw(&simSyncs))
	}

	if onDisk && disk.Broken > 0 {
		return simFail(EIO)
	}
	if onDisk && disk.Journaled {
		disk.JournalSize = change.note()
	}
	return 0
}

func simSyncOf(fd int) (change simChange) {
	stat, _ := simRealStat(simPathOfFD(fd), 0)
	path, _ := simLocate(fd, nil, true)
	change.Kind, change.Inode, change.Offset, change.path = ChangeSync, stat.Ino, simMyDisk().JournalSize, string([]byte(path))
	return change
}

func simRealOpen(path string, flags uintptr) (fd uintptr, ok bool) {
	fd, errno := simReal(SYS_OPEN, uintptr(simCString(path)), flags, 0o600, 0, 0, 0)
	return fd, errno == 0
}

// note writes the change after the valid part of the journal, and returns the size that makes it valid.
func (change *simChange) note() (end int64) {
	start, folder := simMyDisk().JournalSize, Root+"/"+Journals+"/"+simDecimal(simSelf)+"/"
	switch {
	case change.durable:
		// It stands in the journal as a sync, so that nothing older is undone beneath it.
		change.Kind, change.Offset = ChangeSync, start
		if change.Inode != 0 {
			change.path, _ = simLocate(_AT_FDCWD, simCString(change.file), true)
		}
	case change.Kind == ChangeWrite:
		change.SavedBytes = max(0, min(change.Length, change.OldSize-change.Offset))
	case change.Kind == ChangeResize:
		change.SavedBytes = max(0, change.OldSize-change.Offset)
	case change.Kind == ChangeRemove || change.Kind == ChangeRename:
		// A change that failed may have left a link by this name.
		kept := simCString(folder + simDecimal(int(start)))
		simReal(SYS_UNLINK, uintptr(kept), 0, 0, 0, 0, 0)
		simReal(SYS_LINK, uintptr(simCString(change.file)), uintptr(kept), 0, 0, 0, 0)
	}
	change.PathBytes, change.OtherBytes = int64(len(change.path)), int64(len(change.other))
	head := unsafe.String((*byte)(unsafe.Pointer(&change.Change)), unsafe.Sizeof(change.Change)) + change.path + change.other

	journal, ok := simRealOpen(folder+JournalName, O_WRONLY|O_CREAT)
	written, _ := simReal(SYS_PWRITE64, journal, uintptr(unsafe.Pointer(unsafe.StringData(head))), uintptr(len(head)), uintptr(start), 0, 0)
	end = start + int64(len(head))
	if !ok || int(written) != len(head) || !change.save(journal, end) {
		runtime.SimRefuse("limit", "changed a file that the journal of unsynced writes could not keep")
	}
	simReal(SYS_CLOSE, journal, 0, 0, 0, 0, 0)
	return end + change.SavedBytes
}

var simCopyBuffer [64 << 10]byte

// save copies the bytes that the change replaces to the journal.
func (change *simChange) save(journal uintptr, at int64) bool {
	if change.SavedBytes == 0 {
		return true
	}
	// The program's own descriptor may be only for writing.
	file, ok := simRealOpen(change.file, O_RDONLY)
	buffer := uintptr(unsafe.Pointer(&simCopyBuffer))
	for done := int64(0); ok && done < change.SavedBytes; done += int64(len(simCopyBuffer)) {
		size := uintptr(min(change.SavedBytes-done, int64(len(simCopyBuffer))))
		read, _ := simReal(SYS_PREAD64, file, buffer, size, uintptr(change.Offset+done), 0, 0)
		written, _ := simReal(SYS_PWRITE64, journal, buffer, size, uintptr(at+done), 0, 0)
		ok = read == size && written == size
	}
	simReal(SYS_CLOSE, file, 0, 0, 0, 0, 0)
	return ok
}
