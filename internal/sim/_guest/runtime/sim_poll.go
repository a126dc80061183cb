package runtime

// SimMaxFiles is a process's limit on open descriptors.
const SimMaxFiles = 16384

// simPolled has the poller's record of each simulated socket. The records are not in the heap.
var simPolled [SimMaxFiles]*pollDesc

// SimSockets marks the descriptors that are simulated sockets.
var SimSockets [SimMaxFiles]bool

// simPollOpen accepts only simulated sockets. Package os uses any other descriptor in blocking mode.
func simPollOpen(fd uintptr, pd *pollDesc) (errno uintptr) {
	const notPermitted = 1
	if fd >= SimMaxFiles || !SimSockets[fd] {
		return notPermitted
	}
	simPolled[fd] = pd
	return 0
}

func simPollClose(fd uintptr) (errno uintptr) {
	simPolled[fd] = nil
	return 0
}

// SimReady wakes the goroutine that waits to read ('r') or write ('w') a simulated socket.
func SimReady(fd int, mode int32) {
	pd := simPolled[fd]
	if pd == nil {
		return
	}
	var woken gList
	netpollAdjustWaiters(netpollready(&woken, pd, mode))
	for !woken.empty() {
		goready(woken.pop(), 0)
	}
}
