package sim

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"conan.example/conan/internal/sim/snapshot"
	"conan.example/conan/internal/sim/wire"
)

// An order takes milliseconds. This is for a copy that is killed before it can answer.
const orderPatience = time.Minute

// A keptWorld is a world at a stop, whose processes wait to be copied, with all else that a branch can change.
type keptWorld struct {
	processes []*keptProcess
	starts    [wire.Seats]uint64
	memory    *snapshot.Content
	folder    *snapshot.Folder
	// used says that a branch has run since they were saved.
	used bool
}

type keptProcess struct {
	*process
	openFiles
}

// keep takes the processes of a stopped world out of it.
func (h *host) keep(stash string) (err error) {
	h.kept = &keptWorld{starts: h.starts}
	var removed []string
	for machine, p := range h.processes {
		if p == nil || p.buried {
			continue
		}
		atomic.StoreUint32(&h.board.Keeping.Wanted, uint32(machine+1))
		h.ring(machine)
		if err := h.awaitDone(); err != nil {
			return err
		}
		kept := &keptProcess{process: p}
		h.kept.processes, h.processes[machine] = append(h.kept.processes, kept), nil
		if kept.openFiles, err = readOpenFiles(p); err != nil {
			return err
		}
		removed = append(removed, kept.removed...)
	}
	if h.kept.memory, err = snapshot.SaveContent(h.memory, int64(unsafe.Offsetof(wire.Board{}.Holder))); err == nil {
		h.kept.folder, err = snapshot.SaveFolder(h.Dir, stash, removed)
	}
	return err
}

func (h *host) keptPids() (pids []int) {
	if h.kept != nil {
		for _, p := range h.kept.processes {
			pids = append(pids, p.Pid)
		}
	}
	return pids
}

// dropKept ends a kept world, once no copy of it runs.
func (h *host) dropKept() {
	if h.kept == nil {
		return
	}
	for _, p := range h.kept.processes {
		h.processes[p.machine] = p.process
	}
	if h.killAll(); h.kept.folder != nil {
		_ = h.kept.folder.Close()
	}
}

// awaitDone waits until a process has carried out an order.
func (h *host) awaitDone() error {
	keeping := &h.board.Keeping
	for !atomic.CompareAndSwapUint32(&keeping.Done, 1, 0) {
		select {
		case <-h.bell:
		case p := <-h.exits:
			h.bury(p)
			return fmt.Errorf("the process of machine %d ended with %s", p.machine, p.state)
		case <-time.After(orderPatience):
			return errors.New("a process did not answer")
		}
	}
	if keeping.Errno != 0 {
		return syscall.Errno(keeping.Errno)
	}
	return nil
}

// revive puts the kept world back as it was at its stop: with copies of its processes, or else with themselves, which ends the keeping.
func (h *host) revive(copies bool) error {
	kept, keeping := h.kept, &h.board.Keeping
	if kept.used {
		_, err := h.output.Seek(0, 0)
		if err = errors.Join(err, h.output.Truncate(0), kept.memory.Restore(), kept.folder.Restore()); err != nil {
			return err
		}
	}
	h.starts, h.processes, kept.used = kept.starts, [wire.Seats]*process{}, true
	for _, p := range kept.processes {
		keeping.Copy, keeping.FileCount, keeping.LockCount = copies, uint32(copy(keeping.Files[:], p.files)), uint32(copy(keeping.Locks[:], p.locks))
		keeping.Pid = 0
		atomic.AddUint32(&keeping.Orders[p.machine], 1)
		wake(&keeping.Orders[p.machine])
		err := h.awaitDone()
		if pid := int(keeping.Pid); pid == p.Pid && !copies {
			h.processes[p.machine] = p.process
		} else if pid != p.Pid && pid != 0 {
			copied, _ := os.FindProcess(pid) // it cannot fail on Unix
			h.adopt(p.machine, copied)
		}
		if err != nil {
			return err
		}
	}
	if copies {
		return nil
	}
	h.kept = nil
	return kept.folder.Close()
}
