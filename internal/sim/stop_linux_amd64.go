package sim

import (
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

func (h *host) hangBell() error {
	fd, err := unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	if err != nil {
		return os.NewSyscallError("eventfd", err)
	}
	h.bellFile = os.NewFile(uintptr(fd), "bell")
	h.closeLater(h.bellFile)
	go func() {
		for count := make([]byte, 8); ; {
			if _, err := h.bellFile.Read(count); err != nil {
				return
			}
			select {
			case h.bell <- struct{}{}:
			default:
			}
		}
	}()
	return nil
}

// planStop sets the stop at the next amendment, if there is one.
func (h *host) planStop() {
	if h.board.Stop.After = 0; len(h.Amendments) > 0 {
		h.board.Stop.After = int64(h.Amendments[0].After)
	}
}

// amend gives a stopped world its next amendment, and lets it go on.
func (h *host) amend() {
	stop := &h.board.Stop
	h.board.Now, stop.Amended = max(h.board.Now, stop.Origin+stop.After), true
	h.amendment, h.Amendments = h.Amendments[0].Input, h.Amendments[1:]
	h.planStop()
	h.goOn()
}

// goOn gives the turn back to the machine that met the stop.
func (h *host) goOn() {
	machine := h.board.Stop.Machine
	atomic.StoreUint32(&h.board.Holder, machine)
	h.ring(int(machine))
}

// ring makes a machine's process look at the board, if it waits for its turn.
func (h *host) ring(machine int) {
	bell := &h.board.Seats[machine].Bell
	atomic.AddUint32(bell, 1)
	wake(bell)
}
