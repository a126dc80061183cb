package network

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/internal/system"
)

// proxies is the back end that needs no privilege: every node advertises a TCP proxy on loopback
// in place of its peer port.
type proxies struct {
	addresses []system.Addresses
	listeners []net.Listener
	// retransmit stands for TCP's retransmission timeout.
	retransmit time.Duration
	ctx        context.Context
	cancel     context.CancelFunc
	running    sync.WaitGroup

	mu           sync.RWMutex
	pids         []int
	disturbances []*engine.Disturbance
	changed      chan struct{} // closed and replaced when a disturbance ends
}

func newProxies(nodes int, retransmit time.Duration) (Network, error) {
	p := &proxies{retransmit: retransmit, pids: make([]int, nodes), changed: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	host := loopbackHost()
	// Held until all are chosen, so that no port is chosen twice.
	var reserved []net.Listener
	defer func() {
		for _, listener := range reserved {
			_ = listener.Close()
		}
	}()
	p.addresses = make([]system.Addresses, nodes)
	for i := range p.addresses {
		a := &p.addresses[i]
		for _, address := range []*system.Address{&a.Advertise, &a.Client, &a.Peer, &a.Spare[0], &a.Spare[1]} {
			listener, err := net.Listen("tcp4", host+":0")
			if err != nil {
				return nil, errors.Join(fmt.Errorf("finding a free port: %w", err), p.Close())
			}
			*address = system.Address{Host: host, Port: listener.Addr().(*net.TCPAddr).Port}
			if address == &a.Advertise {
				p.listeners = append(p.listeners, listener)
			} else {
				reserved = append(reserved, listener)
			}
		}
	}
	for i, listener := range p.listeners {
		p.running.Go(func() { p.accept(listener, i+1) })
	}
	return p, nil
}

func (p *proxies) Addresses(node int) system.Addresses { return p.addresses[node-1] }

func (p *proxies) Command(ctx context.Context, _ int, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, args[0], args[1:]...)
}

func (p *proxies) Started(node, pid int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.pids[node-1] = pid
}

func (p *proxies) Dial(ctx context.Context, address string) (net.Conn, error) {
	// For a system that serves clients on its peer port.
	if i := slices.IndexFunc(p.addresses, func(a system.Addresses) bool { return a.Advertise.String() == address }); i >= 0 {
		address = p.addresses[i].Peer.String()
	}
	return (&net.Dialer{}).DialContext(ctx, "tcp", address)
}

func (p *proxies) Disturb(d engine.Disturbance) (heal func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.disturbances = append(slices.Clone(p.disturbances), &d)
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.disturbances = slices.DeleteFunc(slices.Clone(p.disturbances), func(other *engine.Disturbance) bool { return other == &d })
		close(p.changed)
		p.changed = make(chan struct{})
	}
}

func (p *proxies) current() ([]*engine.Disturbance, <-chan struct{}) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.disturbances, p.changed
}

func (p *proxies) Err() error { return nil }

func (p *proxies) Close() error {
	p.cancel()
	for _, listener := range p.listeners {
		_ = listener.Close()
	}
	p.running.Wait()
	return nil
}

func (p *proxies) accept(listener net.Listener, node int) {
	for p.ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			// Closed, or out of descriptors for now, which must not cut the node off for good.
			time.Sleep(time.Millisecond)
			continue
		}
		p.running.Go(func() { p.relay(conn.(*net.TCPConn), node) })
	}
}

func (p *proxies) relay(caller *net.TCPConn, node int) {
	ctx, reset := context.WithCancel(p.ctx)
	defer reset()
	resetWith(ctx, caller)
	conn, err := p.Dial(ctx, p.addresses[node-1].Peer.String())
	if err != nil {
		return
	}
	callee := conn.(*net.TCPConn)
	resetWith(ctx, callee)

	diallers := p.diallersOf(caller)
	var both sync.WaitGroup
	both.Go(func() { (&pipe{p, ctx, reset, caller, callee, node, diallers, true}).run() })
	both.Go(func() { (&pipe{p, ctx, reset, callee, caller, node, diallers, false}).run() })
	both.Wait()
	if ctx.Err() == nil {
		_, _ = caller.Close(), callee.Close()
	}
}

// diallersOf returns what tells the nodes that may have dialled conn. That is looked up only once a
// fault makes it matter. Without it, a node that is cut off would still talk through the connections
// that it dialled.
func (p *proxies) diallersOf(conn net.Conn) func() []int {
	var mu sync.Mutex
	var known []int
	return func() []int {
		mu.Lock()
		defer mu.Unlock()
		if known != nil {
			return known
		}
		p.mu.RLock()
		pids := slices.Clone(p.pids)
		p.mu.RUnlock()
		owner := ownerOf(conn, pids)
		// A socket that is closed already could be any node's. One that is open and no node's is a
		// client's, or that of a node so new that it is worth another look.
		closed := owner < 0 && !isOpen(conn)
		for i := range pids {
			if i == owner || closed {
				known = append(known, i+1)
			}
		}
		return known
	}
}

// resetWith resets conn when ctx ends, unless it was closed first. A plain close would pass a broken
// stream off as a whole one.
func resetWith(ctx context.Context, conn *net.TCPConn) {
	context.AfterFunc(ctx, func() {
		_ = conn.SetLinger(0)
		_ = conn.Close()
	})
}
