package child

import (
	"time"

	"golang.org/x/sys/unix"
)

// ProcessorTime returns what this process has used so far, together with those of its children that have ended.
func ProcessorTime() (total time.Duration) {
	for _, who := range []int{unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN} {
		var usage unix.Rusage
		_ = unix.Getrusage(who, &usage) // it fails only for bad arguments
		total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	return total
}
