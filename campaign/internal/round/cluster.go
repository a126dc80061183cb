package round

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"conan.example/conan/campaign/fault"
	"conan.example/conan/campaign/internal/engine"
	"conan.example/conan/campaign/internal/inject"
	"conan.example/conan/internal/monitor"
	"conan.example/conan/internal/record"
	"conan.example/conan/internal/system"
)

// A Cluster is a set of running nodes, numbered from 1.
type Cluster struct {
	Monitor  *monitor.Monitor
	Injector *inject.Injector
	// Clients has the client of node n at n-1.
	Clients []system.Client
	// Record is filled in as the round goes on, and is whole after Stop.
	Record record.Round

	engine.Machines
	target engine.Target
	input  engine.Input
	needs  engine.Needs
	view   system.Cluster
	// injectorAddress is what the nodes' hooks are told.
	injectorAddress string
	// trace is the path of the file that they trace to. An overhead measurement has none.
	trace   string
	nodes   []*node
	closers []func() error
	setUp   bool
	guess   guess

	// hardware is nil unless the machines are simulated.
	hardware engine.Hardware

	// patience ends when a replacement has had its time, after the healing.
	patience    context.Context
	endPatience context.CancelFunc

	// starting is held while a node starts or its files are damaged, and guards ended.
	starting sync.Mutex
	ended    bool

	mu sync.Mutex // guards the nodes' state, and the record's exits
	// served says that the boot is over.
	served   bool
	exited   chan struct{}
	watchers sync.WaitGroup
}

// Start starts every node, and does not wait for them to serve.
func Start(ctx context.Context, machines engine.Machines, target engine.Target, input engine.Input, needs engine.Needs) (*Cluster, error) {
	c := &Cluster{Machines: machines, target: target, input: input, needs: needs, exited: make(chan struct{}), Record: record.Round{Began: time.Now()}}
	c.patience, c.endPatience = context.WithCancel(ctx)
	c.hardware, _ = machines.(engine.Hardware)
	if err := c.start(ctx); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) start(ctx context.Context) (err error) {
	if c.Monitor, err = monitor.New(c.Dir(), c.input.Nodes, len(c.target.Points)); err != nil {
		return err
	}
	c.closers = append(c.closers, c.Monitor.Close)
	if !c.target.Untuned {
		if c.trace, err = monitor.CreateTrace(c.Dir()); err != nil {
			return fmt.Errorf("creating the trace: %w", err)
		}
	}
	listener, address, err := c.Listen()
	if err != nil {
		return err
	}
	c.Injector, c.injectorAddress = inject.New(c.Monitor), address
	stop := c.Injector.Serve(listener)
	c.closers = append(c.closers, func() error { stop(); return nil })

	c.view = system.Cluster{
		Binary: c.target.Binary, Helpers: c.target.Helpers, Timing: c.input.Timing, Untuned: c.target.Untuned,
		Dial: c.Dial, StartCommand: c.StartCommand, Knobs: map[string]string{},
	}
	for name, values := range c.target.System.Knobs {
		c.view.Knobs[name] = values[0]
	}
	maps.Copy(c.view.Knobs, c.input.Knobs)
	for number := 1; number <= c.input.Nodes; number++ {
		name := string(fault.NodeNumbered(number))
		n := &node{Node: system.Node{Number: number, Name: name, Dir: DataPath(c.Dir(), number), Addresses: c.Addresses(number)}}
		if err := os.Mkdir(n.Dir, 0o700); err != nil {
			return err
		}
		if err := c.mount(n); err != nil {
			return err
		}
		c.nodes, c.view.Nodes = append(c.nodes, n), append(c.view.Nodes, n.Node)
	}
	if c.input.Sequence.BeginsInBoot() {
		c.Injector.Start(c.plan(c.input.Sequence), c)
	}
	for _, n := range c.nodes {
		if err := c.launchUnlessUp(n); err != nil {
			return fmt.Errorf("starting %s: %w", n.Name, err)
		}
		if err := c.awaitReady(ctx, n); err != nil {
			return err
		}
	}
	for _, n := range c.nodes {
		client, err := c.target.System.Connect(n.Node, c.view)
		if err != nil {
			return fmt.Errorf("making a client for %s: %w", n.Name, err)
		}
		c.Clients, c.closers = append(c.Clients, client), append(c.closers, client.Close)
	}
	return nil
}

// Stop kills every node, and completes the record but for the logs. Heal the injector first, if it was started.
func (c *Cluster) Stop() *record.Round {
	c.Record.BrokenClient = errorText(c.BrokenClient())
	c.killAll()
	c.Record.Counts, c.Record.Events = c.Monitor.Counts(), c.Monitor.Events(c.Record.Began)
	c.forgetSuccessors(&c.Record.Events)
	return &c.Record
}

// Close kills the nodes, and frees all but the machines.
func (c *Cluster) Close() {
	c.endPatience()
	c.killAll()
	for _, close := range slices.Backward(c.closers) {
		_ = close()
	}
	c.closers = nil
}
