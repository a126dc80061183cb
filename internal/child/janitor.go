package child

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	janitorVariable = "CONAN_JANITOR"
	ramDisk         = "/dev/shm"
	minRAMDiskBytes = 1 << 30
)

// A janitor is a copy of this program that reads a pipe from it. When the pipe closes, however the
// program ended, the janitor kills the process groups that it was told of and removes the scratch folder.
type janitor struct {
	scratch string
	pipe    io.Writer
}

// Here rather than in main, so that it also holds for tests and for programs that import Conan.
func init() {
	if scratch := os.Getenv(janitorVariable); scratch != "" {
		// pkill and schedulers signal every process of a job, and this one must outlast the rest.
		signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		sweep(os.Stdin, scratch)
		os.Exit(0)
	}
}

var theJanitor = sync.OnceValues(func() (*janitor, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding Conan's own binary: %w", err)
	}
	scratch, err := filepath.Abs(scratchParent())
	if err == nil {
		scratch, err = os.MkdirTemp(scratch, "conan-")
	}
	if err != nil {
		return nil, fmt.Errorf("creating a scratch folder: %w; set CONAN_SCRATCH to a folder with room", err)
	}
	cmd := &exec.Cmd{
		Path: self, Args: []string{"conan-janitor"}, Dir: "/",
		Env:         append(Environment(), janitorVariable+"="+scratch),
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	pipe, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		_ = os.Remove(scratch)
		return nil, fmt.Errorf("starting the process that cleans up after Conan: %w", err)
	}
	return &janitor{scratch, pipe}, nil
})

// tell adds a process group, or with a negative id removes it.
func (j *janitor) tell(group int) { _, _ = fmt.Fprintln(j.pipe, group) }

func sweep(pipe io.Reader, scratch string) {
	groups := map[int]bool{}
	for {
		var group int
		if _, err := fmt.Fscanln(pipe, &group); err != nil {
			break
		}
		if delete(groups, -group); group > 1 {
			groups[group] = true
		}
	}
	for group := range groups {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
	// A node that is still dying can add a file.
	for try := 0; RemoveScratch(scratch) != nil && try < 50; try++ {
		time.Sleep(100 * time.Millisecond)
	}
}

// Scratch creates a private folder, on a RAM disk where there is room. The caller should remove it.
func Scratch() (string, error) {
	j, err := theJanitor()
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(j.scratch, "")
}

// DiskFull reports whether the folder's disk has too little room for a node's next file.
func DiskFull(dir string) bool {
	const leastBytes = 4 << 20
	var disk unix.Statfs_t
	return unix.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < leastBytes
}

func scratchParent() string {
	if dir := os.Getenv("CONAN_SCRATCH"); dir != "" {
		return dir
	}
	var disk unix.Statfs_t
	if unix.Statfs(ramDisk, &disk) == nil && disk.Bavail*uint64(disk.Bsize) >= minRAMDiskBytes && unix.Access(ramDisk, unix.W_OK) == nil {
		return ramDisk
	}
	return os.TempDir()
}
