package sim

import (
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A thread starts one world's processes. They inherit its settings, and are killed if it ends.
type thread chan func()

func newThread() thread {
	t := make(thread)
	go func() {
		// It is never unlocked, so that it ends with this goroutine and no other code gets those settings.
		runtime.LockOSThread()
		fixAddresses()
		avoidPreemption()
		for work := range t {
			work()
		}
	}()
	return t
}

func (t thread) do(work func()) {
	done := make(chan struct{})
	t <- func() {
		defer close(done)
		work()
	}
	<-done
}

func (t thread) end() { close(t) }

// These functions change the calling thread, so that the processes it starts inherit the change.
// A world works without them, so they ignore errors.

// fixAddresses turns off address randomization for the processes that this thread starts. Go's heap does not
// need it, but C's heap and mapped files do. Some containers forbid it, and there such addresses vary.
func fixAddresses() {
	const query, noRandomization = 0xffffffff, 0x0040000
	if current, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, query, 0, 0); errno == 0 {
		_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, current|noRandomization, 0, 0)
	}
}

// worldsOnCore counts this process's running worlds by the core that each is kept on.
var (
	worldsOnCoreMu sync.Mutex
	worldsOnCore   = map[int]int{}
)

// keepToOneCore makes handing over the turn cheap. Only one process of a world runs at a time, and waking the next
// on another core costs an interrupt and a cold cache. It prefers the core that the kernel has just chosen for us.
// The processes with the given ids move there too.
func keepToOneCore(pids ...int) (release func()) {
	var allowed unix.CPUSet
	var current uint32
	_, _, errno := unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&current)), 0, 0)
	if errno != 0 || unix.SchedGetaffinity(0, &allowed) != nil {
		return func() {}
	}
	worldsOnCoreMu.Lock()
	defer worldsOnCoreMu.Unlock()
	best := int(current)
	for core := range int(unsafe.Sizeof(allowed)) * 8 {
		if allowed.IsSet(core) && worldsOnCore[core] < worldsOnCore[best] {
			best = core
		}
	}
	var chosen unix.CPUSet
	chosen.Set(best)
	for _, pid := range append(pids, 0) {
		_ = unix.SchedSetaffinity(pid, &chosen)
	}
	worldsOnCore[best]++
	return func() {
		worldsOnCoreMu.Lock()
		defer worldsOnCoreMu.Unlock()
		worldsOnCore[best]--
		_ = unix.SchedSetaffinity(0, &allowed)
	}
}

// avoidPreemption lets a process that hands over the turn go to sleep before the next one takes its core.
func avoidPreemption() {
	if attributes, err := unix.SchedGetAttr(0, 0); err == nil && attributes.Policy == unix.SCHED_NORMAL {
		attributes.Policy = unix.SCHED_BATCH
		_ = unix.SchedSetAttr(0, attributes, 0)
	}
}
