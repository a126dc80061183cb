//go:build cgo

package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/system"
)

// Each lease of a fabric has its own ports, so that no stray packet of one round reaches the next.
// All are below those that the kernel gives to outgoing connections.
const (
	firstPort     = 10000
	portsPerLease = 10
	portLeases    = 2000
)

// packets is the back end with a namespace per node. Calm links stay in the kernel, and disturbed
// ones take a detour through the relay.
type packets struct {
	shape  shape
	fabric *fabric
	port   int
	relay  *relay

	mu           sync.Mutex
	disturbances []*engine.Disturbance
	closed       bool
	err          error // the first failure to steer a link
}

// probePackets does all that a round needs the kernel's leave for.
var probePackets = sync.OnceValue(func() error {
	f, err := newFabric(shape{nodes: 2, retransmit: time.Second})
	if err != nil {
		return err
	}
	// Not waited for, since the kernel is slow to close a packet socket.
	defer func() { go f.destroy() }()
	if err := f.steer(link{1, 2}, true); err != nil {
		return fmt.Errorf("changing a neighbour: %w", err)
	}
	if output, err := commandIn(context.Background(), f.namespaces[1]).CombinedOutput(); err != nil {
		return errors.New(cmp.Or(strings.TrimSpace(strings.TrimPrefix(string(output), "conan:")), err.Error()))
	}
	return nil
})

func newPackets(nodes int, retransmit time.Duration) (Network, error) {
	s := shape{nodes, retransmit}
	f, err := leaseFabric(s)
	if err != nil {
		return nil, err
	}
	r, err := startRelay(f.frames, f.ports)
	if err != nil {
		f.destroy()
		return nil, err
	}
	return &packets{shape: s, fabric: f, relay: r, port: firstPort + portsPerLease*(f.leases%portLeases)}, nil
}

func (p *packets) Addresses(node int) system.Addresses {
	at := func(offset int) system.Address {
		return system.Address{Host: hostIP(node).String(), Port: p.port + offset}
	}
	return system.Addresses{Client: at(0), Peer: at(1), Advertise: at(1), Spare: [2]system.Address{at(2), at(3)}}
}

func (p *packets) Command(ctx context.Context, node int, args ...string) *exec.Cmd {
	return commandIn(ctx, p.fabric.namespaces[node], args...)
}

func (p *packets) Started(int, int) {}

func (p *packets) Dial(ctx context.Context, address string) (net.Conn, error) {
	// The dialler's own socket is swapped for one from inside, before it connects.
	dialer := net.Dialer{Control: func(_, _ string, outside syscall.RawConn) error {
		socket, err := p.fabric.clientSocket()
		if err != nil {
			return err
		}
		defer socket.Close()
		if controlErr := outside.Control(func(fd uintptr) { err = unix.Dup3(int(socket.Fd()), int(fd), unix.O_CLOEXEC) }); controlErr != nil {
			return controlErr
		}
		return err
	}}
	return dialer.DialContext(ctx, "tcp4", address)
}

func (p *packets) Disturb(d engine.Disturbance) (heal func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.apply(append(p.disturbances, &d))
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.apply(slices.DeleteFunc(p.disturbances, func(other *engine.Disturbance) bool { return other == &d }))
	}
}

func (p *packets) apply(disturbances []*engine.Disturbance) {
	if p.closed {
		return // the fabric may be another cluster's by now
	}
	p.disturbances = disturbances
	conditions := map[link]condition{}
	for from := 1; from <= p.shape.nodes; from++ {
		for to := 1; to <= p.shape.nodes; to++ {
			if c := conditionOf(disturbances, from, to); c != (condition{}) {
				conditions[link{from, to}] = c
			}
		}
	}
	before := p.relay.set(conditions)
	for l := range conditions {
		if _, was := before[l]; !was {
			p.err = cmp.Or(p.err, p.fabric.steer(l, true))
		}
	}
	for l := range before {
		if _, is := conditions[l]; !is {
			p.err = cmp.Or(p.err, p.fabric.steer(l, false))
		}
	}
	p.relay.wake(before)
}

func (p *packets) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.err != nil {
		return fmt.Errorf("a network fault could not be applied or healed: %w", p.err)
	}
	if !p.fabric.alive() {
		return fmt.Errorf("the process that keeps the namespaces ended: %s", p.fabric.keeper.Wait())
	}
	return nil
}

func (p *packets) Close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil
	}
	p.apply(nil)
	p.closed = true
	p.relay.stop()
	if p.err != nil {
		p.fabric.destroy()
		return p.err
	}
	returnFabric(p.shape, p.fabric)
	return nil
}
