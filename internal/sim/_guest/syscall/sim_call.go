package syscall

import (
	"internal/runtime/syscall/linux"
	"runtime"
	"unsafe"
)

// Every system call of package syscall and golang.org/x/sys/unix comes through here. It is answered by the
// simulation, passed to the real kernel, or refused.

// The calls that package syscall has no number for.
const (
	simSysSyncfs        = 306
	simSysGetcpu        = 309
	simSysGetrandom     = 318
	simSysExecveat      = 322
	simSysCopyFileRange = 326
	simSysStatx         = 332
	simSysIOUringSetup  = 425
	simSysPidfdOpen     = 434
	simSysClone3        = 435
	simSysCloseRange    = 436
	simSysOpenat2       = 437
	simSysFaccessat2    = 439
	simSysEpollPwait2   = 441
)

// A simArgument is a number or an address. Callers pass addresses of their stack as plain integers, and
// serving a call can move the stack, so anything that may be an address is kept where the runtime will adjust it.
// Small numbers are kept apart, because the runtime takes them for corrupt pointers.
type simArgument struct {
	small   uintptr
	address unsafe.Pointer
}

//go:nosplit
func simArgumentOf(value uintptr) simArgument {
	if value < 4096 {
		return simArgument{small: value}
	}
	return simArgument{address: unsafe.Pointer(value)}
}

//go:nosplit
func (a simArgument) value() uintptr { return a.small + uintptr(a.address) }

type simCall struct {
	trap uintptr
	args [6]simArgument
	// fromC says that C code made it, through one of the functions in runtime/cgo/gcc_sim.c.
	fromC bool
}

func (c *simCall) int(i int) int                { return int(c.args[i].value()) }
func (c *simCall) pointer(i int) unsafe.Pointer { return c.args[i].address }

// bytes returns the buffer that argument i points to, whose length is the next argument.
func (c *simCall) bytes(i int) []byte { return unsafe.Slice((*byte)(c.pointer(i)), c.int(i+1)) }

// path returns the string that argument i points to. It is valid only during the call.
func (c *simCall) path(i int) string {
	start, n := c.pointer(i), 0
	for start != nil && *(*byte)(unsafe.Add(start, n)) != 0 {
		n++
	}
	return unsafe.String((*byte)(start), n)
}

// real passes the call to the kernel.
//
//go:nosplit
func (c *simCall) real() (int, Errno) {
	a := &c.args
	result, errno := simReal(c.trap, a[0].value(), a[1].value(), a[2].value(), a[3].value(), a[4].value(), a[5].value())
	return int(result), errno
}

// simReal makes a real system call. The scheduler is not told, since no other thread could take over.
//
//go:uintptrkeepalive
//go:nosplit
func simReal(trap, a1, a2, a3, a4, a5, a6 uintptr) (uintptr, Errno) {
	result, _, errno := linux.Syscall6(trap, a1, a2, a3, a4, a5, a6)
	return result, Errno(errno)
}

//go:nosplit
func simSyscall(trap, a1, a2, a3, a4, a5, a6 uintptr) (r1, r2 uintptr, err Errno) {
	var c simCall
	c.trap = trap
	c.args[0], c.args[1], c.args[2] = simArgumentOf(a1), simArgumentOf(a2), simArgumentOf(a3)
	c.args[3], c.args[4], c.args[5] = simArgumentOf(a4), simArgumentOf(a5), simArgumentOf(a6)
	result, errno := c.serve()
	if errno != 0 {
		return ^uintptr(0), 0, errno
	}
	return uintptr(result), 0, 0
}

func (c *simCall) serve() (int, Errno) {
	switch c.trap {
	case SYS_READ, SYS_WRITE, SYS_READV, SYS_WRITEV, SYS_CLOSE, SYS_FCNTL, SYS_DUP, SYS_DUP2, SYS_DUP3, SYS_IOCTL,
		SYS_BIND, SYS_LISTEN, SYS_CONNECT, SYS_ACCEPT, SYS_ACCEPT4, SYS_SHUTDOWN, SYS_GETSOCKNAME, SYS_GETPEERNAME,
		SYS_SETSOCKOPT, SYS_GETSOCKOPT, SYS_SENDTO, SYS_RECVFROM, SYS_SENDMSG, SYS_RECVMSG:
		if fd := uint(c.int(0)); fd < runtime.SimMaxFiles && simSockets[fd] != nil {
			return simSockets[fd].serve(c)
		}
	case SYS_SOCKET:
		return simSocketCall(c.int(0), c.int(1), c.int(2))
	case SYS_SOCKETPAIR:
		runtime.SimRefuse("socket", "opened a socket pair")
	case SYS_FORK, SYS_VFORK, SYS_CLONE, simSysClone3, SYS_EXECVE, simSysExecveat:
		runtime.SimRefuse("child", "called fork or exec")
	case SYS_POLL, SYS_PPOLL, SYS_SELECT, SYS_PSELECT6, SYS_EPOLL_WAIT, SYS_EPOLL_PWAIT, simSysEpollPwait2:
		runtime.SimRefuse("blocked", "waited in poll, select or epoll, outside Go's own poller")
	case SYS_SENDFILE, SYS_SPLICE, simSysCopyFileRange:
		// Package os and package net then copy with read and write.
		return 0, EINVAL
	case simSysStatx, simSysOpenat2, simSysIOUringSetup, simSysPidfdOpen:
		// Older kernels lack these too, so their callers have another way.
		return 0, ENOSYS
	}
	return c.serveDisk()
}

// simServeC serves a call about files. Its first word is the call's number, and becomes the result or minus the error.
func simServeC(words *[5]uintptr) {
	c := simCall{trap: words[0], fromC: true}
	for i, word := range words[1:] {
		c.args[i] = simArgumentOf(word)
	}
	result, errno := c.serveDisk()
	if words[0] = uintptr(result); errno != 0 {
		words[0] = -uintptr(errno)
	}
}

func simDecimal(n int) string {
	digit := string(rune('0' + n%10))
	if n < 10 {
		return digit
	}
	return simDecimal(n/10) + digit
}
