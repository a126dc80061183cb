package live

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/system"
)

const leastFreeMemoryKiB = 128 << 10

// noteShortage asks the machine whether it has run out of something. What a node's log says is no evidence:
// a node that asks for terabytes is out of memory too.
func (m *machines) noteShortage() {
	var shortage string
	var open, unused, mostOpen uint64
	files, _ := os.ReadFile("/proc/sys/fs/file-nr")
	_, _ = fmt.Sscan(string(files), &open, &unused, &mostOpen) // all stay 0 where there is no such file
	switch free, known := numberAfter("/proc/meminfo", "MemAvailable:"); {
	case child.DiskFull(m.dir):
		shortage = "the scratch folder had no space left"
	case known && free < leastFreeMemoryKiB:
		shortage = "this machine ran out of memory"
	case mostOpen > 0 && open >= mostOpen-mostOpen/100:
		shortage = "this machine ran out of open files"
	case refusedThreads() > m.refusedThreads:
		shortage = "this machine's limit on processes and threads was reached"
	default:
		return
	}
	m.trouble.CompareAndSwap(nil, &shortage)
}

// refusedThreads counts how often the kernel has refused this control group a new thread.
func refusedThreads() uint64 {
	groups, _ := os.ReadFile("/proc/self/cgroup")
	_, group, _ := strings.Cut(string(groups), "0::")
	count, _ := numberAfter(filepath.Join("/sys/fs/cgroup", strings.TrimSpace(group), "pids.events"), "max")
	return count
}

func numberAfter(path, label string) (number uint64, found bool) {
	text, _ := os.ReadFile(path)
	_, rest, _ := strings.Cut(string(text), label)
	_, err := fmt.Sscan(rest, &number)
	return number, err == nil
}

// noteTakenPort looks whether another program holds a port of a node that has ended. With a network
// namespace for each node, none can.
func (m *machines) noteTakenPort(n system.Node) {
	if m.backend != network.Proxy {
		return
	}
	for _, address := range []system.Address{n.Client, n.Peer, n.Spare[0], n.Spare[1]} {
		listener, err := net.Listen("tcp", address.String())
		if err == nil {
			_ = listener.Close()
		} else if errors.Is(err, syscall.EADDRINUSE) {
			m.trouble.CompareAndSwap(nil, new(fmt.Sprintf("another program took %s's address %s", n.Name, address)))
		}
	}
}
