package sim

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"conan.example/conan/internal/sim/wire"
)

// tempFolder is every process's TMPDIR, inside the world's folder.
const tempFolder = "tmp"

type process struct {
	*os.Process
	machine int
	state   *os.ProcessState
	buried  bool
	watched observation
	stint   stint
}

// checkSimulated keeps an ordinary program from running loose on the real network and clock.
func checkSimulated(path string) error {
	info, err := buildinfo.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) || errors.Is(err, os.ErrPermission) {
		return err
	}
	if err == nil {
		for _, setting := range info.Settings {
			if setting.Key == "-tags" && slices.Contains(strings.Split(setting.Value, ","), Tag) {
				return nil
			}
		}
	}
	return errors.New("the program was not built for the simulation")
}

// command describes a machine's next process. Nothing of the host's environment is in it.
func (h *host) command(machine int, path string, args, env []string) (*exec.Cmd, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := checkSimulated(path); err != nil {
		return nil, err
	}
	h.starts[machine]++
	seed := sha256.Sum256(fmt.Append(nil, h.Seed, machine, h.starts[machine]))
	defaults := []string{"TZ=UTC", "HOME=" + wire.Root, "TMPDIR=" + wire.Root + "/" + tempFolder}
	return &exec.Cmd{
		Path: padded(path), Args: args,
		Env:        slices.Concat(defaults, env, []string{fmt.Sprintf("CONAN_SIM=%02x%x", machine, seed[:8])}),
		ExtraFiles: []*os.File{h.memory, h.root, h.bellFile},
		// A group of its own keeps a Ctrl-C at the terminal from looking like a crash.
		SysProcAttr: &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true},
	}, nil
}

// padded gives a program's path a fixed length. The kernel puts the path on the new process's stack, above its
// arguments, whose addresses a traceback prints.
func padded(path string) string {
	const length = 1024
	return strings.Repeat("/", max(0, length-len(path))) + path
}

// realPath turns a path that the driver gave into the host's.
func (h *host) realPath(path string) (string, error) {
	inside := path
	if path == wire.Root || strings.HasPrefix(path, wire.Root+"/") {
		inside = "." + strings.TrimPrefix(path, wire.Root)
	}
	if inside != "" && !filepath.IsLocal(inside) {
		return "", fmt.Errorf("%s is outside the world's folder", path)
	}
	return filepath.Join(h.Dir, inside), nil
}

func (h *host) start(request wire.Request) error {
	path, ok := h.Programs[request.Program]
	if !ok {
		return fmt.Errorf("the world has no program named %q", request.Program)
	}
	cmd, err := h.command(request.Machine, path, append([]string{request.Program}, request.Args...), request.Env)
	if err != nil {
		return err
	}
	if cmd.Dir, err = h.realPath(request.Dir); err != nil {
		return err
	}
	if request.Log != "" {
		path, err := h.realPath(request.Log)
		if err != nil {
			return err
		}
		log, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return err
		}
		defer log.Close()
		cmd.Stdout, cmd.Stderr = log, log
	}
	return h.launch(request.Machine, cmd)
}

func (h *host) launch(machine int, cmd *exec.Cmd) error {
	seat := &h.board.Seats[machine]
	atomic.StoreUint32(&seat.Gone, 0)
	atomic.StoreUint32(&seat.Waiting, 0)
	if err := cmd.Start(); err != nil {
		return err
	}
	h.adopt(machine, cmd.Process)
	return nil
}

// adopt makes a child of the host's the process of a machine.
func (h *host) adopt(machine int, child *os.Process) {
	p := &process{Process: child, machine: machine}
	h.processes[machine] = p
	go func() {
		p.state, _ = p.Wait()
		h.exits <- p
	}()
}

// bury tells the world that a process has ended. If it held the turn, the driver gets it. Nothing else has
// run since, so the moment at which the world learns of a crash does not depend on how soon the host noticed.
func (h *host) bury(p *process) {
	p.buried = true
	state, seat := p.state, &h.board.Seats[p.machine]
	status, _ := state.Sys().(syscall.WaitStatus)
	// Whether a core is dumped depends on the real machine.
	const coreDumped = 0x80
	atomic.StoreUint32(&seat.Status, uint32(status)&^coreDumped)
	atomic.StoreUint32(&seat.Gone, 1)
	atomic.CompareAndSwapUint32(&h.board.Holder, uint32(p.machine), 0)

	// Ring whoever holds the turn now, in case the process was killed between handing it over and ringing.
	h.ring(int(atomic.LoadUint32(&h.board.Holder) % wire.Seats))
}

// kill returns when the process is gone, and its file locks with it.
func (h *host) kill(machine int) {
	p := h.processes[machine]
	if p == nil || p.buried {
		return
	}
	_ = p.Kill()
	for !p.buried {
		h.bury(<-h.exits)
	}
}

func (h *host) killAll() {
	// Signal all before burying any, which could hand on the turn.
	for _, p := range h.processes {
		if p != nil && !p.buried {
			_ = p.Kill()
		}
	}
	for machine := range h.processes {
		h.kill(machine)
	}
}
