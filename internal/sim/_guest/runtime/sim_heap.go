package runtime

import "unsafe"

// Garbage is collected between turns, where it does not disturb the order of goroutines. So what a program
// allocates, for a log line say, reaches its run only through finalizers, sync.Pool and addresses.

// simGCPercent is the GOGC of the ordinary collector, which is left for a turn that allocates a great deal.
const simGCPercent = 3200

// simGarbageSlack keeps a small heap from being collected often. It must stay well below the 128 MiB at
// which the ordinary collector first runs.
const simGarbageSlack = 48 << 20

func simGarbageIsDue() bool {
	return gcController.heapLive.Load() > 2*gcController.heapMarked+simGarbageSlack
}

// simMapHeap asks for huge pages, because a young process otherwise spends much of its time on page faults.
func simMapHeap(v unsafe.Pointer, n uintptr) {
	if p, err := mmap(v, n, _PROT_READ|_PROT_WRITE, _MAP_ANON|_MAP_FIXED|_MAP_PRIVATE, -1, 0); p != v || err != 0 {
		throw("runtime: out of memory")
	}
	madvise(v, n, _MADV_HUGEPAGE)
}
