package sim

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"conan.example/conan/internal/sim/wire"
)

// openFiles is what a process has open, beyond what it inherited. proc_pid_fdinfo(5) describes the source.
type openFiles struct {
	files []wire.OpenFile
	locks []wire.Lock
	// removed has paths that lead to those of the files that no longer have a name.
	removed []string
}

func readOpenFiles(p *process) (open openFiles, err error) {
	proc := fmt.Sprintf("/proc/%d/", p.Pid)
	descriptors, err := os.ReadDir(proc + "fd")
	err = errors.Join(err, open.add(proc, "cwd", -1))
	for _, descriptor := range descriptors {
		if fd, _ := strconv.ParseInt(descriptor.Name(), 10, 64); fd > wire.OutputFD || fd > wire.BellFD && p.machine != 0 {
			err = errors.Join(err, open.add(proc, "fd/"+descriptor.Name(), fd))
		}
	}
	if len(open.files) > len(wire.Keeping{}.Files) || len(open.locks) > len(wire.Keeping{}.Locks) {
		err = fmt.Errorf("a process has %d files open, with %d locks", len(open.files), len(open.locks))
	}
	return open, err
}

func (o *openFiles) add(proc, link string, fd int64) error {
	var stat unix.Stat_t
	if err := unix.Stat(proc+link, &stat); err != nil {
		return os.NewSyscallError("stat", err)
	}
	if kind := stat.Mode & unix.S_IFMT; kind == unix.S_IFIFO {
		return errors.New("a process has a pipe open, which its copies would share")
	} else if kind != unix.S_IFDIR && kind != unix.S_IFREG {
		return nil
	}
	// A branch may rename or remove it. The name is put back, but the descriptor would not know that.
	path, err := os.Readlink(proc + link)
	if strings.HasSuffix(path, " (deleted)") {
		path, o.removed = "/proc/self/"+link, append(o.removed, proc+link)
	}
	file := wire.OpenFile{FD: fd}
	if err != nil || copy(file.Path[:], path) == len(file.Path) {
		return cmp.Or(err, fmt.Errorf("the path of an open file is too long: %s", path))
	}
	if fd >= 0 {
		err = o.readInfo(fmt.Sprint(proc, "fdinfo/", fd), &file)
	}
	o.files = append(o.files, file)
	return err
}

var lockCommands = map[string]int64{"FLOCK": 0, "POSIX": unix.F_SETLK, "OFDLCK": unix.F_OFD_SETLK}

func (o *openFiles) readInfo(path string, file *wire.OpenFile) error {
	text, err := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		switch fields := strings.Fields(line); fields[0] {
		case "pos:":
			file.Position, _ = strconv.ParseInt(fields[1], 10, 64)
		case "flags:":
			file.Flags, _ = strconv.ParseInt(fields[1], 8, 64)
			// The path may be a link, and the file is there already.
			file.Flags &^= unix.O_NOFOLLOW | unix.O_TMPFILE
		case "lock:":
			// For example: lock: 1: POSIX ADVISORY WRITE 359 00:13:11691 0 EOF
			lock := wire.Lock{FD: file.FD, Command: lockCommands[fields[2]], Exclusive: fields[4] == "WRITE"}
			lock.Start, _ = strconv.ParseInt(fields[7], 10, 64)
			if last, err := strconv.ParseInt(fields[8], 10, 64); err == nil {
				lock.Length = last - lock.Start + 1
			}
			o.locks = append(o.locks, lock)
		}
	}
	return err
}
