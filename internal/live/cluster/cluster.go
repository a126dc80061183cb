// Package cluster runs a system's nodes as child processes, with a monitor and an injector attached.
// It imports system, instrument, fault, history, monitor, inject, network and the helpers under internal.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"

	"conan.example/conan/campaign/check"
	"conan.example/conan/campaign/fault"
	"conan.example/conan/instrument"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/live/cluster/network"
	"conan.example/conan/internal/live/inject"
	"conan.example/conan/internal/live/monitor"
	"conan.example/conan/targets/system"
)

// A Config is all that starting a cluster needs.
type Config struct {
	System *system.System
	Build  *instrument.Build
	Nodes  int
	Timing system.Timing
	// Network is the back end for network faults. Empty means the one that this machine gets.
	Network network.Backend
	// Stock keeps the system's own snapshot and log settings.
	Stock bool
	// Knobs has the values that differ from the system's defaults.
	Knobs map[string]string
	// GRPCOnly withholds the mapped files, so that every hook makes a call.
	GRPCOnly bool
}

// A Cluster is a set of running nodes, numbered from 1.
type Cluster struct {
	Monitor  *monitor.Monitor
	Injector *inject.Injector
	// Clients has the client of node n at n-1.
	Clients []system.Client

	config  Config
	dir     string
	view    system.Cluster
	network network.Network
	nodes   []*node
	closers []func() error
	setUp   bool
	preload []string

	trouble atomic.Pointer[string]
	// refusedThreads is the machine's count when the cluster started.
	refusedThreads uint64

	mu       sync.Mutex // guards the nodes' state too
	exits    []check.Exit
	exited   chan struct{}
	watchers sync.WaitGroup
}

// Start starts every node, and does not wait for them to serve.
func Start(ctx context.Context, config Config) (*Cluster, error) {
	c := &Cluster{config: config, exited: make(chan struct{}), preload: preloadFor(config.Build.Binary), refusedThreads: refusedThreads()}
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.dir, err = child.Scratch(); err != nil {
		return err
	}
	c.closers = append(c.closers, func() error { return child.RemoveScratch(c.dir) })
	if c.Monitor, err = monitor.New(c.dir, c.config.Nodes, len(c.config.Build.Points)+len(c.config.Build.Markers)); err != nil {
		return err
	}
	c.closers = append(c.closers, c.Monitor.Close)
	listener, err := net.Listen("unix", c.socket())
	if err != nil {
		return fmt.Errorf("%w; set CONAN_SCRATCH to a folder with a short path", err)
	}
	c.Injector = inject.New(c.Monitor)
	stop := c.Injector.Serve(listener)
	c.closers = append(c.closers, func() error { stop(); return nil })
	if c.network, err = network.New(c.config.Network, c.config.Nodes, c.config.Timing.Election); err != nil {
		return err
	}
	c.closers = append(c.closers, c.network.Close)

	c.view = system.Cluster{
		Binary: c.config.Build.Binary, Timing: c.config.Timing, Stock: c.config.Stock, Dial: c.network.Dial,
		Command: func(ctx context.Context, args ...string) *exec.Cmd { return c.network.Command(ctx, 0, args...) },
	}
	c.view.Knobs = map[string]string{}
	for name, values := range c.config.System.Knobs {
		c.view.Knobs[name] = values[0]
	}
	maps.Copy(c.view.Knobs, c.config.Knobs)
	for number := 1; number <= c.config.Nodes; number++ {
		name := string(fault.NodeNumbered(number))
		n := &node{
			Node: system.Node{Number: number, Name: name, Dir: filepath.Join(c.dir, name), Addresses: c.network.Addresses(number)},
			log:  filepath.Join(c.dir, name+".log"),
		}
		if err := os.Mkdir(n.Dir, 0o700); err != nil {
			return err
		}
		c.nodes, c.view.Nodes = append(c.nodes, n), append(c.view.Nodes, n.Node)
	}
	for _, n := range c.nodes {
		if err := c.launch(n); err != nil {
			return fmt.Errorf("starting %s: %w", n.Name, err)
		}
		if err := c.awaitReady(ctx, n); err != nil {
			return err
		}
	}
	for _, n := range c.nodes {
		client, err := c.config.System.Connect(n.Node, c.view)
		if err != nil {
			return fmt.Errorf("making a client for %s: %w", n.Name, err)
		}
		c.Clients, c.closers = append(c.Clients, client), append(c.closers, client.Close)
	}
	return nil
}

func (c *Cluster) socket() string { return filepath.Join(c.dir, "grpc") }

// Close kills the nodes and removes all that they wrote. Heal the injector first, if it was started.
func (c *Cluster) Close() {
	c.Stop()
	for i := len(c.closers) - 1; i >= 0; i-- {
		_ = c.closers[i]()
	}
	c.closers = nil
}

// Disturb applies a network fault.
func (c *Cluster) Disturb(d network.Disturbance) (heal func()) { return c.network.Disturb(d) }

// Leader returns the node that last became leader, or n1 if none has reported it.
func (c *Cluster) Leader() int { return max(1, c.Monitor.Leader()) }

// Status asks a node for its role and term. If its system cannot tell, its hooks' last report does.
func (c *Cluster) Status(ctx context.Context, node int) (system.Status, error) {
	status, err := c.Clients[node-1].Status(ctx)
	if !errors.Is(err, errors.ErrUnsupported) {
		return status, err
	}
	for _, change := range c.Monitor.Roles() {
		if change.Node == node {
			status = system.Status{Leader: change.Role == fault.Leader, Term: change.Term}
		}
	}
	return status, nil
}
