package syscall

import (
	"runtime"
	"unsafe"
)

// A process gets the same answers about its machine wherever it runs.

const (
	simFirstPID = 1000
	simUser     = 1000
	simRAM      = 16 << 30
)

// SimHost returns this machine's host name and address.
func SimHost() (name string, ip [4]byte) {
	if simSelf == 0 {
		return "driver", simIPOf(0)
	}
	return "n" + simDecimal(simSelf), simIPOf(simSelf)
}

// simResetInheritance undoes what the process may have inherited from the user's shell.
func simResetInheritance() {
	simReal(SYS_UMASK, 0o022, 0, 0, 0, 0, 0)

	var files Rlimit
	simReal(SYS_GETRLIMIT, RLIMIT_NOFILE, uintptr(unsafe.Pointer(&files)), 0, 0, 0, 0)
	files.Cur = min(files.Max, runtime.SimMaxFiles)
	simReal(SYS_SETRLIMIT, RLIMIT_NOFILE, uintptr(unsafe.Pointer(&files)), 0, 0, 0, 0)

	stray := uintptr(BellFD + 1)
	if simSelf == 0 {
		stray = OutputFD + 1
	}
	if _, errno := simReal(simSysCloseRange, stray, 1<<31, 0, 0, 0, 0); errno != 0 {
		for ; stray < 1024; stray++ {
			simReal(SYS_CLOSE, stray, 0, 0, 0, 0, 0)
		}
	}
}

// simSyscallNoError stands in for the assembly function by which package syscall asks for ids.
func simSyscallNoError(trap, a1, a2, a3 uintptr) (r1, r2 uintptr) {
	r1, r2, _ = simSyscall(trap, a1, a2, a3, 0, 0, 0)
	return r1, r2
}

func simWallClock() Timespec { return NsecToTimespec(runtime.SimWall()) }

// simTrueWallClock is the driver's, which no fault changes.
func simTrueWallClock() Timespec { return NsecToTimespec(runtime.SimEpoch*1e9 + simWorld.Now) }

func simGettimeofday(tv *Timeval) Errno {
	now := simWallClock()
	*tv = Timeval{Sec: now.Sec, Usec: now.Nsec / 1000}
	return 0
}

func simFillWithEntropy(buffer []byte) int {
	for i := range buffer {
		buffer[i] = byte(runtime.SimEntropy())
	}
	return len(buffer)
}

func (c *simCall) serveMachine() (int, Errno) {
	switch c.trap {
	case SYS_GETPID, SYS_GETTID, SYS_GETPGRP, SYS_GETPGID:
		return simFirstPID + simSelf, 0
	case SYS_GETPPID:
		return 1, 0
	case SYS_GETUID, SYS_GETEUID, SYS_GETGID, SYS_GETEGID:
		return simUser, 0
	case SYS_GETGROUPS:
	case SYS_KILL:
		return 0, simKill(c.int(0), c.int(1))
	case SYS_TKILL, SYS_TGKILL:
		return 0, ESRCH
	case SYS_UNAME:
		simUname((*Utsname)(c.pointer(0)))
	case SYS_SYSINFO:
		*(*Sysinfo_t)(c.pointer(0)) = Sysinfo_t{Uptime: simWorld.Now / 1e9, Totalram: simRAM, Freeram: simRAM / 2, Procs: 1, Unit: 1}
	case SYS_GETRUSAGE:
		*(*Rusage)(c.pointer(1)) = Rusage{}
	case SYS_GETRLIMIT:
		simLimit(c.int(0), (*Rlimit)(c.pointer(1)))
	case SYS_PRLIMIT64:
		simLimit(c.int(1), (*Rlimit)(c.pointer(3)))
	case SYS_SETRLIMIT, SYS_MLOCK, SYS_MUNLOCK, SYS_MLOCKALL, SYS_MUNLOCKALL:
		// Whether these succeed depends on the user, and a simulated program cannot tell that they did nothing.
	case SYS_SCHED_GETAFFINITY, SYS_SCHED_SETAFFINITY, simSysGetcpu, SYS_TIMES:
		return 0, ENOSYS
	case simSysGetrandom:
		return simFillWithEntropy(c.bytes(0)), 0
	case SYS_GETTIMEOFDAY:
		return 0, simGettimeofday((*Timeval)(c.pointer(0)))
	case SYS_CLOCK_GETTIME:
		*(*Timespec)(c.pointer(1)) = simReadClock(c.int(0))
	case SYS_NANOSLEEP:
		runtime.SimSleep((*Timespec)(c.pointer(0)).Nano())
	case SYS_CLOCK_NANOSLEEP:
		const absolute = 1
		ns := (*Timespec)(c.pointer(2)).Nano()
		if c.int(1)&absolute != 0 {
			ns -= TimespecToNsec(simReadClock(c.int(0)))
		}
		runtime.SimSleep(ns)
	default:
		return c.real()
	}
	return 0, 0
}

func simReadClock(clock int) Timespec {
	const realTime, coarseRealTime = 0, 5
	if clock == realTime || clock == coarseRealTime {
		return simWallClock()
	}
	return NsecToTimespec(runtime.SimMonotonic())
}

// simKill lets a process signal itself. Its machine has no other processes.
func simKill(pid, signal int) Errno {
	if self := simFirstPID + simSelf; pid != 0 && pid != self && pid != -self {
		return ESRCH
	}
	if signal == 0 || runtime.SimSignal(uint32(signal)) {
		return 0
	}
	realPID, _ := simReal(SYS_GETPID, 0, 0, 0, 0, 0, 0)
	_, errno := simReal(SYS_KILL, realPID, uintptr(signal), 0, 0, 0, 0)
	return errno
}

func simUname(u *Utsname) {
	set := func(field *[65]int8, text string) {
		for i := range len(text) {
			field[i] = int8(text[i])
		}
	}
	*u = Utsname{}
	name, _ := SimHost()
	set(&u.Sysname, "Linux")
	set(&u.Nodename, name)
	set(&u.Release, "6.1.0")
	set(&u.Machine, "x86_64")
}

func simLimit(resource int, limit *Rlimit) {
	if limit == nil {
		return
	}
	*limit = Rlimit{Cur: ^uint64(0), Max: ^uint64(0)}
	if resource == RLIMIT_NOFILE {
		*limit = Rlimit{Cur: runtime.SimMaxFiles, Max: runtime.SimMaxFiles}
	}
}
