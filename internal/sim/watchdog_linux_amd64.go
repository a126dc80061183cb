package sim

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"conan.example/conan/internal/sim/wire"
)

// The watchdog looks at the holder of the turn. It counts the processor time that the process uses, and the
// times that it finds it asleep in the kernel. Neither grows while the process waits for a core or a disk, or
// is stopped in a debugger, so a slow machine is never taken for a stuck program.

const (
	watchInterval     = 100 * time.Millisecond
	defaultSpinLimit  = 20 * time.Second
	defaultBlockLimit = 3 * time.Second
)

// An observation is what the watchdog has seen of a process since its goroutines were last all blocked.
type observation struct {
	rests      uint64
	cpuAtStart time.Duration
	asleep     time.Duration
}

// A stint is the start of a stretch over which a process's processor time is compared with the world's clock.
type stint struct{ cpu, now time.Duration }

// overloaded reports whether the process has used limit's worth of processor time while less passed on the world's clock.
// A loop that rests for microseconds never spins, yet one round of it can take a campaign's whole time.
func (s *stint) overloaded(cpu, now, limit time.Duration) bool {
	if cpu-s.cpu <= limit {
		return false
	}
	passed := now - s.now
	*s = stint{cpu, now}
	return passed < limit
}

func (h *host) watch() *Refusal {
	// Timers keep a world running while its driver waits for something that will never happen.
	if h.TimeLimit > 0 && time.Duration(atomic.LoadInt64(&h.board.Now)-wire.Dawn) > h.TimeLimit {
		return &Refusal{0, Limit, fmt.Sprintf("had not finished after %v of virtual time", h.TimeLimit)}
	}
	machine := int(atomic.LoadUint32(&h.board.Holder) % wire.Seats)
	p, seat := h.processes[machine], &h.board.Seats[machine]
	turns := atomic.LoadUint64(&h.board.Turns)
	if p == nil || p.buried || atomic.LoadUint32(&seat.Waiting) != 0 {
		return nil
	}
	state, ok := readProcessState(p.Pid)
	if !ok || atomic.LoadUint64(&h.board.Turns) != turns {
		return nil
	}
	seen := &p.watched
	if rests := atomic.LoadUint64(&seat.Rests); rests != seen.rests || seen.cpuAtStart == 0 {
		*seen = observation{rests: rests, cpuAtStart: state.cpu + 1}
	}
	if state.asleep {
		seen.asleep += watchInterval
	}
	switch spinLimit := cmp.Or(h.SpinLimit, defaultSpinLimit); {
	case state.threads > 1:
		return &Refusal{machine, Thread, "started a thread"}
	case state.cpu-seen.cpuAtStart > spinLimit:
		return &Refusal{machine, Spin, fmt.Sprintf("spun: it used %v of processor time without waiting for anything", spinLimit)}
	// A process that has not rested for most of the stint may yet turn out to spin, which says more.
	case state.cpu-seen.cpuAtStart < spinLimit/2 && p.stint.overloaded(state.cpu, time.Duration(atomic.LoadInt64(&h.board.Now)), spinLimit):
		return &Refusal{machine, Busy, fmt.Sprintf("was too busy to simulate: it used %v of processor time while less virtual time passed", spinLimit)}
	case seen.asleep > cmp.Or(h.BlockLimit, defaultBlockLimit):
		return &Refusal{machine, Blocked, "blocked in " + currentCall(p.Pid)}
	}
	return nil
}

type processState struct {
	asleep  bool
	cpu     time.Duration
	threads int
}

func readProcessState(pid int) (state processState, ok bool) {
	// Places after the command's name, and the unit of time, in proc_pid_stat(5).
	const stateAt, userTimeAt, systemTimeAt, threadsAt, tick = 0, 11, 12, 17, 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if err != nil || len(fields) <= threadsAt {
		return state, false
	}
	number := func(at int) int {
		n, _ := strconv.Atoi(fields[at])
		return n
	}
	return processState{
		asleep:  fields[stateAt] == "S",
		cpu:     time.Duration(number(userTimeAt)+number(systemTimeAt)) * tick,
		threads: number(threadsAt),
	}, true
}

var blockingCalls = map[int]string{
	unix.SYS_READ: "read", unix.SYS_WRITE: "write", unix.SYS_OPENAT: "open", unix.SYS_FLOCK: "flock", unix.SYS_FCNTL: "fcntl",
	unix.SYS_FUTEX: "futex", unix.SYS_PAUSE: "pause", unix.SYS_POLL: "poll", unix.SYS_PSELECT6: "select",
	unix.SYS_EPOLL_WAIT: "epoll_wait", unix.SYS_CLOCK_NANOSLEEP: "clock_nanosleep", unix.SYS_WAIT4: "wait",
}

// currentCall names the system call that a process is in, if the kernel will tell.
func currentCall(pid int) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/syscall", pid))
	first, _, _ := strings.Cut(string(text), " ")
	number, err := strconv.Atoi(first)
	if err != nil {
		return "a real system call"
	}
	return "the real system call " + cmp.Or(blockingCalls[number], first)
}
