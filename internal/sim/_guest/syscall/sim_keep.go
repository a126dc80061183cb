package syscall

import (
	"sync/atomic"
	"unsafe"
)

// At a stop the host can keep every process as it is, and have it fork a copy for each branch. That works because
// a process has one thread. Nothing here allocates or grows the stack, so a copy runs as its original would have.

//go:nosplit
func simRingHost() {
	one := uint64(1)
	simReal(SYS_WRITE, BellFD, uintptr(unsafe.Pointer(&one)), 8, 0, 0, 0)
}

// simBeKept returns in each copy that the host asks for, and at last in the kept process itself.
//
//go:nosplit
func simBeKept() {
	const futexWait = 0
	keeping := &simWorld.Keeping
	orders := &keeping.Orders[simSelf]
	seen := atomic.LoadUint32(orders)
	host, _ := simReal(SYS_GETPPID, 0, 0, 0, 0, 0, 0)
	for simReport(0); ; {
		for atomic.LoadUint32(orders) == seen {
			simReal(SYS_FUTEX, uintptr(unsafe.Pointer(orders)), futexWait, uintptr(seen), 0, 0, 0)
		}
		seen++
		simSetLocks(false)
		if keeping.Copy {
			// The copy is the host's child, like any other process of the world.
			pid, errno := simReal(SYS_CLONE, CLONE_PARENT|uintptr(SIGCHLD), 0, 0, 0, 0, 0)
			if errno != 0 {
				simReport(errno)
			}
			if pid != 0 {
				continue
			}
			simReal(SYS_PRCTL, PR_SET_PDEATHSIG, uintptr(SIGKILL), 0, 0, 0, 0)
			if parent, _ := simReal(SYS_GETPPID, 0, 0, 0, 0, 0, 0); parent != host {
				simReal(SYS_EXIT_GROUP, 2, 0, 0, 0, 0, 0)
			}
		}
		errno := simReopenFiles()
		if errno == 0 {
			errno = simSetLocks(true)
		}
		simReport(errno)
		return
	}
}

//go:nosplit
func simReport(errno Errno) {
	pid, _ := simReal(SYS_GETPID, 0, 0, 0, 0, 0, 0)
	simWorld.Keeping.Pid, simWorld.Keeping.Errno = uint32(pid), uint32(errno)
	atomic.StoreUint32(&simWorld.Keeping.Done, 1)
	simRingHost()
}

//go:nosplit
func simReopenFiles() Errno {
	for i := range simWorld.Keeping.FileCount {
		file := &simWorld.Keeping.Files[i%uint32(len(simWorld.Keeping.Files))]
		fresh, errno := simReal(SYS_OPEN, uintptr(unsafe.Pointer(&file.Path)), uintptr(file.Flags), 0, 0, 0, 0)
		if errno != 0 {
			return errno
		}
		if file.FD < 0 {
			simReal(SYS_FCHDIR, fresh, 0, 0, 0, 0, 0)
		} else {
			simReal(SYS_LSEEK, fresh, uintptr(file.Position), 0, 0, 0, 0)
			simReal(SYS_DUP3, fresh, uintptr(file.FD), uintptr(file.Flags&O_CLOEXEC), 0, 0, 0)
		}
		simReal(SYS_CLOSE, fresh, 0, 0, 0, 0, 0)
	}
	return 0
}

// simSetLocks takes the locks that the process had at the stop, or lets them go.
//
//go:nosplit
func simSetLocks(held bool) (errno Errno) {
	for i := uint32(0); i < simWorld.Keeping.LockCount && errno == 0; i++ {
		lock := &simWorld.Keeping.Locks[i%uint32(len(simWorld.Keeping.Locks))]
		whole, part := uintptr(LOCK_UN), Flock_t{Type: F_UNLCK, Start: lock.Start, Len: lock.Length}
		if held && lock.Exclusive {
			whole, part.Type = LOCK_EX, F_WRLCK
		} else if held {
			whole, part.Type = LOCK_SH, F_RDLCK
		}
		if lock.Command == 0 {
			_, errno = simReal(SYS_FLOCK, uintptr(lock.FD), whole|LOCK_NB, 0, 0, 0, 0)
		} else {
			_, errno = simReal(SYS_FCNTL, uintptr(lock.FD), uintptr(lock.Command), uintptr(unsafe.Pointer(&part)), 0, 0, 0)
		}
	}
	return errno
}
