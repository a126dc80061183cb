package sim

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

// callDebugger hands a process that waits for the debugger to it, once that has finished with the one before.
func (h *host) callDebugger() {
	halt := &h.board.Halt
	if h.detached != nil || atomic.LoadUint32(&halt.Waiting) == 0 {
		return
	}
	release := sync.OnceFunc(func() {
		atomic.StoreUint32(&halt.Waiting, 0)
		wake(&halt.Waiting)
	})
	if atomic.LoadUint32(&halt.Machine) == 0 {
		release() // it began to wait before the debugger had said that it wants no more
		return
	}
	pid, detached := h.processes[h.Debugger.Machine].Pid, make(chan bool, 1)
	h.detached = detached
	go func() {
		again := h.Debugger.Attach(pid, release)
		release()
		detached <- again
	}()
}

func (h *host) afterDebugger(again bool) {
	if h.detached = nil; !again {
		atomic.StoreUint32(&h.board.Halt.Machine, 0)
	}
}

// wake wakes whoever waits on a futex in the shared memory.
func wake(futex *uint32) {
	const futexWake = 1
	_, _, _ = unix.Syscall(unix.SYS_FUTEX, uintptr(unsafe.Pointer(futex)), futexWake, math.MaxInt32)
}
