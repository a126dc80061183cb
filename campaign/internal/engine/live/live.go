// Package live is the engine that runs nodes as child processes on the real clock. It imports engine, round,
// its network and the packages under internal.
package live

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/engine/live/network"
	"conan.example/conan/campaign/internal/engine/remains"
	"conan.example/conan/campaign/internal/round"
	"conan.example/conan/internal/child"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// An Engine runs rounds of one target.
type Engine struct {
	engine.Target
	// Network is the back end for network faults.
	Network network.Backend
}

// Run implements engine.Engine.
func (e Engine) Run(ctx context.Context, input engine.Input) *record.Round {
	m, err := e.newMachines(input)
	if err != nil {
		return &record.Round{Failure: err.Error()}
	}
	defer m.close()
	lasts, end := context.WithCancel(ctx)
	defer end()
	first := input
	first.Sequence = input.Sequence.Stages()[0]
	played := round.Play(ctx, m, e.Target, first, &stages{ctx: lasts, sequence: input.Sequence})
	if ctx.Err() != nil {
		return nil
	}
	return m.complete(played, input, e.System)
}

// A Cluster is one that its caller drives by hand.
type Cluster struct {
	*round.Cluster
	machines *machines
	system   *system.System
}

// Start starts the nodes of an input, and does not wait for them to serve.
func (e Engine) Start(ctx context.Context, input engine.Input) (*Cluster, error) {
	m, err := e.newMachines(input)
	if err != nil {
		return nil, err
	}
	c, err := round.Start(ctx, m, e.Target, input, engine.NeedsOf(input.Sequence))
	if err != nil {
		m.close()
		return nil, err
	}
	return &Cluster{c, m, e.System}, nil
}

// Stop kills every node, and returns the record of all that the cluster did.
func (c *Cluster) Stop() *record.Round {
	return c.machines.complete(c.Cluster.Stop(), engine.Input{Nodes: len(c.Clients)}, c.system)
}

// Log returns what a node has printed so far.
func (c *Cluster) Log(node int) ([]byte, error) { return os.ReadFile(round.LogPath(c.Dir(), node)) }

// Close kills the nodes and removes all that they wrote.
func (c *Cluster) Close() {
	c.Cluster.Close()
	c.machines.close()
}

// machines implements engine.Machines.
type machines struct {
	network.Network
	backend network.Backend
	dir     string
	preload []string
	// trouble is the first thing that this machine has lacked.
	trouble atomic.Pointer[string]
	// refusedThreads is the machine's count when the round began.
	refusedThreads uint64
}

func (e Engine) newMachines(input engine.Input) (m *machines, err error) {
	m = &machines{backend: e.Network, preload: preloadFor(e.Binary), refusedThreads: refusedThreads()}
	if m.dir, err = child.Scratch(); err != nil {
		return nil, err
	}
	if m.Network, err = network.New(e.Network, input.Nodes, input.Timing.Election); err != nil {
		return nil, errors.Join(err, child.RemoveScratch(m.dir))
	}
	return m, nil
}

func (m *machines) close() { _, _ = m.Close(), child.RemoveScratch(m.dir) }

func (m *machines) Dir() string { return m.dir }

func (m *machines) Listen() (net.Listener, string, error) {
	socket := filepath.Join(m.dir, "grpc")
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, "", fmt.Errorf("%w; set CONAN_SCRATCH to a folder with a short path", err)
	}
	return listener, "unix:" + socket, nil
}

func (m *machines) StartCommand(command system.Command) (*child.Piped, error) {
	cmd := m.Command(context.Background(), 0, command.Args...)
	cmd.Dir, cmd.Env = command.Dir, slices.Concat(child.Environment(), cmd.Env, command.Env, []string{child.OwnedBy(m.dir)})
	return child.StartPiped(cmd)
}

// complete adds to a record what only the real machine knows.
func (m *machines) complete(played *record.Round, input engine.Input, described *system.System) *record.Round {
	if err := m.Err(); err != nil {
		m.trouble.CompareAndSwap(nil, new("the nodes lost their network: "+err.Error()))
	}
	if trouble := m.trouble.Load(); trouble != nil {
		played.MachineTrouble = *trouble
	}
	for i := range played.Exits {
		played.Exits[i].Site, played.Exits[i].Output = signalSite(played.Exits[i].Output)
	}
	remains.Attach(played, m.dir, input, described.FatalLogs)
	return played
}
