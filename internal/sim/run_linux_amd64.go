package sim

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"conan.example/conan/internal/sim/wire"
)

const maxDriverLog = 64 << 10

// A host is the real side of a world. It starts and ends the processes, and never takes a turn.
type host struct {
	World
	board        *wire.Board
	memory, root *os.File
	log, output  *os.File
	requests     chan wire.Request
	replies      *os.File
	// bell is rung by the processes, through bellFile.
	bell     chan struct{}
	bellFile *os.File
	// amendment is the input of the latest one. World.Amendments has those still to come.
	amendment []byte
	kept      *keptWorld

	processes [wire.Seats]*process
	starts    [wire.Seats]uint64
	exits     chan *process

	// detached gets what the debugger returns. It is nil while none runs.
	detached chan bool

	cleanups []func()
}

// Run runs a world until its driver returns. No process is left when Run returns, or if the caller is killed.
// The error may be a *Refusal, a *DriverError, an *UnsupportedError or the context's.
func Run(ctx context.Context, world World) (result *Result, err error) {
	h, thread := newHost(world), newThread()
	defer thread.end()
	thread.do(func() {
		defer keepToOneCore()()
		defer h.close()
		if err = h.open(); err == nil {
			result, err = h.serve(ctx, 0)
		}
	})
	return result, err
}

func newHost(world World) *host {
	return &host{World: world, requests: make(chan wire.Request), exits: make(chan *process), bell: make(chan struct{}, 1)}
}

func (h *host) open() (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("starting a simulated world: %w", err)
		}
	}()
	if h.Dir, err = filepath.Abs(h.Dir); err != nil {
		return err
	}
	if h.root, err = os.Open(h.Dir); err != nil {
		return err
	}
	h.closeLater(h.root)
	if err := os.MkdirAll(filepath.Join(h.Dir, tempFolder), 0o700); err != nil {
		return err
	}
	if err := errors.Join(h.shareMemory(), h.hangBell()); err != nil {
		return err
	}
	h.planStop()
	return h.startDriver()
}

func (h *host) closeLater(file *os.File) { h.cleanups = append(h.cleanups, func() { file.Close() }) }

func (h *host) close() {
	h.killAll()
	h.dropKept()
	if h.detached != nil {
		<-h.detached // it may still touch the board
	}
	for _, cleanup := range h.cleanups {
		cleanup()
	}
}

// memoryFile makes a file without a name, which is gone when the last process that has it open is.
func (h *host) memoryFile(purpose string) (*os.File, error) {
	fd, err := unix.MemfdCreate("conan-"+purpose, unix.MFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("memfd_create", err)
	}
	file := os.NewFile(uintptr(fd), purpose)
	h.closeLater(file)
	return file, nil
}

func (h *host) shareMemory() (err error) {
	if h.memory, err = h.memoryFile("world"); err != nil {
		return err
	}
	if err := h.memory.Truncate(wire.MemorySize); err != nil {
		return err
	}
	mapped, err := unix.Mmap(int(h.memory.Fd()), 0, int(unsafe.Sizeof(wire.Board{})), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return os.NewSyscallError("mmap", err)
	}
	h.cleanups = append(h.cleanups, func() { _ = unix.Munmap(mapped) })
	h.board = (*wire.Board)(unsafe.Pointer(&mapped[0]))
	h.board.Seed, h.board.Now = h.Seed, wire.Dawn
	h.board.Retransmit = int64(cmp.Or(h.Retransmit, 200*time.Millisecond))
	if d := h.Debugger; d != nil {
		h.board.Halt = wire.Halt{Machine: uint32(d.Machine), From: max(0, d.From.Sub(time.Unix(wire.Epoch, 0)).Nanoseconds())}
	}
	return nil
}

func (h *host) startDriver() (err error) {
	var input *os.File
	for purpose, file := range map[string]**os.File{"input": &input, "output": &h.output, "log": &h.log} {
		if *file, err = h.memoryFile(purpose); err != nil {
			return err
		}
	}
	if _, err := input.WriteAt(h.Input, 0); err != nil {
		return err
	}
	// The driver reads and writes its end in blocking mode, and keeps the turn while it waits for a reply.
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socketpair", err)
	}
	ours, theirs := os.NewFile(uintptr(ends[0]), "driver"), os.NewFile(uintptr(ends[1]), "host")
	defer theirs.Close()
	h.closeLater(ours)
	h.replies = ours

	cmd, err := h.command(0, h.Driver, []string{"driver"}, nil)
	if err != nil {
		return err
	}
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = h.Dir, input, h.log, h.log
	cmd.ExtraFiles = append(cmd.ExtraFiles, theirs, h.output)
	if err := h.launch(0, cmd); err != nil {
		return err
	}
	closed := make(chan struct{})
	h.cleanups = append(h.cleanups, func() { close(closed) })
	go h.readRequests(ours, closed)
	return nil
}

func (h *host) readRequests(from io.Reader, closed <-chan struct{}) {
	for decoder := json.NewDecoder(from); ; {
		var request wire.Request
		if decoder.Decode(&request) != nil {
			return
		}
		select {
		case h.requests <- request:
		case <-closed:
			return
		}
	}
}

// serve runs the world until the driver ends. At a stop with at most "left" amendments to come, it returns nil and leaves the world stopped.
func (h *host) serve(ctx context.Context, left int) (*Result, error) {
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	for {
		if atomic.LoadUint32(&h.board.Holder) == wire.HostSeat {
			if len(h.Amendments) <= left {
				return nil, nil
			}
			h.amend()
		}
		select {
		case <-h.bell:
		case <-ctx.Done():
			return nil, ctx.Err()
		case again := <-h.detached:
			h.afterDebugger(again)
		case <-ticker.C:
			h.callDebugger()
			if refusal := h.watch(); refusal != nil {
				return nil, refusal
			}
		case request := <-h.requests:
			h.answer(request)
		case p := <-h.exits:
			if h.processes[p.machine] != p {
				// Something outside has killed a kept process. The seat is that of its copy, which is still running.
				p.buried = true
				return nil, ErrNoBranch
			}
			refusal := h.refusal() // before the turn is taken from the process that left it
			h.bury(p)
			if refusal != nil {
				return nil, refusal
			}
		}
		if driver := h.processes[0]; driver.buried {
			return h.finish(driver.state)
		}
	}
}

func (h *host) answer(request wire.Request) {
	h.processes[0].watched.asleep = 0
	var reply wire.Reply
	if request.Amendment {
		reply.Amendment = h.amendment
	} else if request.Machine < 1 || request.Machine >= wire.Seats {
		reply.Error = fmt.Sprintf("machines are numbered from 1 to %d", wire.Seats-1)
	} else if request.Kill {
		h.kill(request.Machine)
	} else if err := h.start(request); err != nil {
		// A real path in the message would make the run depend on it.
		var withPath *os.PathError
		if errors.As(err, &withPath) {
			err = fmt.Errorf("%s: %w", withPath.Op, withPath.Err)
		}
		reply.Error = err.Error()
	}
	// This fails only if the driver has ended, which serve is about to learn.
	_ = json.NewEncoder(h.replies).Encode(reply)
}

// refusal returns what a process left on the board before it ended, if anything.
func (h *host) refusal() *Refusal {
	text, _, _ := bytes.Cut(h.board.Refusal[:], []byte{0})
	kind, what, ok := strings.Cut(string(text), ": ")
	if !ok {
		return nil
	}
	return &Refusal{Machine: int(atomic.LoadUint32(&h.board.Holder)), Kind: Kind(kind), What: what}
}

func (h *host) finish(driver *os.ProcessState) (*Result, error) {
	h.killAll()
	if !driver.Success() {
		log, _ := readEnd(h.log, maxDriverLog) // how it ended is worth telling even without that
		return nil, &DriverError{How: driver.String(), Log: log}
	}
	output, err := readEnd(h.output, math.MaxInt64)
	if err != nil {
		return nil, fmt.Errorf("reading the driver's output: %w", err)
	}
	return &Result{Output: output, Digest: h.board.Digest, Packets: h.board.Packets, Turns: h.board.Turns}, nil
}

func readEnd(file *os.File, most int64) ([]byte, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data := make([]byte, min(info.Size(), most))
	_, err = file.ReadAt(data, info.Size()-int64(len(data)))
	return data, err
}
