//go:build cgo

package network

import (
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// A frame is a virtio_net_hdr, an Ethernet header and an IPv4 packet.
	destinationAt = 10
	sourceAt      = destinationAt + 6
	packetAt      = sourceAt + 8
	maxFrameBytes = packetAt + 1<<16
	// A link that holds this many delayed frames drops more, as a router would.
	queuedFrames = 8192
)

// ipProtocol is ETH_P_IP in network byte order.
var ipProtocol = binary.NativeEndian.Uint16(binary.BigEndian.AppendUint16(nil, unix.ETH_P_IP))

// A link is one direction between two nodes.
type link struct{ from, to int }

// A relay loses, delays and delivers the frames that take the detour.
type relay struct {
	frames  *os.File
	socket  syscall.RawConn
	ports   []int
	stopped chan struct{}
	running sync.WaitGroup

	mu         sync.Mutex
	conditions map[link]condition
	queues     map[link]chan delayed
	lastLost   map[link]map[flow][]byte
}

type delayed struct {
	frame []byte
	due   time.Time
}

// A flow is one direction of a TCP connection. Bare acknowledgements count apart, so that they do
// not displace a segment that their sender is waiting to repeat.
type flow struct {
	ports   [4]byte
	bareAck bool
}

func startRelay(frames *os.File, ports []int) (*relay, error) {
	socket, err := frames.SyscallConn()
	if err = errors.Join(err, frames.SetDeadline(time.Time{})); err != nil {
		return nil, err
	}
	r := &relay{
		frames: frames, socket: socket, ports: ports, stopped: make(chan struct{}),
		queues: map[link]chan delayed{}, lastLost: map[link]map[flow][]byte{},
	}
	r.running.Go(r.read)
	return r, nil
}

func (r *relay) stop() {
	close(r.stopped)
	_ = r.frames.SetDeadline(time.Now())
	r.running.Wait()
}

func (r *relay) read() {
	buffer := make([]byte, maxFrameBytes)
	for {
		n, err := r.frames.Read(buffer)
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
		from, to := int(buffer[sourceAt+5]), int(buffer[destinationAt+5])
		if n > packetAt && to > 0 && to < len(r.ports) {
			r.mu.Lock()
			r.carry(link{from, to}, buffer[:n])
			r.mu.Unlock()
		}
	}
}

// set replaces the links' conditions, and returns the old ones.
func (r *relay) set(conditions map[link]condition) (before map[link]condition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	before, r.conditions = r.conditions, conditions
	return before
}

// wake sends again the last segment that each connection lost, on the links that now lose less.
// Otherwise TCP would sleep on after the fault: for as long again as it lasted, and after a lost SYN
// for a second, which no setting scales. A real network may deliver a packet that late.
func (r *relay) wake(before map[link]condition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for l, was := range before {
		if r.conditions[l].loss < was.loss {
			lost := r.lastLost[l]
			delete(r.lastLost, l)
			for _, frame := range lost {
				r.carry(l, frame)
			}
		}
	}
}

func (r *relay) carry(l link, frame []byte) {
	switch c := r.conditions[l]; {
	case rand.Float64() < c.loss:
		if f, ok := flowOf(frame[packetAt:]); ok {
			if r.lastLost[l] == nil {
				r.lastLost[l] = map[flow][]byte{}
			}
			r.lastLost[l][f] = append(r.lastLost[l][f][:0], frame...)
		}
	case c.delay > 0:
		select {
		case r.queue(l) <- delayed{slices.Clone(frame), time.Now().Add(c.delay)}:
		default:
		}
	default:
		r.deliver(l.to, frame)
	}
}

func (r *relay) queue(l link) chan<- delayed {
	if r.queues[l] == nil {
		queue := make(chan delayed, queuedFrames)
		r.queues[l] = queue
		r.running.Go(func() { r.drain(queue, l.to) })
	}
	return r.queues[l]
}

func (r *relay) drain(queue <-chan delayed, to int) {
	for {
		select {
		case next := <-queue:
			select {
			case <-time.After(time.Until(next.due)):
				r.deliver(to, next.frame)
			case <-r.stopped:
				return
			}
		case <-r.stopped:
			return
		}
	}
}

func (r *relay) deliver(to int, frame []byte) {
	copy(frame[destinationAt:], nodeMAC(to))
	port := &unix.SockaddrLinklayer{Protocol: ipProtocol, Ifindex: r.ports[to]}
	_ = r.socket.Write(func(fd uintptr) bool { return !errors.Is(unix.Sendto(int(fd), frame, 0, port), unix.EAGAIN) })
}

// flowOf reports false for a packet that is not TCP.
func flowOf(packet []byte) (flow, bool) {
	const leastHeader, protocolAt, synOrFinOrReset = 20, 9, 0b111
	header := 4 * int(packet[0]&0xf)
	if len(packet) < max(header, leastHeader)+leastHeader || packet[protocolAt] != unix.IPPROTO_TCP {
		return flow{}, false
	}
	segment := packet[header:]
	empty := len(segment) == 4*int(segment[12]>>4)
	return flow{ports: [4]byte(segment), bareAck: empty && segment[13]&synOrFinOrReset == 0}, true
}
