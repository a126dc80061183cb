package child

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

const ownerVariable = "CONAN_OWNER"

// OwnedBy returns the environment entry by which RemoveScratch knows a process and all that it starts.
func OwnedBy(scratch string) string { return ownerVariable + "=" + scratch + "/" }

// RemoveScratch kills the folder's processes that have left their process group, as a daemon does, and
// removes it. Only Linux lets them be found.
func RemoveScratch(scratch string) error {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		if pid, err := strconv.Atoi(process.Name()); err == nil && isOwnedBy(pid, scratch) {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
	return os.RemoveAll(scratch)
}

func isOwnedBy(pid int, scratch string) bool {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return bytes.Contains(append([]byte{0}, environment...), []byte("\x00"+OwnedBy(scratch)))
}
