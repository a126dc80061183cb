package syscall

import (
	"runtime"
	"unsafe"
)

// A simSocket is a process's handle on a listener or on one end of a connection.
type simSocket struct {
	fd       int
	family   uint16
	address  simAddress
	bound    bool
	listener *simListener
	end      *simEnd
	// abortOnClose is SO_LINGER with a time of zero.
	abortOnClose bool
}

var simSockets [runtime.SimMaxFiles]*simSocket

// simSocketCall serves socket(2). A simulated machine has IPv4 and Unix stream sockets, and no other families.
func simSocketCall(family, kind, protocol int) (int, Errno) {
	kind &^= SOCK_NONBLOCK | SOCK_CLOEXEC
	switch {
	case (family == AF_INET || family == AF_INET6) && kind == SOCK_DGRAM:
		runtime.SimRefuse("udp", "opened a UDP socket")
	case family != AF_INET && family != AF_UNIX:
		return 0, EAFNOSUPPORT
	case kind != SOCK_STREAM || protocol != 0 && protocol != IPPROTO_TCP:
		return 0, EPROTONOSUPPORT
	}
	s, errno := simNewSocket(uint16(family))
	if errno != 0 {
		return 0, errno
	}
	return s.fd, 0
}

func simNewSocket(family uint16) (*simSocket, Errno) {
	// A real descriptor reserves the number. It is a directory's, so C code cannot read or write it by mistake.
	fd, errno := simReal(SYS_FCNTL, RootFD, F_DUPFD_CLOEXEC, 0, 0, 0, 0)
	if errno != 0 {
		return nil, errno
	}
	simSockets[fd], runtime.SimSockets[fd] = &simSocket{fd: int(fd), family: family}, true
	return simSockets[fd], 0
}

// simConnectStandardStreams makes a helper's standard input and output connections to the driver. A real pipe
// would block the process in its turn.
func simConnectStandardStreams() {
	for fd := range 2 {
		// Package os asks the real kernel whether it is to wait for them in the poller.
		simReal(SYS_FCNTL, uintptr(fd), F_SETFL, O_NONBLOCK|O_APPEND, 0, 0, 0)
		simSockets[fd], runtime.SimSockets[fd] = &simSocket{fd: fd, family: AF_INET}, true
		simSockets[fd].connect(simAddress{ip: simIPOf(0), port: uint16(HelperPorts + 2*(simSelf-FirstHelper) + fd)})
	}
}

// serve answers a call whose first argument is this socket.
func (s *simSocket) serve(c *simCall) (int, Errno) {
	switch c.trap {
	case SYS_READ:
		return s.read(c.bytes(1))
	case SYS_WRITE, SYS_WRITEV:
		return s.writeWithHook(c)
	case SYS_BIND:
		return 0, s.bind(s.parseAddress(c.bytes(1)))
	case SYS_LISTEN:
		return 0, s.listen()
	case SYS_CONNECT:
		return 0, s.connect(s.parseAddress(c.bytes(1)))
	case SYS_ACCEPT, SYS_ACCEPT4:
		return s.accept(c)
	case SYS_GETSOCKNAME:
		s.putAddress(c, s.address)
	case SYS_GETPEERNAME:
		if s.end == nil || s.end.state != simOpen {
			return 0, ENOTCONN
		}
		s.putAddress(c, s.end.peer().address)
	case SYS_SHUTDOWN:
		return 0, s.shutdown(c.int(1))
	case SYS_SETSOCKOPT:
		if c.int(1) == SOL_SOCKET && c.int(2) == SO_LINGER {
			linger := (*Linger)(c.pointer(3))
			s.abortOnClose = linger.Onoff != 0 && linger.Linger == 0
		}
	case SYS_GETSOCKOPT:
		return 0, s.option(c.int(1), c.int(2), (*int32)(c.pointer(3)))
	case SYS_FCNTL:
		if c.int(1) == F_DUPFD || c.int(1) == F_DUPFD_CLOEXEC {
			runtime.SimRefuse("socket", "duplicated a socket's descriptor")
		}
		return c.real()
	case SYS_CLOSE:
		s.close()
		return c.real()
	default:
		runtime.SimRefuse("socket", "made system call "+simDecimal(int(c.trap))+" on a socket")
	}
	return 0, 0
}

func (s *simSocket) parseAddress(raw []byte) (address simAddress) {
	if s.family == AF_UNIX {
		for _, b := range raw {
			address.name = runtime.SimHash(address.name, uint64(b))
		}
		return address
	}
	return simAddress{port: uint16(raw[2])<<8 | uint16(raw[3]), ip: [4]byte(raw[4:8])}
}

// putAddress fills in a call's second and third arguments, which are a socket address and its length.
func (s *simSocket) putAddress(c *simCall, address simAddress) {
	if c.pointer(1) == nil {
		return
	}
	raw, size := RawSockaddrInet4{Family: s.family}, uint32(unsafe.Sizeof(s.family))
	if s.family == AF_INET {
		raw.Port, raw.Addr, size = address.port<<8|address.port>>8, address.ip, SizeofSockaddrInet4
	}
	*(*RawSockaddrInet4)(c.pointer(1)), *(*uint32)(c.pointer(2)) = raw, size
}

func (s *simSocket) bind(address simAddress) Errno {
	if machine, ok := simRoute(address.ip); !ok || machine != simSelf {
		return EADDRNOTAVAIL
	}
	if s.family == AF_INET && address.port == 0 {
		address.port = simFreePort()
	}
	if simFindListener(simSelf, address) != nil {
		return EADDRINUSE
	}
	s.address, s.bound = address, true
	return 0
}

func (s *simSocket) listen() Errno {
	switch {
	case s.listener != nil:
	case !s.bound || s.end != nil:
		return EINVAL
	case simFindListener(simSelf, s.address) != nil:
		return EADDRINUSE
	default:
		s.listener = simNewListener(s.address)
	}
	return 0
}

func (s *simSocket) connect(remote simAddress) Errno {
	machine, ok := simRoute(remote.ip)
	switch {
	case s.end != nil || s.listener != nil:
		return EISCONN
	case !ok:
		return ENETUNREACH
	case s.family == AF_UNIX:
		// The driver's Unix sockets can be reached from every machine, as the live engine's can.
		if simFindListener(simSelf, remote) == nil {
			machine = 0
		}
	default:
		if remote.ip == simAnyIP {
			remote.ip = simLoopback
		}
		s.chooseSource(remote)
	}
	s.end = simNewConnection(s.address, machine, remote)
	s.end.dial()
	s.end.writer.wait(s.fd, 'w')
	return EINPROGRESS
}

func (s *simSocket) chooseSource(remote simAddress) {
	if !s.bound {
		s.address.port = simFreePort()
	}
	if s.address.ip != simAnyIP {
		return
	}
	s.address.ip = simIPOf(simSelf)
	if remote.ip[0] == simLoopback[0] {
		s.address.ip = simLoopback
	}
}

func (s *simSocket) accept(c *simCall) (int, Errno) {
	if s.listener == nil {
		return 0, EINVAL
	}
	if s.listener.queued == 0 {
		s.listener.acceptor.wait(s.fd, 'r')
		return 0, EAGAIN
	}
	accepted, errno := simNewSocket(s.family)
	if errno != 0 {
		return 0, errno
	}
	accepted.end = s.listener.dequeue()
	accepted.address = accepted.end.address
	s.putAddress(c, accepted.end.peer().address)
	return accepted.fd, 0
}

func (s *simSocket) read(into []byte) (int, Errno) {
	if s.end == nil {
		return 0, ENOTCONN
	}
	n, errno := s.end.read(into)
	if errno == EAGAIN {
		s.end.reader.wait(s.fd, 'r')
	}
	return n, errno
}

// ConanOnPeerWrite, if set, is called before and after each write to another node. It may block.
var ConanOnPeerWrite func(peer int, done bool) (lost bool, delay int64)

func (s *simSocket) writeWithHook(c *simCall) (int, Errno) {
	if ConanOnPeerWrite == nil || s.end == nil || !s.end.canWriteToNode() {
		return s.write(c)
	}
	peer := s.end.peer().machine
	// A stream loses a write only by breaking, and a write that is late holds up those behind it.
	if lost, delay := ConanOnPeerWrite(peer, false); lost {
		s.end.fail(ECONNRESET)
		s.end.reset()
	} else if delay > 0 {
		s.end.lastArrival = max(s.end.lastArrival, simWorld.Now+delay)
	}
	n, errno := s.write(c)
	if errno == 0 {
		ConanOnPeerWrite(peer, true)
	}
	return n, errno
}

func (s *simSocket) write(c *simCall) (int, Errno) {
	if c.trap == SYS_WRITEV {
		return s.writeAll(unsafe.Slice((*Iovec)(c.pointer(1)), c.int(2)))
	}
	return s.writeAll([]Iovec{{Base: (*byte)(c.pointer(1)), Len: uint64(c.int(2))}})
}

func (s *simSocket) writeAll(pieces []Iovec) (total int, errno Errno) {
	if s.end == nil {
		return 0, ENOTCONN
	}
	for _, piece := range pieces {
		var n int
		n, errno = s.end.write(unsafe.Slice(piece.Base, piece.Len))
		if total += n; n < int(piece.Len) {
			break
		}
	}
	if total > 0 {
		s.end.transmit()
		return total, 0
	}
	if errno == EAGAIN {
		s.end.writer.wait(s.fd, 'w')
	}
	return 0, errno
}

func (s *simSocket) shutdown(how int) Errno {
	if s.end == nil || s.end.state != simOpen || s.end.broken {
		return ENOTCONN
	}
	if how != SHUT_WR {
		s.end.drained = true
		s.end.reader.wake()
	}
	if how != SHUT_RD {
		s.end.closeWrite()
		s.end.writer.wake()
	}
	return 0
}

func (s *simSocket) option(level, name int, value *int32) Errno {
	switch {
	case level != SOL_SOCKET:
		return ENOPROTOOPT
	case name == SO_ERROR && s.end != nil:
		*value = int32(s.end.takeError())
	case name == SO_ERROR:
		*value = 0
	case name == SO_TYPE:
		*value = SOCK_STREAM
	case name == SO_RCVBUF || name == SO_SNDBUF:
		*value = simWindow
	default:
		return ENOPROTOOPT
	}
	return 0
}

func (s *simSocket) close() {
	if s.listener != nil {
		s.listener.close()
	}
	if s.end != nil {
		s.end.close(s.abortOnClose)
	}
	simSockets[s.fd], runtime.SimSockets[s.fd] = nil, false
}
