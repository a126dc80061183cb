package syscall

import (
	"internal/byteorder"
	"runtime"
)

// The network's state is in shared memory because it belongs to the machines' kernels, not to their processes.
// A paused process still has connections accepted and data buffered, and a killed one's last writes still arrive.

const (
	simMaxConnections = 8192
	simBacklog        = 512
	// simCertain is a probability of one.
	simCertain = 1 << 30
	// Packets arrive at multiples of simArrivalGrid nanoseconds, so that a process gets several in one turn.
	simArrivalGrid = 100_000
)

var simPacketLatency = simLatency{least: 50_000, most: 400_000, tail: 4e6, tailOdds: 64}

type simNetwork struct {
	links     [Seats][Seats]simLink
	listeners [256]simListener
	lastPort  [Seats]uint16
	// Connection n has the ends 2n, which dialed, and 2n+1. Connection 0 is not used, so that end 0 means none.
	connections int
	free        simEndID
	ends        [2 * simMaxConnections]simEnd
	events      simEvents
	buffers     [2 * simMaxConnections][simBufferSize]byte
}

// A simLink is one direction between two machines.
type simLink struct {
	loss, delay int64
	dialed      uint64
}

func (l *simLink) loses(chance *simStream) bool {
	return l.loss > 0 && chance.below(simCertain) < l.loss
}

// A simAddress is an IPv4 address and port, or else the hash of a Unix socket's name.
type simAddress struct {
	ip   [4]byte
	port uint16
	name uint64
}

var simAnyIP, simLoopback = [4]byte{}, [4]byte{127, 0, 0, 1}

// simIPOf must agree with Host in package driver.
func simIPOf(machine int) [4]byte {
	if machine == 0 {
		return [4]byte{10, 0, 0, 254}
	}
	return [4]byte{10, 0, 0, byte(machine)}
}

// simRoute returns the machine that has an address, as seen from this one.
func simRoute(ip [4]byte) (machine int, ok bool) {
	if ip[0] == simLoopback[0] || ip == simAnyIP {
		return simSelf, true
	}
	for machine := range Seats {
		if simIPOf(machine) == ip {
			return machine, true
		}
	}
	return 0, false
}

// simFreePort returns this machine's next ephemeral port.
func simFreePort() uint16 {
	const first, count = 32768, 28232
	for {
		last := &simWorld.lastPort[simSelf]
		*last = (*last + 1) % count
		if simFindListener(simSelf, simAddress{port: first + *last}) == nil {
			return first + *last
		}
	}
}

type simListener struct {
	open    bool
	machine int
	address simAddress
	// The connections that wait to be accepted are a list through simEnd.next.
	first, last simEndID
	queued      int
	acceptor    simWaiter
}

func simFindListener(machine int, address simAddress) *simListener {
	for i := range simWorld.listeners {
		l := &simWorld.listeners[i]
		if !l.open || l.machine != machine || l.address.port != address.port || l.address.name != address.name {
			continue
		}
		if l.address.ip == address.ip || l.address.ip == simAnyIP || address.ip == simAnyIP {
			return l
		}
	}
	return nil
}

func simNewListener(address simAddress) *simListener {
	for i := range simWorld.listeners {
		if l := &simWorld.listeners[i]; !l.open {
			*l = simListener{open: true, machine: simSelf, address: address}
			return l
		}
	}
	runtime.SimRefuse("limit", "listened when its world already had 256 listeners")
	return nil
}

func (l *simListener) enqueue(e *simEnd) {
	if l.queued++; l.queued == 1 {
		l.first = e.id
	} else {
		l.last.end().next = e.id
	}
	l.last = e.id
	l.acceptor.wake()
}

func (l *simListener) dequeue() *simEnd {
	e := l.first.end()
	l.first = e.next
	l.queued--
	return e
}

func (l *simListener) close() {
	for l.queued > 0 {
		l.dequeue().close(true)
	}
	l.open = false
}

// simNewConnection returns the dialing end of a new connection from this machine.
func simNewConnection(local simAddress, machine int, remote simAddress) *simEnd {
	id := simWorld.free
	if id != 0 {
		simWorld.free = id.end().next
	} else if simWorld.connections++; simWorld.connections < simMaxConnections {
		id = simEndID(2 * simWorld.connections)
	} else {
		runtime.SimRefuse("limit", "dialed when its world already had 8,191 open connections")
	}
	link := &simWorld.links[simSelf][machine]
	link.dialed++
	key := runtime.SimHash(runtime.SimHash(simWorld.Seed, uint64(simSelf*Seats+machine)), link.dialed)
	dialer, acceptor := id.end(), (id + 1).end()
	*dialer = simEnd{id: id, generation: dialer.generation, state: simConnecting, machine: simSelf, address: local, chance: simStream{key: key}}
	*acceptor = simEnd{id: id + 1, generation: acceptor.generation, machine: machine, address: remote, chance: simStream{key: ^key}}
	dialer.stalledSince = simWorld.Now
	return dialer
}

// simFreeConnection makes a connection's place available again, and cancels its events.
func simFreeConnection(e *simEnd) {
	e.generation++
	e.peer().generation++
	dialer := e.id &^ 1
	dialer.end().next, simWorld.free = simWorld.free, dialer
}

func simCloseAllOf(machine int) {
	for i := range simWorld.listeners {
		if l := &simWorld.listeners[i]; l.open && l.machine == machine {
			l.close()
		}
	}
	for id := range simEndID(2 * (simWorld.connections + 1)) {
		if e := id.end(); e.machine == machine && e.state != simClosed {
			e.close(false)
		}
	}
}

func simDigestNumber(n uint64) { simWorld.Digest = runtime.SimHash(simWorld.Digest, n) }

func simDigestBytes(data []byte) {
	simDigestNumber(uint64(len(data)))
	for ; len(data) >= 8; data = data[8:] {
		simDigestNumber(byteorder.LEUint64(data))
	}
	var rest [8]byte
	copy(rest[:], data)
	simDigestNumber(byteorder.LEUint64(rest[:]))
}
